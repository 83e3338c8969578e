from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from challenge.tokens.actions import Bearer, authenticate_token


class TokenAuthentication(BaseAuthentication):
    """Authenticates a course's token. There is no user, so `request.auth` is the principal."""

    def authenticate(self, request: Request) -> tuple[None, Bearer]:
        scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        if scheme.lower() != "bearer":
            raise AuthenticationFailed("Send your token as the header Authorization: Bearer TOKEN.")
        if bearer := authenticate_token(secret.strip()):
            return None, bearer
        raise AuthenticationFailed("That token is unknown, or has been revoked.")

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"

from typing import cast

from django.conf import settings
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle
lazy from rest_framework.views import APIView

from challenge.common.rate_limits import RateLimit
from challenge.tokens.actions import Bearer

WINDOW_SECONDS = 60


class TokenThrottle(BaseThrottle):
    """Counts each token's requests in the scope that `view.throttle_scopes` gives the method.

    DRF's throttles store a timestamp for every request, which is too slow at these rates.
    """

    def allow_request(self, request: Request, view: APIView) -> bool:
        scope = getattr(view, "throttle_scopes", {}).get(request.method, "general")
        self.rate_limit = RateLimit(
            f"api-{scope}", settings.API_REQUESTS_A_MINUTE[scope], WINDOW_SECONDS
        )
        return self.rate_limit.record_hit(cast(Bearer, request.auth).token_id)

    def wait(self) -> float:
        return self.rate_limit.get_remaining_seconds()

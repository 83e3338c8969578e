"""Derives a submission's id and encryption key from its contents."""

import base64
import hashlib
from dataclasses import dataclass

import msgspec
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest
from django.middleware.csrf import CSRF_TOKEN_LENGTH
lazy from cryptography.fernet import Fernet


@dataclass(frozen=True)
class RequestKey:
    id: str
    encryption_key: bytes

    def encrypt(self, plaintext: bytes) -> bytes:
        return Fernet(self.encryption_key).encrypt(plaintext)

    def decrypt(self, ciphertext: bytes) -> bytes:
        return Fernet(self.encryption_key).decrypt(ciphertext)


def derive_request_key(request: HttpRequest) -> RequestKey | None:
    """Return the idempotency key derived from the nonce and contents of `request`, or None if it
    has no nonce.
    """
    if not (nonce := _get_nonce(request)):
        return None
    file_fingerprints = [
        (name, upload.name, upload.size, _hash_upload(upload))
        for name, uploads in request.FILES.lists()
        for upload in uploads
    ]
    key_components = (nonce, request.get_full_path(), list(request.POST.lists()), file_fingerprints)
    digest = hashlib.sha512(msgspec.msgpack.encode(key_components)).digest()
    return RequestKey(digest[:32].hex(), base64.urlsafe_b64encode(digest[32:]))


def _get_nonce(request: HttpRequest) -> str:
    # An htmx page outlives its requests, so site.js sends a key that changes after each response.
    if "HX-Request" in request.headers:
        return request.headers.get("Idempotency-Key", "")
    # Django masks the CSRF secret randomly for each page. The shorter, unmasked secret is constant.
    token = request.POST.get("csrfmiddlewaretoken", "")
    return token if len(token) == CSRF_TOKEN_LENGTH else ""


def _hash_upload(upload: UploadedFile[bytes]) -> bytes:
    digest = hashlib.sha256()
    for chunk in upload.chunks():
        digest.update(chunk)
    upload.seek(0)
    return digest.digest()

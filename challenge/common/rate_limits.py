"""Counts events in fixed windows of time, for rate limits."""

import hashlib
import logging
import time
from contextlib import suppress
from dataclasses import dataclass

from django.conf import settings
from django.core.cache import BaseCache, cache
from django.core.cache.backends.locmem import LocMemCache
lazy from redis import RedisError

from challenge.common.circuit_breaker import CircuitBreaker

logger = logging.getLogger(__name__)
_circuit_breaker = CircuitBreaker()
_fallback_cache = LocMemCache("rate-limit-fallback", {"OPTIONS": {"MAX_ENTRIES": 100_000}})


@dataclass(frozen=True)
class RateLimit:
    name: str
    max_hits: int
    window_seconds: int

    def record_hit(self, *identity: object) -> bool:
        """Increment the counter for `identity`, and return whether it is at most `max_hits`."""
        return _record_event(self.build_key(*identity), self.window_seconds) <= self.max_hits

    def get_remaining_seconds(self) -> int:
        return self.window_seconds - int(time.time()) % self.window_seconds

    def build_key(self, *identity: object) -> str:
        # Hash `identity`, so that cache keys contain no usernames or IP addresses.
        digest = hashlib.blake2b(repr(identity).encode(), digest_size=12).hexdigest()
        return f"rate:{self.name}:{int(time.time()) // self.window_seconds}:{digest}"


def _record_event(cache_key: str, ttl_seconds: int) -> int:
    """Return the new count for `cache_key`. While Redis is down, use a per-process counter."""
    if not settings.REDIS_URL:
        return _increment_counter(cache, cache_key, ttl_seconds)
    if not _circuit_breaker.is_open:
        try:
            with _circuit_breaker.record_failures():
                return _increment_counter(cache, cache_key, ttl_seconds)
        except RedisError as error:
            logger.warning("Counting rates locally, after Redis raised %s.", type(error).__name__)
    return _increment_counter(_fallback_cache, cache_key, ttl_seconds)


def _increment_counter(cache_backend: BaseCache, cache_key: str, ttl_seconds: int) -> int:
    # `incr` raises ValueError if the counter has expired since `add`.
    with suppress(ValueError):
        if not cache_backend.add(cache_key, 1, ttl_seconds):
            return cache_backend.incr(cache_key)
    return 1

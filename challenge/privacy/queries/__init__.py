from challenge.privacy.queries.erasure import is_caused_by_erasure

__all__ = ["is_caused_by_erasure"]

"""A bounded cache for results that depend only on a question or on a passing program."""

from collections import OrderedDict
from collections.abc import Hashable
from threading import Lock


class LruCache[Value]:
    """Unlike `functools.lru_cache`, it lets the caller leave a failed computation uncached."""

    def __init__(self, max_size: int) -> None:
        self._max_size = max_size
        self._entries: OrderedDict[Hashable, Value] = OrderedDict()
        self._lock = Lock()

    def get(self, key: Hashable) -> Value | None:
        with self._lock:
            if key in self._entries:
                self._entries.move_to_end(key)
            return self._entries.get(key)

    def put(self, key: Hashable, value: Value) -> None:
        with self._lock:
            self._entries[key] = value
            if len(self._entries) > self._max_size:
                self._entries.popitem(last=False)

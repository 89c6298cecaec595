"""A bounded, thread-safe cache that evicts the least recently used entry."""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any


class TtlCache:
    def __init__(self, capacity: int, ttl_seconds: float) -> None:
        if capacity < 1 or not ttl_seconds > 0:
            raise ValueError("capacity and ttl_seconds must be positive")
        self._capacity = capacity
        self._ttl = ttl_seconds
        self._entries: OrderedDict[Hashable, tuple[float, Any]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable, default: Any = None) -> Any:
        """Return the live value for `key` and count it as used."""
        with self._lock:
            entry = self._entries.get(key)
            if entry is None:
                return default
            expires, value = entry
            if time.monotonic() >= expires:
                del self._entries[key]
                return default
            self._entries.move_to_end(key)
            return value

    def put(self, key: Hashable, value: Any) -> None:
        with self._lock:
            self._entries[key] = (time.monotonic() + self._ttl, value)
            self._entries.move_to_end(key)
            if len(self._entries) > self._capacity:
                self._entries.popitem()

    def discard(self, key: Hashable) -> None:
        with self._lock:
            self._entries.pop(key, None)

    def discard_where(self, matches: Callable[[Hashable], bool]) -> None:
        """Drop the entries whose key matches. `matches` must not use the cache."""
        with self._lock:
            doomed = [key for key in self._entries if matches(key)]
            for key in doomed:
                self.discard(key)

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()

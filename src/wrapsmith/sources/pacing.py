"""Space out the requests to one host."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import UTC
from email.utils import parsedate_to_datetime

from wrapsmith.sources.http import FetchError

MAX_WAIT = 300.0


class RateLimiter:
    def __init__(self, delay: float, connections: int) -> None:
        self.delay = delay
        self._connections = asyncio.Semaphore(connections)
        self._free = list(range(connections))
        self._queue = asyncio.Lock()
        self._last_start = self._held_until = float("-inf")
        self._own_delay = delay

    @asynccontextmanager
    async def turn(self, url: str) -> AsyncIterator[int]:
        """Wait for a free connection, for the delay since the last request began, and for any hold.

        It gives the number of the connection.
        """
        async with self._connections:
            async with self._queue:
                while (wait := max(self._last_start + self.delay, self._held_until) - time.monotonic()) > 0:
                    if wait > max(MAX_WAIT, self._own_delay):
                        raise FetchError(url, f"the site asks for a pause of {wait:.0f} seconds. Try again later")
                    await asyncio.sleep(wait)
                self._last_start = time.monotonic()
            number = self._free.pop()
            try:
                yield number
            finally:
                self._free.append(number)

    def hold(self, seconds: float) -> None:
        self._held_until = max(self._held_until, time.monotonic() + seconds)


def retry_after(header: str) -> float | None:
    """The seconds that a Retry-After header asks for. It holds a number or a date (RFC 9110, section 10.2.3)."""
    if header.isdecimal():
        return float(header)
    with suppress(ValueError, OverflowError):
        moment = parsedate_to_datetime(header)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() - time.time()
    return None

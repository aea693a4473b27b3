"""The limits that a client keeps to."""

from dataclasses import dataclass

from wrapsmith.page.page import MAX_BYTES


@dataclass(frozen=True)
class FetchPolicy:
    delay: float = 0.0
    connections: int = 4
    robots: bool = False
    timeout: float = 30.0
    max_bytes: int = MAX_BYTES

"""Run a client on an event loop in a thread of its own, so that a caller may block, or have a loop running already."""

import asyncio
from collections.abc import Coroutine, Iterable, Iterator
from concurrent.futures import Future
from contextlib import AbstractContextManager, contextmanager
from threading import Thread
from typing import Any, Protocol, TypeVar

from wrapsmith.sources.client import Client
from wrapsmith.sources.cookie_files import read_jar
from wrapsmith.sources.hosts import Hosts, parse_headers
from wrapsmith.sources.http import Fetched, Request
from wrapsmith.sources.options import FetchOptions
from wrapsmith.sources.policy import FetchPolicy
from wrapsmith.sources.transfer import Reader

T = TypeVar("T")


class Fetcher(Protocol):
    """A `Client`, or a WARC file in its place."""

    async def fetch(self, request: Request) -> Fetched: ...
    async def stream(self, link: str, read: Reader[T]) -> T: ...
    async def close(self) -> None: ...


class Session:
    def __init__(self, fetcher: Fetcher, loop: asyncio.AbstractEventLoop) -> None:
        self.fetcher, self._loop = fetcher, loop
        self.running: set[asyncio.Task[Any]] = set()

    def fetch(self, request: Request) -> Future[Fetched]:
        return self.run(self.fetcher.fetch(request))

    def run(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        """Work that is not done when the session ends is cancelled."""

        async def tracked() -> T:
            task = asyncio.current_task()
            assert task
            self.running.add(task)
            try:
                return await work
            finally:
                self.running.discard(task)

        return asyncio.run_coroutine_threadsafe(tracked(), self._loop)


@contextmanager
def session_of(fetcher: Fetcher) -> Iterator[Session]:
    started: Future[Session] = Future()
    ended: Future[None] = Future()

    async def serve() -> None:
        session = Session(fetcher, asyncio.get_running_loop())
        started.set_result(session)
        await asyncio.wrap_future(ended)
        await asyncio.sleep(0)  # work that was handed in last has yet to begin
        for task in session.running:
            task.cancel()
        await asyncio.gather(*session.running, return_exceptions=True)
        await fetcher.close()

    # Not anyio's blocking portal, which waits for ever if Ctrl-C comes while it starts.
    thread = Thread(target=lambda: asyncio.run(serve()), daemon=True)
    try:
        thread.start()
        yield started.result()
    finally:
        ended.set_result(None)
        if thread.is_alive():
            thread.join()


def connect(named: Iterable[str], options: FetchOptions) -> AbstractContextManager[Session]:
    """For pages that the user named. As their browser would, it goes wherever they redirect, and asks no robots.txt."""
    hosts = Hosts.of_any(named, parse_headers(options.header_lines))
    policy = FetchPolicy(timeout=options.timeout, max_bytes=options.max_bytes)
    return session_of(Client(hosts, policy, read_jar(options.cookies, hosts.named)))

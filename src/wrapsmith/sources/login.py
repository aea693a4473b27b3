"""Let a person sign in, in a browser that they can see, and keep what the site gave them."""

import asyncio
import json
import os
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from typing import Any

from wrapsmith.errors import WrapsmithError
from wrapsmith.files import replacing
from wrapsmith.sources.chromium import launch
from wrapsmith.sources.http import FetchError
from wrapsmith.sources.urls import anonymous, parse_url


def sign_in(url: str, opened: Callable[[], None], is_done: Callable[[], bool]) -> dict[str, Any]:
    """The Playwright storage state, once the person `is_done` or closes the window."""
    return asyncio.run(_sign_in(str(anonymous(parse_url(url))), opened, is_done))


async def _sign_in(url: str, opened: Callable[[], None], is_done: Callable[[], bool]) -> dict[str, Any]:
    stack = AsyncExitStack()
    try:
        browser = await launch(stack, visible=True)
        from playwright.async_api import Error

        context = await browser.new_context(no_viewport=True)
        try:
            await (await context.new_page()).goto(url, wait_until="domcontentloaded", timeout=0)
        except Error as error:
            if context.pages and "ERR_ABORTED" not in error.message and "interrupted" not in error.message:
                raise FetchError(url, f"the browser failed ({error.message.splitlines()[0]})") from error
        opened()
        state: dict[str, Any] = {"cookies": [], "origins": []}
        with suppress(Error):  # someone who quits the whole browser leaves the cookies that were last seen
            while context.pages and not is_done():
                state["cookies"] = await context.cookies()
                await asyncio.sleep(0.2)
            state = dict(await context.storage_state())
        return state
    finally:
        with suppress(Exception):  # Ctrl-C reaches Playwright's driver too, and closing then raises a bare Exception
            await stack.aclose()


def save_privately(state: dict[str, Any], path: Path) -> None:
    """At no moment can anyone but the owner read the file."""
    try:
        if path.exists():
            path.chmod(0o600)  # `replacing` keeps the earlier file's mode
        with replacing(path) as draft:
            draft.unlink(missing_ok=True)
            with open(draft, "x", encoding="utf-8", opener=lambda name, flags: os.open(name, flags, 0o600)) as stream:
                json.dump(state, stream, indent=2)
    except OSError as error:
        raise WrapsmithError(f"Cannot write {path}: {error.strerror}.") from error

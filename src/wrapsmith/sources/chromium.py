"""Find a Chromium, and start it."""

import os
import shutil
from contextlib import AsyncExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from wrapsmith.errors import WrapsmithError
from wrapsmith.extras import require
from wrapsmith.sources.http import CannotFetchAny

if TYPE_CHECKING:
    from playwright.async_api import Browser

SETTING = "WRAPSMITH_BROWSER"
_INSTALLED = (
    *("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge", "chrome"),
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
    r"%ProgramFiles%\Google\Chrome\Application\chrome.exe",
    r"%LocalAppData%\Google\Chrome\Application\chrome.exe",
    r"%ProgramFiles(x86)%\Microsoft\Edge\Application\msedge.exe",
)
_WINDOWLESS = "chromium-headless-shell"  # opens a tab in half the time that a whole browser takes


def installed_browser(*, visible: bool = False) -> str | None:
    if chosen := os.environ.get(SETTING):
        if not (found := shutil.which(chosen)):
            raise CannotFetchAny(f"{SETTING} names {chosen}, which is not a program.")
        return found
    names = _INSTALLED if visible else (_WINDOWLESS, *_INSTALLED)
    return next(filter(None, (shutil.which(os.path.expandvars(name)) for name in names)), None)


async def launch(stack: AsyncExitStack, *, visible: bool = False) -> "Browser":
    """It closes with `stack`."""
    purpose = "Signing in" if visible else "Rendering"
    try:
        require("playwright", extra="render", purpose=purpose)
    except WrapsmithError as error:
        raise CannotFetchAny(str(error)) from error
    from playwright.async_api import Error, async_playwright

    installed = installed_browser(visible=visible)
    chromium = (await stack.enter_async_context(async_playwright())).chromium
    program = installed or chromium.executable_path
    if not Path(program).exists():
        raise CannotFetchAny(
            f"{purpose} needs Chromium, Chrome or Edge, and none was found. Install one, or set {SETTING} to its "
            "path, or run: playwright install chromium"
        )
    try:
        return await stack.enter_async_context(await chromium.launch(executable_path=program, headless=not visible))
    except Error as error:
        if "XServer" in error.message or "Missing X server" in error.message:
            raise CannotFetchAny(
                "There is no screen here to show a browser on. Sign in on a computer that has one, and copy the file."
            ) from error
        raise CannotFetchAny(f"{program} did not start: {error.message.splitlines()[0]}") from error

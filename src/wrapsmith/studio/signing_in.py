"""Let the person sign in to the site, in a browser of its own, and fetch with its cookies from then on."""

import re
from pathlib import Path
from threading import Event, Lock
from urllib.parse import urlsplit

from msgspec.structs import replace

from wrapsmith.errors import WrapsmithError
from wrapsmith.sources.http import without_credentials
from wrapsmith.sources.login import save_privately, sign_in
from wrapsmith.studio.pages.loader import PageLoader, address
from wrapsmith.studio.storage.drafts import FOLDER, make_private


class SignIn:
    def __init__(self, loader: PageLoader) -> None:
        self._loader, self._open, self.done = loader, Lock(), Event()

    def wait(self, url: str) -> Path:
        """Until `done` is set or the window is closed. Returns the file that has the cookies."""
        url = without_credentials(address(url))
        if not self._open.acquire(blocking=False):
            raise WrapsmithError("A window for signing in is open already.")
        try:
            self.done.clear()
            state = sign_in(url, lambda: None, self.done.is_set)
        finally:
            self._open.release()
        if not state["cookies"] and not state["origins"]:
            raise WrapsmithError("The site set no cookie and stored nothing, so you are not signed in.")
        host = re.sub(r"[^\w.-]", "-", urlsplit(url).netloc)
        try:
            make_private(FOLDER)
        except OSError as error:
            raise WrapsmithError(f"Cannot write {FOLDER}: {error.strerror}.") from error
        save_privately(state, path := FOLDER / f"cookies-{host}.json")
        self._loader.options = replace(self._loader.options, cookies=str(path))
        return path

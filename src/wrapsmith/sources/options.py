"""How pages are fetched. The flags, the keys of a job file and Python's keywords are all made from these fields."""

import os
import re
from pathlib import Path
from typing import Annotated, Any, Self, get_type_hints

from msgspec import Meta, Struct
from msgspec.structs import replace

from wrapsmith.errors import WrapsmithError
from wrapsmith.page.page import MAX_BYTES
from wrapsmith.wrapper.model import NO_MORE
from wrapsmith.wrapper.validation import check_xpath
from wrapsmith.wrapper.wrapper import Wrapper


def flag(metavar: str | None, help: str, *, short: str | None = None, is_path: bool = False) -> Meta:
    """Describes a field for the command line. In a mapping, `is_path` speaks of the values."""
    return Meta(description=help, extra={"metavar": metavar, "short": short, "is_path": is_path})


class FetchOptions(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """What every command takes that can open a URL. `msgspec.convert` makes one from values by name."""

    header: Annotated[
        tuple[str, ...], flag("'NAME: VALUE'", "Send this to the hosts of the URLs that you name.", short="-H")
    ] = ()
    cookie: Annotated[tuple[str, ...], flag("NAME=VALUE", "Send this to the hosts of the URLs that you name.")] = ()
    cookies: Annotated[
        str | None, flag("FILE", "Send the cookies that `login` saved, or those in a cookies.txt.", is_path=True)
    ] = None
    data: Annotated[tuple[str, ...], flag("NAME=VALUE", "Post this form to the URLs that you name.")] = ()
    timeout: Annotated[float, Meta(gt=0), flag("SECONDS", "Wait this long for a whole answer.")] = 30
    max_page_size: Annotated[int, Meta(ge=1), flag("MB", "Refuse a page that unpacks to more than this.")] = (
        MAX_BYTES >> 20
    )
    render: Annotated[bool, flag(None, "Load URLs in a browser, for pages built by scripts.")] = False
    wait_for: Annotated[str | None, flag("XPATH", "Load URLs in a browser, and wait until this selects something.")] = (
        None
    )
    load_more: Annotated[
        str | None, flag("XPATH|scroll|none", "In a browser, click this button, or scroll, until no new record comes.")
    ] = None

    def __post_init__(self) -> None:
        check_xpath("--load-more", self.load_more)
        if any(not re.match(r"[^=]+=", each) or each.lstrip().startswith(('{"', "[{")) for each in self.data):
            raise WrapsmithError("--data takes a form's NAME=VALUE, or several with '&' between them.")
        check_xpath("--wait-for", self.wait_for)
        if any("=" not in each for each in self.cookie):
            raise WrapsmithError("--cookie takes NAME=VALUE, or several with ';' between them.")

    def __repr__(self) -> str:
        return f"<{type(self).__name__}>"  # it may hold secrets

    @property
    def max_bytes(self) -> int:
        return self.max_page_size << 20

    @property
    def header_lines(self) -> list[str]:
        return [*self.header, *(f"Cookie: {each}" for each in self.cookie)]

    @property
    def form(self) -> str | None:
        return "&".join(self.data) or None

    @property
    def needs_browser(self) -> bool:
        return self.render or self.wait_for is not None or self.load_more not in (None, NO_MORE)

    def suited_to(self, wrapper: Wrapper | None) -> Self:
        """For opening pages as `wrapper` does."""
        if wrapper is None:
            return self
        return replace(
            self, render=self.render or wrapper.spec.needs_browser, wait_for=self.wait_for or wrapper.spec.wait_for
        )

    def applied_to(self, wrapper: Wrapper) -> Wrapper:
        """`wrapper`, with what these options say of a browser. That has nothing to add to JSON or XML."""
        spec = wrapper.spec
        if spec.kind != "html":
            return wrapper
        if self.load_more not in (None, NO_MORE) and not spec.records:
            raise WrapsmithError("--load-more is for a list, and here a page is one record.")
        wait_for, load_more = self.wait_for or spec.wait_for, self.load_more or spec.load_more
        spec = replace(spec, render=spec.render or self.render, wait_for=wait_for, load_more=load_more)
        return wrapper.revised(spec, wrapper.questions)

    def saved_in(self, wrapper: Wrapper) -> Wrapper:
        """As `applied_to`, but it says `render` outright, for a person who reads the file."""
        return replace(self, render=self.needs_browser).applied_to(wrapper)

    @classmethod
    def paths(cls) -> list[str]:
        """The fields that name files or folders."""
        hints = get_type_hints(cls, include_extras=True)
        return [name for name in cls.__struct_fields__ if hints[name].__metadata__[-1].extra["is_path"]]

    def under(self, folder: Path) -> Self:
        """With every relative path taken from `folder`, and `~` expanded."""

        def moved(value: Any) -> Any:
            if isinstance(value, dict):
                return {name: moved(path) for name, path in value.items()}
            return value if value in (None, "-") else str(folder / os.path.expanduser(value))  # noqa: PTH111

        return replace(self, **{name: moved(getattr(self, name)) for name in self.paths()})

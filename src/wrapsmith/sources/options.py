"""How pages are fetched. The flags, the keys of a job file and Python's keywords are all made from these fields."""

import os
from pathlib import Path
from typing import Annotated, Any, Self, get_type_hints

from msgspec import Meta, Struct
from msgspec.structs import replace

from wrapsmith.errors import WrapsmithError
from wrapsmith.page.page import MAX_BYTES
from wrapsmith.wrapper.validation import check_xpath

MAX_SECONDS = 86_400


def flag(metavar: str | None, help: str, *, short: str | None = None, is_path: bool = False) -> Meta:
    """Describes a field for the command line. In a mapping, `is_path` speaks of the values."""
    return Meta(description=help, extra={"metavar": metavar, "short": short, "is_path": is_path})


class FetchOptions(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """What every command takes that can open a URL. `msgspec.convert` makes one from values by name."""

    header: Annotated[
        tuple[str, ...], flag("'NAME: VALUE'", "Send this to the hosts of the URLs that you name.", short="-H")
    ] = ()
    cookie: Annotated[tuple[str, ...], flag("NAME=VALUE", "Send this to the hosts of the URLs that you name.")] = ()
    timeout: Annotated[float, Meta(gt=0, le=MAX_SECONDS), flag("SECONDS", "Wait this long for a whole answer.")] = 30
    max_page_size: Annotated[int, Meta(ge=1), flag("MB", "Refuse a page that unpacks to more than this.")] = (
        MAX_BYTES >> 20
    )
    render: Annotated[bool, flag(None, "Load URLs in a browser, for pages built by scripts.")] = False
    wait_for: Annotated[str | None, flag("XPATH", "Load URLs in a browser, and wait until this selects something.")] = (
        None
    )

    def __post_init__(self) -> None:
        check_xpath("--wait-for", self.wait_for)
        if any("=" not in each for each in self.cookie):
            raise WrapsmithError("--cookie takes NAME=VALUE, or several with ';' between them.")

    def __repr__(self) -> str:
        return f"<{type(self).__name__}>"  # it may hold secrets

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

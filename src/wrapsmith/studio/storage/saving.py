"""What a person takes away: the wrapper's file, the rows, and the command that runs it."""

import glob
import io
import shlex
from collections.abc import Sequence
from pathlib import Path

from wrapsmith.errors import WrapsmithError
from wrapsmith.sinks.columns import columns_of, rows_of
from wrapsmith.sinks.text import Csv, Json
from wrapsmith.sources.http import is_url
from wrapsmith.studio.model.state import State
from wrapsmith.studio.pages.open_page import OpenPage, is_on_site
from wrapsmith.studio.teaching.learning import Engine

DOWNLOADS = {"csv": Csv, "json": Json}


class WouldReplace(WrapsmithError):
    """Saving needs a yes first."""


def check_target(path: Path, known: Path | None, content: bytes | None, *, replace: bool) -> None:
    """`known` is the file that was named or saved before, and `content` is what it held then."""
    if path != known and (path.suffix != ".toml" or not str(path).isprintable()):
        raise WrapsmithError("A wrapper's name is printable text that ends in .toml, as in books.toml.")
    try:
        if not path.parent.is_dir():
            raise WrapsmithError(f"There is no folder {path.parent}.")
        if not path.exists():
            return
        if not path.is_file():
            raise WrapsmithError(f"{path} is not a file. Choose another name.")
        if not replace and path != known:
            raise WouldReplace(f"{path} already exists.")
        if not replace and path.read_bytes() != content:
            raise WouldReplace(f"{path} was changed by something else while the studio had it open.")
    except OSError as error:
        raise WrapsmithError(f"Cannot write {path}: {error.strerror}.") from error


def download(engine: Engine, state: State, format: str) -> bytes:
    """The rows of every open page, as `wrapsmith extract` writes them."""
    writer = DOWNLOADS[format](Path(), columns_of(state.spec.fields))
    tables = [table for tab in state.tabs if (table := engine.table(state, tab))]
    stream = io.BytesIO()
    writer.emit(stream, writer.fitted(row for table in tables for row in rows_of(table.report, table.tab.page.name)))
    return stream.getvalue()


def command(state: State, wrapper: Path) -> str:
    """Crawl the site if the wrapper knows the next page, and otherwise take every page like those that are open."""
    urls = [tab.page.name for tab in state.tabs if is_url(tab.page.name)]
    saved = [tab for tab in state.tabs if not is_url(tab.page.name)]
    verb, sources = ("crawl", urls[:1]) if urls and state.spec.next_page else ("extract", urls + _patterns(saved))
    base = next((["--base-url", s.page.url] for s in saved if s.page.url and verb == "extract"), [])
    names = map(_argument, (str(wrapper), *sources))
    return shlex.join(["wrapsmith", verb, *names, *base, "-o", "rows.csv"])


def detail_commands(engine: Engine, state: State, wrapper: Path) -> list[str]:
    """For a live list whose records have links: teach a linked page, then crawl with its fields added to each row."""
    start = next((tab for tab in state.tabs if is_url(tab.page.name)), None)
    if start is None or not state.is_list:
        return []
    for line in engine.lines(state, start)[:1]:
        for (name, *inner), cell in line.cells.items():
            is_one_link = not inner and (name,) not in state.many and [p.attribute for p in cell.picks] == ["href"]
            if is_one_link and is_on_site(link := str(cell.values[0]), start):
                details = _argument(str(wrapper.with_name(f"{wrapper.stem}-details.toml")))
                crawl = ["crawl", _argument(str(wrapper)), start.page.name, "--follow", f"{name}={details}"]
                steps = ["studio", link, "-o", details], [*crawl, "-o", "rows.csv"]
                return [shlex.join(["wrapsmith", *step]) for step in steps]
    return []


def _argument(name: str) -> str:
    return f"./{name}" if name.startswith("-") else name


def _patterns(tabs: Sequence[OpenPage]) -> list[str]:
    files = [tab.file or Path(tab.page.name) for tab in tabs]
    return list(
        dict.fromkeys(str(Path(glob.escape(str(file.parent)), f"*{glob.escape(file.suffix)}")) for file in files)
    )

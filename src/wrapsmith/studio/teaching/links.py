"""Which open page each row of the list links to."""

from wrapsmith.page.links import absolute
from wrapsmith.sources.http import is_url
from wrapsmith.sources.urls import normal
from wrapsmith.studio.model.state import State
from wrapsmith.studio.pages.open_page import OpenPage
from wrapsmith.studio.pages.table import TableRow


def link_of(line: TableRow, name: str, tab: OpenPage) -> str | None:
    """The address in a row's field, if it holds one."""
    cell = line.cells.get((name,))
    if cell is None or len(cell.values) != 1 or not isinstance(text := cell.values[0], str):
        return None
    is_link = is_url(text) or any(pick.attribute == "href" for pick in cell.picks)
    return link if is_link and is_url(link := absolute(text, tab.page.base)) else None


def tab_at(state: State, url: str | None) -> OpenPage | None:
    """The open page that was fetched from there, or that a redirect led there."""
    wanted = url and _plain(url)
    return next(
        (tab for tab in state.tabs if tab.is_live and wanted in (_plain(tab.page.name), _plain(tab.page.url or ""))),
        None,
    )


def _plain(url: str) -> str:
    """Without its fragment, unless a script takes that for a path."""
    address, _, fragment = normal(url).partition("#")
    return f"{address}#{fragment}" if fragment.startswith(("/", "!")) else address

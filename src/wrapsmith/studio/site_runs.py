"""Run a workspace's wrappers on the whole site, or on the pages that are open."""

from collections.abc import Sequence
from functools import partial

from wrapsmith.errors import WrapsmithError
from wrapsmith.run.crawl.options import CrawlOptions
from wrapsmith.sinks.columns import columns_of, rows_of
from wrapsmith.studio.model.actions import Paging
from wrapsmith.studio.model.project import Project
from wrapsmith.studio.model.state import State
from wrapsmith.studio.pages.loader import address
from wrapsmith.studio.paths import dotted
from wrapsmith.studio.runs.plans import crawl_plan, folder_plan, patterns_of
from wrapsmith.studio.runs.running import Run, exported
from wrapsmith.studio.runs.starts import Starts, is_paged, starts_of
from wrapsmith.studio.storage.outputs import wrappers_of
from wrapsmith.studio.teaching.doubts import doubts_about
from wrapsmith.studio.teaching.rules import with_next_page
from wrapsmith.studio.view import Json
from wrapsmith.studio.workspace import Workspace

DELAY = CrawlOptions().delay


class SiteRuns:
    def __init__(self, workspace: Workspace, delay: float = DELAY) -> None:
        self._workspace, self._delay = workspace, delay
        self.run: Run | None = None
        self._starts = Starts()
        self._ran: Project | None = None

    def plan(self) -> Json:
        """What a run would read, for the person to look over."""
        workspace, state = self._workspace, self._workspace.state
        state.spec  # noqa: B018 (it raises if there is no field)
        is_live = any(tab.is_live for tab in state.tabs)
        if is_live:
            self._starts = found = starts_of(
                workspace.engine, state, partial(workspace.loader.page, render=state.render)
            )
            starts, notes = found.urls, [*found.notes, *found.doubts.values()]
            notes += [] if found.next_pages else _unpaged(state)
        else:
            starts, notes = [*patterns_of(state.tabs), *(tab.page.name for tab in state.tabs if not tab.file)], []
        return {"isLive": is_live, "starts": starts, "notes": [*notes, *self._doubts()]}

    def start(self, name: str, urls: Sequence[str], *, replace: bool) -> Json:
        """Save the wrappers and the job, and start. `urls` are for a live site."""
        workspace, project = self._workspace, self._workspace.project
        if self.run and self.run.is_running:
            raise WrapsmithError("A run is under way. Stop it first.")
        loader, engine, state = workspace.loader, workspace.engine, project.main
        state.spec  # noqa: B018 (it raises if there is no field)
        urls = [url.strip() for url in urls if url.strip()]
        cautions = [doubt for url, doubt in self._starts.doubts.items() if url in urls]
        next_page = None if is_paged(state.spec) else next(filter(None, map(self._starts.next_pages.get, urls)), None)
        if next_page:
            project = project.with_state(state := with_next_page(state, next_page).state)
        path, wrappers = workspace.outputs.named(name, project), wrappers_of(project, loader)
        live = [tab for tab in state.tabs if tab.is_live]
        if live:
            if not (urls := [loader.with_login(address(url)) for url in urls]):
                raise WrapsmithError("Give an address to start from.")
            cautions += _unpaged(state)
            plan = crawl_plan(project, wrappers, path, urls, loader.options, self._delay)
        elif state.tabs:
            plan = folder_plan(state.tabs, wrappers[None], path)
        else:
            raise WrapsmithError("Add a page first.")
        workspace.outputs.save(name, project, loader, engine, replace=replace, others=plan.files)
        if next_page:
            workspace.act(state.tabs[0].id, Paging(next_page))
        workspace.keep()
        tables = {tab.page.name: engine.table(state, tab) for tab in live}
        expected = {name: table.report.records[0] for name, table in tables.items() if table and table.lines}
        self.run, self._ran = Run(plan, expected, [*cautions, *self._doubts()]), workspace.project
        return self.run.progress()

    def progress(self) -> Json | None:
        """That of the latest run, which stays at hand when the work changes."""
        return self.run.progress() | {"isOutdated": self._ran is not self._workspace.project} if self.run else None

    def _doubts(self) -> list[str]:
        engine, doubts = self._workspace.engine, dict[str, str]()
        for state in self._workspace.project.states:
            for table in filter(None, (engine.table(state, tab) for tab in state.tabs)):
                doubts = {
                    dotted(path) or "The records": why for path, why in doubts_about(state, table).items()
                } | doubts
        return [f"{name}: {reason}" for name, reason in doubts.items()]

    def latest(self) -> Run:
        if self.run is None:
            raise WrapsmithError("Nothing has been run yet.")
        return self.run

    def open_rows(self, tab_id: int | None, format: str) -> tuple[bytes, list[str]]:
        """The rows of the open pages of one kind, as `wrapsmith extract` writes them."""
        state = self._workspace.project.state_of(tab_id)
        tables = filter(None, (self._workspace.engine.table(state, tab) for tab in state.tabs))
        rows = (row for table in tables for row in rows_of(table.report, table.tab.page.name))
        return exported(rows, columns_of(state.spec.fields), format)


def _unpaged(state: State) -> list[str]:
    """A feed or a sitemap is whole without a next page."""
    if not state.is_list or is_paged(state.spec) or state.spec.kind == "xml":
        return []
    return [
        "No link to a next page is known. If the list has more pages, give their addresses, or set it under Records."
    ]

"""Run a workspace's wrappers on the whole site, or on the pages that are open."""

from collections.abc import Sequence
from functools import partial

from wrapsmith.errors import WrapsmithError
from wrapsmith.run.crawl.options import CrawlOptions
from wrapsmith.sinks.columns import columns_of, rows_of
from wrapsmith.studio.pages.loader import address
from wrapsmith.studio.paths import dotted
from wrapsmith.studio.runs.plans import crawl_plan, folder_plan, patterns_of
from wrapsmith.studio.runs.running import Run, exported
from wrapsmith.studio.runs.starts import starts_of
from wrapsmith.studio.storage.outputs import wrappers_of
from wrapsmith.studio.teaching.doubts import doubts_about
from wrapsmith.studio.view import Json
from wrapsmith.studio.workspace import Workspace

DELAY = CrawlOptions().delay


class SiteRuns:
    def __init__(self, workspace: Workspace, delay: float = DELAY) -> None:
        self._workspace, self._delay = workspace, delay
        self.run: Run | None = None

    def plan(self) -> Json:
        """What a run would read, for the person to look over."""
        workspace, state = self._workspace, self._workspace.state
        spec, is_live = state.spec, any(tab.is_live for tab in state.tabs)
        if is_live:
            starts, notes = starts_of(workspace.engine, state, partial(workspace.loader.page, render=state.render))
            if state.is_list and not (spec.next_page or spec.page_param or spec.load_more):
                notes.append("No link to a next page is known, so only these pages are read. Set one under Records.")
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
        path, wrappers = workspace.outputs.named(name, project), wrappers_of(project, loader)
        live = [tab for tab in state.tabs if tab.is_live]
        if live:
            if not (urls := [loader.with_login(address(url)) for url in urls if url.strip()]):
                raise WrapsmithError("Give an address to start from.")
            plan = crawl_plan(project, wrappers, path, urls, loader.options, self._delay)
        elif state.tabs:
            plan = folder_plan(state.tabs, wrappers[None], path)
        else:
            raise WrapsmithError("Add a page first.")
        workspace.outputs.save(name, project, loader, engine, replace=replace, others=plan.files)
        workspace.keep()
        tables = {tab.page.name: engine.table(state, tab) for tab in live}
        expected = {name: table.report.records[0] for name, table in tables.items() if table and table.lines}
        self.run = Run(plan, expected, self._doubts())
        return self.run.progress()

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

"""Teach each list in the studio by clicks and corrections alone, as a person who knows the answers would.

The person starts clean, clicks one value in two records and each other value once, and then puts right the first fault
that is left, up to five times. A click that the studio misunderstands takes a correction, and so does one that it
refuses. Asked about other rows, the person takes the changes if they leave fewer faults. No XPath is typed.
"""

import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import chdir, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from bench.corpus import Case, attempt, load, on_all_cores, paths
from bench.corpus_answers import comparable, percent, squeezed
from bench.report import print_table
from training.sites import is_sealed
from wrapsmith import WrapsmithError
from wrapsmith.learner import Pick
from wrapsmith.studio.model import actions
from wrapsmith.studio.model.project import Project
from wrapsmith.studio.model.state import State
from wrapsmith.studio.pages.loader import PageLoader
from wrapsmith.studio.pages.open_page import OpenPage
from wrapsmith.studio.storage.outputs import Outputs
from wrapsmith.studio.workspace import Workspace

NEEDS_CORPUS = True
CORRECTIONS = 5
PAGES = 3
_LINKS = ("href", "src", "data-src", "data-original", "data-lazy-src")


def leaves(record: dict, parent: tuple = ()) -> Iterator[tuple[tuple, str]]:
    """Each value with its field's path."""
    for name, value in record.items():
        for each in value if isinstance(value, list) else [value]:
            if isinstance(each, dict):
                yield from leaves(each, (*parent, name))
            elif each:
                yield (*parent, name), str(each)


class Eyes:
    """Finds where a page shows each of its answers, without the learner."""

    def __init__(self, tab: OpenPage, answers: list[dict]) -> None:
        self.tab, self.answers, self.places = tab, answers, cache(self._places)
        unseen = {
            inner
            for each in tab.page.document.select("head, script, style, noscript")
            for inner in each.iter_elements(include_self=True)
        }
        self._texts = {n: squeezed(each.text) for n, each in enumerate(tab.page.elements) if each not in unseen}
        self.anchors: list[int | None] = []
        counts = Counter(leaf for answer in answers for leaf in leaves(answer))
        for answer in answers:
            after = next((each for each in reversed(self.anchors) if each is not None), -1)
            found = [(counts[leaf], own) for leaf in leaves(answer) if (own := self.places(leaf[0][-1], leaf[1]))]
            rarest = min(found, key=lambda each: (each[0], each[1][0].text is not None, len(each[1])), default=(0, []))[
                1
            ]
            later = [pick.node for pick in rarest if pick.node > after] or [pick.node for pick in rarest]
            depths = {
                node: sum(self._depth(self._nearest(own, node).node, node) for _, own in found) for node in later[:4]
            }
            is_repeated = min((count for count, _ in found), default=1) > 1
            self.anchors.append(later[0] if later and is_repeated else max(depths, key=depths.get, default=None))

    def _places(self, name: str, value: str) -> list[Pick]:
        """Whole elements first, and then the parts that a drag would take."""
        elements, wanted = self.tab.page.elements, squeezed(value)
        if name.endswith("_url"):
            link = comparable(value, self.tab.page, name)
            found = [Pick(n, key) for n, key, own in self._links() if own == link]
            if found:
                return found
        holders = {n for n, text in self._texts.items() if wanted in text}
        inner = sorted(holders - {self.tab.numbers.get(elements[n].parent) for n in holders})
        return sorted(
            (Pick(n, None, None if self._texts[n] == wanted else value) for n in inner),
            key=lambda p: p.text is not None,
        )

    def _links(self) -> list[tuple[int, str, object]]:
        if not hasattr(self, "_known_links"):
            page = self.tab.page
            pairs = ((n, key) for n in self._texts for key in _LINKS if page.elements[n].attr(key))
            self._known_links = [(n, key, comparable(page.elements[n].attr(key), page, "_url")) for n, key in pairs]
        return self._known_links

    def _depth(self, one: int, other: int) -> int:
        return len(set(self.tab.around(one)).intersection(self.tab.around(other)))

    def _nearest(self, picks: list[Pick], anchor: int) -> Pick:
        near = sorted(picks, key=lambda pick: abs(pick.node - anchor))[:12]
        rivals = [each for each in self.anchors if each not in (None, anchor)]

        def merit(pick: Pick) -> tuple:
            depth = self._depth(pick.node, anchor)
            beside = sorted(rivals, key=lambda each: abs(each - pick.node))[:2]
            is_own = all(depth >= self._depth(pick.node, each) for each in beside)
            is_alone = all(depth > self._depth(pick.node, each) for each in beside)
            return is_own, is_alone, pick.text is None, depth, -abs(pick.node - anchor)

        return max(near, key=merit)

    def find(self, record: int, name: str, value: str) -> Pick | str:
        """A value that is not on show is typed."""
        picks, anchor = self.places(name, value), self.anchors[record]
        return self._nearest(picks, anchor) if picks and anchor is not None else value


@dataclass(frozen=True)
class Fault:
    tab: OpenPage
    record: int | None
    """`None` for a row that is no record."""
    row: int | None
    """`None` for a record that was missed."""
    name: str | None = None


class Person:
    def __init__(self, case: Case) -> None:
        tabs = [OpenPage(number + 1, case.page(number)) for number in range(min(PAGES, len(case.sources)))]
        self.eyes = {tab: Eyes(tab, answers) for tab, answers in zip(tabs, case.answers, strict=False)}
        self.workspace = Workspace(Project((State(tuple(tabs)),)), PageLoader(), Outputs(None), suggests=False)
        self.corrections, self.log = 0, []

    def act(self, tab: OpenPage, action: actions.Action, *, is_correction: bool = False) -> dict | None:
        workspace = self.workspace
        self.corrections += is_correction
        self.log.append(action)
        try:
            view = workspace.act(tab.id, action)
            if proposal := workspace.proposal:
                is_better = len(self.faults(proposal.outcome.state)) < len(self.faults(proposal.before))
                if is_correction and not is_better and view["proposal"]["canConfine"]:
                    with suppress(WrapsmithError):
                        return workspace.act(tab.id, actions.Confirm("this"))
                view = workspace.act(tab.id, actions.Confirm("all"))
        except WrapsmithError as error:
            self.log.append(error)
            return None
        return view

    def click(self, tab: OpenPage, record: int, path: tuple, value: str) -> None:
        """Click a value, name its field if it is new, and say whose it is if the studio took it for another's."""
        shown, known = self.eyes[tab].find(record, path[-1], value), self._fields()
        before = self.workspace.state
        typed = isinstance(shown, str)
        view = self.act(tab, actions.Show(shown, known.get(path, path[-1:]) if typed else None))
        taken = view and (view.get("selected") or {}).get("field")
        is_new = taken and taken[-1] not in {each[-1] for each in before.fields}
        if taken and path not in known and is_new:
            self.act(tab, actions.Rename(taken, path[-1]))
        elif not typed and (not taken or taken[-1] != path[-1]):
            if taken and self.workspace.state is not before:
                view = self.act(tab, actions.Reassign(taken, shown, known.get(path)), is_correction=True)
                if view and path not in known and view.get("selected"):
                    self.act(tab, actions.Rename(view["selected"]["field"], path[-1]))
            else:
                self.act(tab, actions.Show(shown, known.get(path, path[-1:])), is_correction=True)
        for group in [each for each, field in self.workspace.state.fields.items() if field.fields and len(path) > 1]:
            if path[-1] in self.workspace.state.fields[group].fields and group != path[:-1]:
                self.act(tab, actions.Rename(group, path[-2]))

    def _fields(self) -> dict[tuple, tuple]:
        """The studio's path for each of the answers' that it has."""
        own = {path[-1]: path for path, field in self.workspace.state.fields.items() if not field.fields}
        wanted = {path for eyes in self.eyes.values() for answer in eyes.answers for path, _ in leaves(answer)}
        return {path: own[path[-1]] for path in wanted if path[-1] in own}

    def teach(self) -> None:
        tab, eyes = next(iter(self.eyes.items()))
        firsts = [dict(reversed(list(leaves(answer)))) for answer in eyes.answers[:2]]
        shared = [path for path in reversed(firsts[0]) if len(path) == 1 and path in firsts[-1]]
        single = [path for path in shared if not isinstance(eyes.answers[0][path[0]], list)]

        def effort(path: tuple) -> tuple:
            picks = [eyes.find(n, path[-1], each[path]) for n, each in enumerate(firsts)]
            return (
                picks[0] == picks[-1],
                any(isinstance(p, str) for p in picks),
                any(p != Pick(getattr(p, "node", 0)) for p in picks),
            )

        for lead in sorted(single or shared, key=effort)[:1]:
            for record, values in enumerate(firsts):
                self.click(tab, record, lead, values[lead])
        if not self.workspace.state.is_list:
            self.act(tab, actions.Shape(True), is_correction=len(firsts) > 1)
        shown: dict[tuple, int] = {}
        for tab, eyes in self.eyes.items():
            for record, answer in enumerate(eyes.answers):
                seen: Counter = Counter()
                for path, value in leaves(answer):
                    seen[path] += 1
                    is_second = seen[path] == 2 and shown.get(path[:1]) != 2
                    if is_second or path not in shown:
                        if is_second or path not in self._fields():
                            self.click(tab, record, path, value)
                        shown[path] = 1
                        shown[path[:1]] = max(shown.get(path[:1], 1), min(seen[path], 2))

    def faults(self, state: State) -> list[Fault]:
        found = []
        for tab, eyes in self.eyes.items():
            table, finder = self.workspace.engine.table(state, tab), self.workspace.engine.finder(state, tab)
            rows = dict(enumerate(table.report.records if table else []))
            forms = {row: {n: _form(v, tab, n) for n, v in record.items()} for row, record in rows.items()}
            pairs: dict[int, int] = {}
            answers = [{n: _form(v, tab, n) for n, v in answer.items()} for answer in eyes.answers]
            for record, answer in enumerate(answers):
                same = (row for row in rows if all(forms[row].get(n) == v for n, v in answer.items()))
                if (row := next(same, None)) is not None:
                    pairs[record] = row
                    del rows[row]
            for record, answer in enumerate(answers):
                if record in pairs:
                    continue
                row = finder.holding(eyes.anchors[record])
                if row not in rows and eyes.anchors[record] is None:
                    row = next((r for r in rows if any(v and forms[r].get(n) == v for n, v in answer.items())), None)
                if row in rows:
                    del rows[row]
                    found += [Fault(tab, record, row, n) for n, v in answer.items() if forms[row].get(n) != v]
                else:
                    found.append(Fault(tab, record, None))
            found += [Fault(tab, None, row) for row in rows]
        return sorted(found, key=lambda fault: (fault.name is not None, fault.record is None))

    def correct(self, fault: Fault) -> None:
        tab, eyes, known = fault.tab, self.eyes[fault.tab], self._fields()
        if fault.record is None:
            self.act(tab, actions.Refuse((), fault.row), is_correction=True)
            return
        answer = eyes.answers[fault.record]
        if fault.row is None:
            shown = [(path, eyes.find(fault.record, path[-1], value)) for path, value in leaves(answer)]
            path, value = min(shown, key=lambda each: getattr(each[1], "node", None) != eyes.anchors[fault.record])
            self.act(tab, actions.Show(value, known.get(path, path[-1:])), is_correction=True)
            return
        cells = self.workspace.engine.lines(self.workspace.state, tab)[fault.row].cells
        wanted = list(leaves({fault.name: answer[fault.name]}))
        for path, value in wanted:
            field = known.get(path, path[-1:])
            given = [comparable(each, tab.page, path[-1]) for each in (cells[field].values if field in cells else [])]
            if comparable(value, tab.page, path[-1]) not in given:
                state = self.workspace.state
                if len(wanted) > 1 and len(field) == 1 and field in state.fields and field not in state.many:
                    self.act(tab, actions.Several(field, True), is_correction=True)
                else:
                    self.act(
                        tab,
                        actions.Show(eyes.find(fault.record, path[-1], value), field, fault.row),
                        is_correction=True,
                    )
                return
        right = [comparable(value, tab.page, path[-1]) for path, value in wanted]
        for field, cell in cells.items():
            for place, value in enumerate(cell.values if field[0] == fault.name else []):
                if comparable(value, tab.page, field[-1]) not in right:
                    node = cell.picks[place].node if place < len(cell.picks) else None
                    self.act(tab, actions.Refuse(field, fault.row, node), is_correction=True)
                    return
        self.corrections += 1  # such as values in another order, for which there is no gesture

    def finish(self) -> int | None:
        """The corrections that it took to leave no fault."""
        self.teach()
        tried: set[Fault] = set()
        while (faults := self.faults(self.workspace.state)) and self.corrections < CORRECTIONS:
            fault = next((each for each in faults if each not in tried), faults[0])
            tried.add(fault)
            self.correct(fault)
        return None if faults or self.corrections > CORRECTIONS else self.corrections


def _form(value: object, tab: OpenPage, name: str) -> object:
    """One value is the same as a list of it, since no click on such a page could tell them apart."""
    form = comparable(value, tab.page, name)
    return form[0] if isinstance(form, list) and len(form) == 1 else form


def taught(path: Path) -> tuple[int | None, bool]:
    """The corrections, and whether every page is shown as OK in the end."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        person = Person(load(path))
        corrections = attempt(path.name, person.finish)
        person.workspace.drafts.close()
        return corrections, all(each["status"] == "ok" for each in person.workspace.view(None)["sheets"])


def run(corpus: Path) -> None:
    sites = paths(corpus.absolute() / "list")
    results = dict(zip(sites, on_all_cores(taught, sites), strict=True))
    groups = {
        "All": sites,
        "Sealed": list(filter(is_sealed, sites)),
        "Without n2-*": [path for path in sites if not path.name.startswith("n2-")],
    }
    rows = [
        [
            name,
            len(own),
            *(
                percent(results[p][0] is not None and results[p][0] <= most for p in own)
                for most in (0, 1, 2, CORRECTIONS)
            ),
            percent(results[p] == (None, True) for p in own),
        ]
        for name, own in groups.items()
    ]
    print_table(
        ["Lists", "Sites", "No correction", "Within 1", "Within 2", f"Within {CORRECTIONS}", "Faulty, shown as OK"],
        rows,
    )

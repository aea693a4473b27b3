"""The examples as a file that `wrapsmith learn` reads."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from wrapsmith import shell
from wrapsmith.errors import WrapsmithError
from wrapsmith.learner import Pick
from wrapsmith.studio.model.state import State
from wrapsmith.studio.pages.open_page import OpenPage
from wrapsmith.studio.pages.readings import value_of
from wrapsmith.studio.storage.files import argument, beside, copy_path, portable
from wrapsmith.studio.teaching.examples import seeded
from wrapsmith.studio.teaching.learning import Engine
from wrapsmith.studio.teaching.lessons import lesson_for
from wrapsmith.values.formats import as_stated
from wrapsmith.values.negation import NOT_KEY


def examples_files(engine: Engine, state: State, wrapper: Path) -> tuple[dict[Path, bytes], str]:
    """The examples and any page that has no file, and the command that learns from them."""
    for path in (path for path, field in state.fields.items() if not field.fields and state.tabs):
        with suppress(WrapsmithError):  # a field that has no value on these pages has no example
            state = seeded(engine, state, path, state.tabs[0])
    places = {tab: tab.file or copy_path(wrapper, tab) for tab in state.tabs}
    rows = [{"_source": str(places[tab]), **row} for tab in state.tabs for row in _rows(state, tab)]
    if not rows:
        raise WrapsmithError("There is no example to save. Click a value on the page.")
    target = beside(wrapper, "examples.json")
    contents = {target: f"{json.dumps(rows, indent=2, ensure_ascii=False)}\n".encode()}
    contents |= {place: portable(tab.page) for tab, place in places.items() if tab.file is None}

    words = ["wrapsmith", "learn", *map(argument, places.values()), "--examples", argument(target)]
    words += ["--list"] * (state.is_list and len(rows) == len({row["_source"] for row in rows}))
    words += next((["--base-url", tab.page.url] for tab in state.tabs if tab.page.url), [])
    for path, field in state.fields.items():
        if field.type != "text":
            words += ["--type", f"{'.'.join(path)}={':'.join(filter(None, [field.type, as_stated(field.format)]))}"]
    return contents, shell.command([*words, "-o", argument(beside(wrapper, "relearned.toml"))])


def _rows(state: State, tab: OpenPage) -> list[dict[str, Any]]:
    if (lesson := lesson_for(tab, state)) is None:
        return []
    order, first = list(state.spec.fields), next(iter(state.spec.fields))
    records = [lesson.data] if isinstance(lesson.data, Mapping) else lesson.data
    rows = [dict(sorted(_typed(each, tab).items(), key=lambda item: order.index(item[0]))) for each in records if each]
    for refusal in (each for each in state.refusals if each.tab is tab):
        text = max(tab.element(refusal.node).stripped_strings, key=len, default="")
        if text and not refusal.field:
            rows.append({first: text, NOT_KEY: "yes"})
        elif text and len(refusal.field) == 1 and rows and not state.is_list:
            given, wrong = rows[0].get(name := refusal.field[0]), {NOT_KEY: value_of(Pick(refusal.node), tab)}
            rows[0][name] = [*given, wrong] if isinstance(given, list) else given or wrong
    return rows


def _typed(data: Any, tab: OpenPage) -> Any:
    if isinstance(data, Mapping):
        return {name: _typed(each, tab) for name, each in data.items()}
    if isinstance(data, list):
        return [_typed(each, tab) for each in data]
    return value_of(data, tab) if isinstance(data, Pick) else data

"""Put a question from the learner to the user, with its answer in the form that they gave their examples in."""

import csv
import io
import json
import shlex
from collections.abc import Mapping, Sequence

from wrapsmith.cli.learn_examples import Teaching
from wrapsmith.wrapper.model import Field
from wrapsmith.wrapper.question import Question
from wrapsmith.wrapper.report import Record


def asked(question: Question, fields: Mapping[str, Field], pages: Sequence[str], teaching: Teaching) -> str:
    return "\n".join(filter(None, [f"Question: {question}", _example_to_add(question, fields, pages, teaching)]))


def _example_to_add(question: Question, fields: Mapping[str, Field], pages: Sequence[str], teaching: Teaching) -> str:
    is_about_a_sub_record = question.field is not None and question.field not in fields
    if is_about_a_sub_record or (question.field is None and question.chosen) or question.chosen == question.rival:
        return ""
    taught = [(page, row) for page, rows in zip(pages, teaching.rows, strict=True) for row in rows]
    names = list(dict.fromkeys(name for _, row in taught for name in row))
    # The question leaves out what the record lacks, and its lists.
    absent = {name: None for name in names if not fields[name].many and not fields[name].fields}
    example = {name: value for name, value in (absent | question.example).items() if name in names}
    if not any(example.values()) and teaching.is_list:
        return ""
    if not teaching.by_flags:
        return f"The row to add to the examples, with its page:\n{_as_csv(names, [(question.page, example)])}"
    if teaching.is_list and question.page == pages[0] and not any(fields[name].many for name in names):
        flags = (shlex.quote(f"{name}={example[name] or ''}") for name in names)
        return f"The example to add: -f {' -f '.join(flags)}"
    kept = [(page, row) for page, row in taught if teaching.is_list or page != question.page]
    if not teaching.is_list:
        example = next((row for page, row in taught if page == question.page), {}) | example
    table = _as_csv(names, [*kept, (question.page, example)])
    return f"To add it, save these lines as a CSV file, and give that with --examples in place of -f:\n{table}"


def _as_csv(names: Sequence[str], rows: Sequence[tuple[str, Record]]) -> str:
    stream = io.StringIO()
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow([*names, "_source"])
    writer.writerows([*(_cell(row.get(name, "")) for name in names), page] for page, row in rows)
    return stream.getvalue().rstrip()


def _cell(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

"""Put the learner's questions to the user: one at a time, or each with its answer in the form of their examples."""

import csv
import io
import json
from collections.abc import Mapping, Sequence

import click

from wrapsmith import shell
from wrapsmith.cli.learn_examples import GivenExamples
from wrapsmith.cli.terminal import say
from wrapsmith.errors import WrapsmithError
from wrapsmith.values.negation import NOT_KEY, without_marks
from wrapsmith.values.text import quoted
from wrapsmith.wrapper.model import Field
from wrapsmith.wrapper.question import Question
from wrapsmith.wrapper.report import Record
from wrapsmith.wrapper.wrapper import Wrapper


def asked(question: Question, fields: Mapping[str, Field], pages: Sequence[str], given_examples: GivenExamples) -> str:
    return "\n".join(filter(None, [f"Question: {question}", _example_to_add(question, fields, pages, given_examples)]))


def _example_to_add(
    question: Question, fields: Mapping[str, Field], pages: Sequence[str], given_examples: GivenExamples
) -> str:
    is_about_a_sub_record = question.field is not None and question.field not in fields
    if is_about_a_sub_record or not question.answers:
        return ""
    if question.field is None and question.chosen:
        return _rejection(question, pages, given_examples)
    taught = [(page, row) for page, rows in zip(pages, given_examples.rows, strict=True) for row in rows]
    names = list(dict.fromkeys(name for _, row in taught for name in row if name != NOT_KEY))
    # The question leaves out what the record lacks, and its lists.
    absent = {name: None for name in names if not fields[name].many and not fields[name].fields}
    example = {name: value for name, value in (absent | question.example).items() if name in names}
    if question.field and isinstance(question.rival, list):
        example[question.field] = without_marks(question.example_for(question.rival))[question.field]
    if not any(example.values()) and given_examples.is_list:
        return ""
    if not given_examples.by_flags and not given_examples.is_list and any(page == question.page for page, _ in taught):
        return f"In the examples, replace this page's row with:\n{_as_csv(names, [(question.page, example)])}"
    if not given_examples.by_flags:
        return f"The row to add to the examples, with its page:\n{_as_csv(names, [(question.page, example)])}"
    if given_examples.is_list and question.page == pages[0] and not any(fields[name].many for name in names):
        flags = (shell.quote(f"{name}={example[name] or ''}") for name in names)
        return f"The example to add: -f {' -f '.join(flags)}"
    kept = [(page, row) for page, row in taught if given_examples.is_list or page != question.page]
    if not given_examples.is_list:
        example = next((row for page, row in taught if page == question.page), {}) | example
    table = _as_csv([*names, *[NOT_KEY] * any(NOT_KEY in row for _, row in kept)], [*kept, (question.page, example)])
    return f"To add it, save these lines as a CSV file, and give that with --examples in place of -f:\n{table}"


def _rejection(question: Question, pages: Sequence[str], given_examples: GivenExamples) -> str:
    name, value = next(iter(question.record.items()))
    if given_examples.by_flags and question.page == pages[0]:
        return f"To mark it, add: -f {shell.quote(f'{name}!={value}')}"
    row = _as_csv([name, NOT_KEY], [(question.page, {name: value, NOT_KEY: "yes"})])
    return f"To mark it, run this with --ask, or add this row to a file of examples:\n{row}"


def answered(wrapper: Wrapper) -> Wrapper:
    """Put the open questions in turn. Each answer is a further example, and may settle or raise others."""
    asked: list[tuple[object, ...]] = []
    while question := next((q for q in wrapper.questions if not q.needs_pages and _subject(q) not in asked), None):
        asked.append(_subject(question))
        say(f"\n{question.wording}")
        options = question.answers or [None]
        for number, option in enumerate(options, 1):
            say(f"  {number}. {_option(question, option)}")
        may_type = question.field is not None and not isinstance(question.chosen, list)
        choices = [*map(str, range(1, len(options) + 1)), *"t" * may_type, "s", "q"]
        say(f"  {'t. type the value   ' * may_type}s. skip   q. stop asking")
        try:
            choice = click.prompt(
                "Answer", "q", type=click.Choice(choices), err=True, show_choices=False, show_default=False
            )
            answer = click.prompt("Value", err=True) if choice == "t" else choice.isdigit() and options[int(choice) - 1]
        except click.Abort:  # the answers so far are kept
            break
        if choice == "q":
            break
        try:
            wrapper = wrapper if choice == "s" else question.answer(answer)
        except WrapsmithError as error:
            say(f"That answer was not taken. {error}")
            asked.pop()
    return wrapper


def _subject(question: Question) -> tuple[object, ...]:
    return question.field, question.page, question.anchor, str(question.answers)


def _option(question: Question, option: object) -> str:
    if question.field is None:
        return "Yes, it is a record" if option else "No, it is not"
    if isinstance(option, list):
        return f"{len(option)} values: {quoted(option, 200)}"
    return "There is none" if option is None else quoted(str(option), 200)


def _as_csv(names: Sequence[str], rows: Sequence[tuple[str, Record]]) -> str:
    stream = io.StringIO()
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow([*names, "_source"])
    writer.writerows([*(_cell(row.get(name, "")) for name in names), page] for page, row in rows)
    return stream.getvalue().rstrip()


def _cell(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

"""The flags of `learn` that are recorded in the wrapper as they are given."""

from collections.abc import Sequence
from dataclasses import dataclass

import click
from msgspec.structs import replace

from wrapsmith.cli.terminal import say
from wrapsmith.errors import WrapsmithError
from wrapsmith.page import Element, Page
from wrapsmith.page.dom import attribute_name, compiled
from wrapsmith.values.text import quoted
from wrapsmith.wrapper.model import Field
from wrapsmith.wrapper.validation import check_xpath, validate
from wrapsmith.wrapper.wrapper import Wrapper


@dataclass(frozen=True)
class Settings:
    required: Sequence[str] = ()
    min_records: int | None = None
    next_page: str | None = None
    no_next_page: bool = False
    render: bool = False
    wait_for: str | None = None

    def __post_init__(self) -> None:
        if self.next_page is not None and self.no_next_page:
            raise click.UsageError("Give either --next-page or --no-next-page.")
        check_xpath("--next-page", self.next_page)

    def applied(self, wrapper: Wrapper, pages: Sequence[Page]) -> Wrapper:
        spec = wrapper.spec
        for name in self.required:
            spec = replace(spec, fields=_requiring(spec.fields, name.strip()))
        if self.min_records is not None:
            if not spec.records:
                raise WrapsmithError("--min-records is for a list, and here a page is one record. Use --required NAME.")
            spec = replace(spec, records=replace(spec.records, min=self.min_records))
        if self.next_page or self.no_next_page:
            spec = replace(spec, next_page=self.next_page and _to_the_address(self.next_page, pages))
        if self.render or self.wait_for:
            spec = replace(spec, render=True, wait_for=self.wait_for or spec.wait_for)
        validate(spec)
        return wrapper.revised(spec, wrapper.questions)


def _requiring(fields: dict[str, Field], name: str) -> dict[str, Field]:
    if name in fields:
        return fields | {name: replace(fields[name], required=True)}
    for parent, field in fields.items():
        if field.fields and name.startswith(f"{parent}."):
            return fields | {parent: replace(field, fields=_requiring(field.fields, name.removeprefix(f"{parent}.")))}
    raise WrapsmithError(f"--required: there is no field {name!r}. The fields are {', '.join(fields)}.")


def _to_the_address(xpath: str, pages: Sequence[Page]) -> str:
    """People name the link, and the wrapper needs its `href`."""
    selected = [item for page in pages for item in compiled(xpath)(page.document)]
    if any(isinstance(item, Element) and item.attr("href") for item in selected):
        return f"({xpath})/@href" if "|" in xpath else f"{xpath}/@href"
    if selected and isinstance(selected[0], Element) and pages[0].kind == "html":
        raise WrapsmithError(f"--next-page: {xpath} selects a <{selected[0].tag}>, which is no link. Select the <a>.")
    text = next((item if isinstance(item, str) else item.text for item in selected if not attribute_name(item)), None)
    if text and not any(mark in text for mark in "/?."):
        raise WrapsmithError(f"--next-page: {xpath} gives {quoted(str(text))}, which is no link. Select the <a>.")
    if pages and not selected:
        say(f"Warning: --next-page takes an XPath, such as \"//a[.='Next']\", and {xpath} selects nothing here.")
    return xpath

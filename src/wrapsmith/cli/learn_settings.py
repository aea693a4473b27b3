"""The flags of `learn` that are recorded in the wrapper as they are given."""

from collections.abc import Sequence
from dataclasses import dataclass

import click
from msgspec.structs import replace

from wrapsmith.cli.terminal import say
from wrapsmith.errors import WrapsmithError
from wrapsmith.page import Element, Page
from wrapsmith.page.dom import attribute_name, compiled
from wrapsmith.sources.options import FetchOptions
from wrapsmith.values.text import quoted
from wrapsmith.wrapper.model import Field
from wrapsmith.wrapper.validation import check_xpath, validate
from wrapsmith.wrapper.wrapper import Wrapper


@dataclass(frozen=True)
class WrapperSettings:
    required: Sequence[str] = ()
    min_records: int | None = None
    next_page: str | None = None
    no_next_page: bool = False
    page_param: str | None = None
    cursor_param: str | None = None
    options: FetchOptions = FetchOptions()  # noqa: RUF009 (it is frozen)

    def __post_init__(self) -> None:
        if self.next_page is not None and self.no_next_page:
            raise click.UsageError("Give either --next-page or --no-next-page.")
        if self.page_param and (self.next_page or self.cursor_param):
            raise click.UsageError("--page-param takes the place of --next-page and --cursor-param.")
        check_xpath("--next-page", self.next_page)

    @property
    def changes_something(self) -> bool:
        paging = self.next_page or self.no_next_page or self.page_param or self.cursor_param or self.options.load_more
        return bool(self.required or self.min_records is not None or paging or self.options.needs_browser)

    def applied(self, wrapper: Wrapper, pages: Sequence[Page]) -> Wrapper:
        spec = wrapper.spec
        for name in self.required:
            spec = replace(spec, fields=_requiring(spec.fields, name.strip()))
        if self.min_records is not None:
            if not spec.records:
                raise WrapsmithError("--min-records is for a list, and here a page is one record. Use --required NAME.")
            spec = replace(spec, records=replace(spec.records, min=self.min_records))
        if self.next_page or self.no_next_page:
            is_cursor = self.cursor_param or spec.kind == "json"
            xpath = self.next_page if is_cursor or not self.next_page else _to_the_address(self.next_page, pages)
            spec = replace(spec, next_page=xpath, page_param=None, cursor_param=None)
        if self.cursor_param and not spec.next_page:
            raise WrapsmithError("--cursor-param needs a cursor, and none was found. Select it with --next-page XPATH.")
        if self.page_param:
            spec = replace(spec, next_page=None, page_param=self.page_param, cursor_param=None)
        spec = replace(spec, cursor_param=self.cursor_param or spec.cursor_param)
        validate(spec)
        return self.options.saved_in(wrapper.revised(spec, wrapper.questions))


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

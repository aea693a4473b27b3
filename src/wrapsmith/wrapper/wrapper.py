"""The wrapper as users hold it."""

import os
import warnings
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import to_builtins
from msgspec.structs import replace

from wrapsmith.errors import Notice, SuspectWarning
from wrapsmith.files import write_text
from wrapsmith.page import PageLike, as_page
from wrapsmith.page.kinds import NotAPage
from wrapsmith.values.currencies import mixtures
from wrapsmith.wrapper import file
from wrapsmith.wrapper.inspection import Inspector
from wrapsmith.wrapper.model import Spec
from wrapsmith.wrapper.onward import next_address
from wrapsmith.wrapper.question import Question
from wrapsmith.wrapper.report import Record, Report, refusal, report
from wrapsmith.wrapper.slips import slips
from wrapsmith.wrapper.versions import lowest_format, without_profiles

MAX_FILE_BYTES = 10 * 1024 * 1024


class Wrapper:
    """Locators for a site's records and fields. Get one from `learn` or `load`; it never changes."""

    def __init__(self, spec: Spec, text: str = "", questions: Sequence[Question] = ()) -> None:
        self.spec = replace(spec, format=lowest_format(to_builtins(spec)))
        self.questions = list(questions)
        """Where the examples left `learn` unsure. They are not saved."""
        self.confidence: dict[str, float] = {}
        """From `learn`, by field or `_records`: the probability that its rule is right on every page."""
        self.notes: list[str] = []
        self._text = text
        self._inspector = Inspector(spec)

    def extract(self, page: PageLike) -> list[Record]:
        """The page's records in page order, each with every field. Warns with `SuspectWarning` on a suspect page."""
        page = as_page(page)
        result = self.check(page)
        if result.status == "suspect":
            warnings.warn(SuspectWarning(f"{page.name}: {result.reason}"), stacklevel=2)
        for note in mixtures(result.currencies):
            warnings.warn(Notice(note), stacklevel=2)
        return result.records

    def check(self, page: PageLike) -> Report:
        """The page's records, and how far each field can be trusted."""
        page = as_page(page)
        try:
            page = page.read_as(self.spec.kind)
        except NotAPage as error:  # such as the login page that an API answers with
            return refusal(self.spec, f"This is not the kind of page that was taught: {error.cause}.")
        return report(self.spec, self._inspector.inspect(page))

    def next_page(self, page: PageLike) -> str | None:
        """The link to the list's next page, if the wrapper knows where to look and this page has one."""
        if not self.spec.next_page:
            return None
        page = as_page(page)
        with suppress(NotAPage):
            return next_address(self.spec, page.read_as(self.spec.kind))
        return None

    def save(self, path: str | os.PathLike[str]) -> None:
        write_text(Path(path), self.to_toml())

    def to_toml(self) -> str:
        return file.render(self.spec, self._text)

    def revised(self, spec: Spec, questions: Sequence[Question] = ()) -> "Wrapper":
        """Another wrapper, whose file keeps this one's comments and spelling, and if possible its format."""
        if self._text and self.spec.format == 1 and spec.learned:
            bare = replace(spec, learned=without_profiles(spec.learned))
            spec = bare if lowest_format(to_builtins(bare)) == 1 else spec
        return Wrapper(spec, self._text, questions)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Wrapper) and self.spec == other.spec

    def __hash__(self) -> int:
        return hash(tuple(self.spec.fields))

    def __repr__(self) -> str:
        return f"<Wrapper of {'a list' if self.spec.records else 'a detail page'}: {', '.join(self.spec.fields)}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Wrapper, (self.spec, self._text)


def load(path: str | os.PathLike[str]) -> Wrapper:
    """Read a wrapper file. Nothing in it is run, and nothing is fetched."""
    try:
        with Path(path).open("rb") as stream:
            content = stream.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            raise file.BadWrapper(path, f"{path} is larger than the limit for a wrapper, {MAX_FILE_BYTES >> 20} MB.")
        text = content.decode("utf-8-sig")
    except OSError as error:
        raise file.BadWrapper(path, f"Cannot read the wrapper {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise file.BadWrapper(path, f"{path} is not UTF-8 text, as a wrapper must be. Save it as UTF-8.") from error
    spec = file.parse(text, str(path))
    for slip in slips(spec):
        warnings.warn(Notice(f"{path}: {slip}"), stacklevel=2)
    return Wrapper(spec, text)

"""The file that lists a digest's sources. docs/digest.md describes each key."""

from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta

from wrapsmith.errors import WrapsmithError
from wrapsmith.run.settings_file import read_toml
from wrapsmith.sources.http import is_url
from wrapsmith.wrapper.model import Entry, Text

FORMAT = 1


class Source(Entry, frozen=True, kw_only=True):
    title: Text
    wrapper: Text
    url: Text | None = None
    file: Text | None = None
    limit: Annotated[int, Meta(ge=1)] | None = None

    def __post_init__(self) -> None:
        if not self.url and not self.file:
            raise ValueError("a source needs a `url` or a `file`")
        if self.url and not is_url(self.url):
            raise ValueError("`url` must start with http:// or https://; a saved page is given as `file`")
        if "\0" in self.wrapper + (self.file or ""):
            raise ValueError("a path cannot hold a NUL character")


class Config(Entry, frozen=True, kw_only=True):
    format: Annotated[int, Meta(ge=1)] = FORMAT
    title: Text = "Digest"
    sources: Annotated[tuple[Source, ...], Meta(min_length=1, max_length=1000)]


def read_config(path: Path) -> Config:
    data = read_toml(path)
    if isinstance(data.get("format"), int) and data["format"] > FORMAT:
        raise WrapsmithError(f"{path} has format {data['format']}, and this release reads {FORMAT}. Upgrade wrapsmith.")
    try:
        return msgspec.convert(data, Config)
    except msgspec.ValidationError as error:
        raise WrapsmithError(
            f"{path}: {error}. Each [[sources]] has a title, a wrapper, and a url or a file."
        ) from error

"""Tell which page a row's `_source` means, though it may be spelt another way than on the command line."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from urllib.parse import unquote

from wrapsmith.errors import WrapsmithError

_SCHEME = re.compile(r"(?:https?|file)://", re.IGNORECASE)


def page_numbers(sources: Iterable[str], pages: Sequence[str], folder: Path) -> dict[str, int]:
    """For each source that means one of `pages`, that page's place. A path may be relative to `folder`."""
    # Backwards, so that a page given twice is known by its first place.
    places = {key: place for place, page in reversed(list(enumerate(pages))) for key in (page, os.path.realpath(page))}
    by_last_part: dict[str, list[int]] = defaultdict(list)
    for place in sorted({places[os.path.realpath(page)] for page in pages}):
        by_last_part[_parts(pages[place])[-1]].append(place)

    numbers: dict[str, int] = {}
    longer: dict[str, int] = {}
    for source in dict.fromkeys(sources):
        files = [os.path.realpath(start / source.replace("\\", "/")) for start in (Path(), folder)]
        if known := [places[key] for key in (source, *files) if key in places]:
            numbers[source] = known[0]
        elif not any(map(os.path.isfile, files)):  # a file that exists is another page, whatever its name
            parts = _parts(source)
            alike = [place for place in by_last_part[parts[-1]] if _end_alike(parts, _parts(pages[place]))]
            if len(alike) > 1:
                raise WrapsmithError(
                    f"the _source {source!r} could be {pages[alike[0]]} or {pages[alike[1]]}. Write its whole path."
                )
            if alike:
                (longer if len(parts) > len(_parts(pages[alike[0]])) else numbers)[source] = alike[0]
    # Of a/index.html and b/index.html, there is no telling which one index.html is.
    claims = Counter(longer.values())
    return numbers | {source: place for source, place in longer.items() if claims[place] == 1}


def _parts(location: str) -> list[str]:
    path = unquote(_SCHEME.sub("", location).partition("#")[0]) if _SCHEME.match(location) else location
    return [part for part in re.split(r"[/\\!]", path.casefold()) if part.strip(".")] or [""]


def _end_alike(one: list[str], other: list[str]) -> bool:
    return all(a == b for a, b in zip(reversed(one), reversed(other), strict=False))

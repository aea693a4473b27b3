"""`${NAME}` and `${file:PATH}` in a job file, and keeping their values out of what a run says."""

import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import quote

from wrapsmith.errors import WrapsmithError

_REFERENCE = re.compile(r"\$\$\{|\$\{(?:file:(?P<file>[^{}]+)|(?P<name>\w+))\}|\$\{")
_MAX_BYTES = 64 * 1024
_SHORTEST = 6  # a shorter value is no secret, and hiding it would garble other words


class Secrets:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._references: dict[str, str] = {}
        self._in_queries: dict[str, str] = {}
        self.problem = ""
        """About the first reference that has no value. Such a one is left as it stands."""

    def expanded(self, value: Any, *, is_url: bool = False, is_secret: bool = True) -> Any:
        """Of a URL, only the query is secret."""
        if isinstance(value, list):
            return [self.expanded(each, is_url=is_url, is_secret=is_secret) for each in value]
        if isinstance(value, dict):
            return {name: self.expanded(each, is_secret=is_secret) for name, each in value.items()}
        if not isinstance(value, str):
            return value

        def substitute(match: re.Match[str]) -> str:
            text = self._value(match)
            in_query = is_url and "?" in value[: match.start()]
            if len(text) >= _SHORTEST and (in_query or (is_secret and not is_url)):
                spellings = dict.fromkeys([text, quote(text), quote(text, safe="")], match[0])
                self._references |= spellings
                self._in_queries |= spellings if in_query else {}
            return text

        return _REFERENCE.sub(substitute, value)

    def _value(self, match: re.Match[str]) -> str:
        try:
            if match["name"]:
                return os.environ[match["name"]]
            if match["file"]:
                with (self._folder / os.path.expanduser(match["file"])).open(encoding="utf-8-sig") as file:  # noqa: PTH111
                    if len(text := file.read(_MAX_BYTES + 1)) > _MAX_BYTES:
                        raise WrapsmithError(f"{match['file']} is too large for a secret: over {_MAX_BYTES >> 10} kB.")
                    return text.strip()
            if match[0] == "$${":
                return "${"
            raise WrapsmithError(
                "A value has `${`, but not as ${NAME} or ${file:PATH}. For the text itself, write $${."
            )
        except KeyError:
            problem = f"The environment variable {match['name']} is not set."
        except (OSError, ValueError) as error:
            problem = f"Cannot read {match['file']}: {getattr(error, 'strerror', None) or 'it is not UTF-8 text'}."
        except WrapsmithError as error:
            problem = str(error)
        self.problem = self.problem or problem
        return match[0]

    def hidden(self, message: str) -> str:
        return _replaced(message, self._references)

    def hidden_in_url(self, url: str) -> str:
        return _replaced(url, self._in_queries)


def _replaced(text: str, references: dict[str, str]) -> str:
    for secret in sorted(references, key=len, reverse=True):
        text = text.replace(secret, references[secret])
    return text

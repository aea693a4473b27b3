"""Read a TOML file that a person wrote: a job, or a digest's list of sources."""

import tomllib
from pathlib import Path
from typing import Any

from wrapsmith.errors import WrapsmithError
from wrapsmith.toml_errors import explain

MAX_FILE_BYTES = 1024 * 1024


def read_toml(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as stream:
            content = stream.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            raise WrapsmithError(f"{path} is larger than the limit for a list of sites, {MAX_FILE_BYTES >> 20} MB.")
        return tomllib.loads(text := content.decode("utf-8-sig"))
    except OSError as error:
        raise WrapsmithError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise WrapsmithError(f"{path} is not UTF-8 text, as TOML must be. Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise WrapsmithError(f"{path} is not valid TOML: {explain(error, text)}") from error
    except RecursionError as error:
        raise WrapsmithError(f"{path} is not valid TOML: it nests too deeply.") from error


def is_job(path: Path) -> bool:
    try:
        return path.is_file() and "sites" in read_toml(path)
    except (WrapsmithError, OSError):
        return False

"""Say how to install an optional part, before any work needs it."""

from importlib.util import find_spec

from wrapsmith.errors import WrapsmithError


def require(library: str, *, extra: str, purpose: str) -> None:
    if find_spec(library) is None:
        raise WrapsmithError(
            f"{purpose} needs {library}, which is not installed. "
            f'In your copy of wrapsmith, run: pip install ".[{extra}]"'
        )

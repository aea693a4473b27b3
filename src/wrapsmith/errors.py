"""The root of every error, and the one warning."""


class WrapsmithError(Exception):
    """Says what went wrong, where, and what to try."""

    exit_code = 2


class SuspectWarning(UserWarning):
    """`Wrapper.extract` doubts a page. `Wrapper.check` gives the details."""

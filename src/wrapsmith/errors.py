"""The root of every error, and the warnings."""


class WrapsmithError(Exception):
    """Says what went wrong, where, and what to try."""

    exit_code = 2


class SuspectWarning(UserWarning):
    """`Wrapper.extract` doubts a page. `Wrapper.check` gives the details."""


class Notice(UserWarning):
    """Something that a person should know, though it makes no value suspect."""

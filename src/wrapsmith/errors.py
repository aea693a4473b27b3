"""The root of every error, and the one warning."""


class WrapsmithError(Exception):
    """Says what went wrong, where, and what to try."""


class SuspectWarning(UserWarning):
    """`Wrapper.extract` doubts a page. `Wrapper.check` gives the details."""

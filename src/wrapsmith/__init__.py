"""Learn web scrapers from examples.

What `__all__` names is offered, and stays. Every submodule is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from wrapsmith.errors import SuspectWarning, WrapsmithError
from wrapsmith.page import Page
from wrapsmith.values.negation import Not
from wrapsmith.wrapper.question import Question
from wrapsmith.wrapper.report import Report
from wrapsmith.wrapper.wrapper import Wrapper, load

if TYPE_CHECKING:
    from wrapsmith.learner import learn, repair, suggest
    from wrapsmith.run.crawl.api import crawl
    from wrapsmith.run.extraction import extract_many
    from wrapsmith.run.frames import extract_frame
    from wrapsmith.xpath.merge import merge

__all__ = [
    "Not",
    "Page",
    "Question",
    "Report",
    "SuspectWarning",
    "Wrapper",
    "WrapsmithError",
    "crawl",
    "extract_frame",
    "extract_many",
    "learn",
    "load",
    "merge",
    "repair",
    "suggest",
]

# Extracting must not wait for the learner to load.
_LAZY = {
    "crawl": "run.crawl.api",
    "extract_frame": "run.frames",
    "extract_many": "run.extraction",
    "learn": "learner",
    "merge": "xpath.merge",
    "repair": "learner",
    "suggest": "learner",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'wrapsmith' has no attribute {name!r}")
    return getattr(import_module(f"wrapsmith.{_LAZY[name]}"), name)


def __dir__() -> list[str]:
    return __all__

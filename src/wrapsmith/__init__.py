"""Learn web scrapers from examples.

What `__all__` names is offered, and stays. Every submodule is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from wrapsmith.errors import Notice, SuspectWarning, WrapsmithError
from wrapsmith.page import Page
from wrapsmith.page.kinds import NotAPage
from wrapsmith.values.negation import Not
from wrapsmith.wrapper.file import BadWrapper
from wrapsmith.wrapper.question import Question
from wrapsmith.wrapper.report import FieldReport, Report
from wrapsmith.wrapper.wrapper import Wrapper, load

if TYPE_CHECKING:
    from wrapsmith.learner import Change, ExampleError, Repair, Slip, ValueNotFound, learn, repair, suggest
    from wrapsmith.run.crawl.api import crawl
    from wrapsmith.run.extraction import extract_many
    from wrapsmith.run.frames import extract_frame
    from wrapsmith.run.results import Stopped
    from wrapsmith.values.formats import FormatError
    from wrapsmith.xpath.merge import merge

    __version__: str

__all__ = [
    "BadWrapper",
    "Change",
    "ExampleError",
    "FieldReport",
    "FormatError",
    "Not",
    "NotAPage",
    "Notice",
    "Page",
    "Question",
    "Repair",
    "Report",
    "Slip",
    "Stopped",
    "SuspectWarning",
    "ValueNotFound",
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
    **dict.fromkeys(["Change", "ExampleError", "Repair", "Slip", "ValueNotFound"], "learner"),
    "FormatError": "values.formats",
    "Stopped": "run.results",
    "crawl": "run.crawl.api",
    "extract_frame": "run.frames",
    "extract_many": "run.extraction",
    "learn": "learner",
    "merge": "xpath.merge",
    "repair": "learner",
    "suggest": "learner",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("wrapsmith")
    if name not in _LAZY:
        raise AttributeError(f"module 'wrapsmith' has no attribute {name!r}")
    return getattr(import_module(f"wrapsmith.{_LAZY[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]

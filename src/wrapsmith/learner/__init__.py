"""Learn and repair wrappers. Other packages import only what this module names."""

from wrapsmith.learner.api import Learner, learn
from wrapsmith.learner.choose.learned import RECORDS
from wrapsmith.learner.clicks.elements import IndexedPage, PageElement, landmarks_around
from wrapsmith.learner.clicks.hidden import Hidden
from wrapsmith.learner.errors import ExampleError, NoRule, Slip, ValueNotFound
from wrapsmith.learner.garbage import collecting_rarely
from wrapsmith.learner.lesson import Lesson, Pick
from wrapsmith.learner.pipeline.context import METHODS
from wrapsmith.learner.repairing.rules import Change
from wrapsmith.learner.repairing.wrappers import NEXT_PAGE, Repair, repair
from wrapsmith.learner.suggesting.naming import names_for, unused_name
from wrapsmith.learner.suggesting.wrappers import suggest

__all__ = [
    "METHODS",
    "NEXT_PAGE",
    "RECORDS",
    "Change",
    "ExampleError",
    "Hidden",
    "IndexedPage",
    "Learner",
    "Lesson",
    "NoRule",
    "PageElement",
    "Pick",
    "Repair",
    "Slip",
    "ValueNotFound",
    "collecting_rarely",
    "landmarks_around",
    "learn",
    "names_for",
    "repair",
    "suggest",
    "unused_name",
]

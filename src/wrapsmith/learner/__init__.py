"""Learn and repair wrappers. Other packages import only what this module names."""

from wrapsmith.learner.choice import NoRule
from wrapsmith.learner.diagnosis import ValueNotFound
from wrapsmith.learner.garbage import collecting_rarely
from wrapsmith.learner.kit import METHODS
from wrapsmith.learner.learning import Learner, learn
from wrapsmith.learner.lesson import Lesson, Pick
from wrapsmith.learner.likeness import STRUCK_TAGS
from wrapsmith.learner.mending import RECORDS
from wrapsmith.learner.names import worth
from wrapsmith.learner.repairing import NEXT_PAGE, Change, Repair, repair

__all__ = [
    "METHODS",
    "NEXT_PAGE",
    "RECORDS",
    "STRUCK_TAGS",
    "Change",
    "Learner",
    "Lesson",
    "NoRule",
    "Pick",
    "Repair",
    "ValueNotFound",
    "collecting_rarely",
    "learn",
    "repair",
    "worth",
]

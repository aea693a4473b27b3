"""The callbacks of a crawl."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass

from wrapsmith.errors import Notice
from wrapsmith.page import Page
from wrapsmith.run.output import Recall
from wrapsmith.run.results import PageResult


@dataclass
class Hooks:
    recall: Recall = lambda row: None
    """For --follow-changed. The links of a row that it knows are not followed."""
    on_page: Callable[[str, Page, PageResult], None] = lambda field, page, result: None
    """Given the field whose link led to the page, or "" for a page of the list. A job proposes repairs from these."""
    on_repeats: Callable[[str], None] = lambda message: warnings.warn(Notice(message), stacklevel=1)
    """Told at the end if rows came twice."""

"""Doubt a value that the page has struck out, where the same rule also finds the one that replaces it."""

from collections.abc import Sequence
from itertools import islice

from wrapsmith.page import Element, Item
from wrapsmith.page.dom import owner
from wrapsmith.page.grid import enclosing
from wrapsmith.page.text import STRUCK_TAGS
from wrapsmith.values.text import quoted
from wrapsmith.wrapper.model import Field
from wrapsmith.wrapper.reading import hits
from wrapsmith.wrapper.scope import Scope
from wrapsmith.wrapper.verdict import Verdict

_STRUCK = ", ".join(STRUCK_TAGS)


def doubt_struck(rule: Field, scopes: Sequence[Scope], verdicts: Sequence[Verdict]) -> None:
    """Mark the verdicts in place. A rule for the old price itself finds nothing else, and so is not doubted."""
    if not scopes or rule.many or rule.join or rule.inner or scopes[0].in_json:
        return
    if scopes[0].cache.once(_STRUCK, scopes[0].cache.page.document.select_one, _STRUCK) is None:
        return
    for scope, verdict in zip(scopes, verdicts, strict=True):
        if verdict.status == "ok" and verdict.locator and (scope.run or scope.node.select_one(_STRUCK) is not None):
            found = hits(verdict.locator, scope)
            is_struck = any(_is_struck(item) for item, _ in islice(found, 1))
            if is_struck and (other := next((text for item, text in found if not _is_struck(item)), None)):
                verdict.status = "suspect"
                verdict.reason = f"{quoted(verdict.value)} is struck out, and the XPath also finds {quoted(other)}."


def _is_struck(item: Item) -> bool:
    inner = item.select_one(_STRUCK) if isinstance(item, Element) else None
    is_filled = inner is not None and isinstance(item, Element) and inner.text.strip() == item.text.strip()
    return is_filled or enclosing(owner(item), *STRUCK_TAGS) is not None

"""Keep a spreadsheet from taking a CSV cell's text for a formula."""

import re

# Text that already has quotes before such a sign gets one more, so that taking one off always restores it.
_FORMULA = re.compile(r"(?!-\Z)'*[=+\-@\t\r]")


def guarded(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell

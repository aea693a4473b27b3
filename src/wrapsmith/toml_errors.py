"""Name the usual causes of invalid TOML, for which tomllib gives only a position."""

import re
import unicodedata
from tomllib import TOMLDecodeError


def explain(error: TOMLDecodeError, text: str) -> str:
    """The error as a sentence, with a hint if its line has a likely cause."""
    position = re.search(r"line (\d+), column (\d+)", str(error))
    if not position:
        return f"{error}."
    line, column = text.replace("\r\n", "\n").split("\n")[int(position[1]) - 1], int(position[2]) - 1
    character, hint = line[column : column + 1], ""
    if not character.isascii() and not character.isalnum():
        hint = f" That is a {unicodedata.name(character, 'special character').lower()}: type plain spaces and quotes."
    elif line.startswith("```"):
        hint = " Remove the lines of backticks."
    elif character == "\r":
        hint = " Save it with LF or CRLF line ends."
    elif "\\" in line[:column] and re.match("Unescaped|Invalid hex|Escaped char", str(error)):
        hint = " Text with backslashes, such as a Windows path, goes in single quotes."
    return f"{error}.{hint}"

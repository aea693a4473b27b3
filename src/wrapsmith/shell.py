"""Quote a suggested command for the shell into which it will be pasted."""

import os
import re
import shlex
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Literal, TypeAlias

Shell: TypeAlias = Literal["posix", "fish", "cmd", "powershell"]

_BY_NAME: dict[str, Shell] = {"cmd": "cmd", "powershell": "powershell", "pwsh": "powershell", "fish": "fish"}
_PLAIN_ON_WINDOWS = re.compile(r"[\w./\\:=+-]+", re.ASCII)


@cache
def user_shell() -> Shell:
    name = Path(os.environ.get("SHELL", "")).name
    if sys.platform == "win32":  # where no variable tells cmd.exe from PowerShell
        import shellingham

        try:
            name = shellingham.detect_shell()[0]
        except shellingham.ShellDetectionFailure:
            name = "cmd"
    return _BY_NAME.get(name, "posix")


def quote(word: object, shell: Shell | None = None) -> str:
    """One argument.

    >>> print(*(quote("it's $9", shell) for shell in ("posix", "fish", "cmd", "powershell")))
    'it'"'"'s $9' 'it\\'s $9' "it's $9" 'it''s $9'
    """
    text, shell = str(word), shell or user_shell()
    if shell == "posix":
        return shlex.quote(text)
    if shell == "fish":
        return text if shlex.quote(text) == text else "'" + re.sub(r"['\\]", r"\\\g<0>", text) + "'"
    if _PLAIN_ON_WINDOWS.fullmatch(text):
        return text
    if shell == "powershell":  # which takes curly quotes for quotes too
        return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", text) + "'"
    # cmd.exe expands %NAME% even between quotes, so each percent sign stands outside them, escaped.
    parts = (re.sub(r'\\+(?="|\Z)', r"\g<0>\g<0>", part).replace('"', '""') for part in text.split("%"))
    return "^%".join(f'"{part}"' if part else "" for part in parts) or '""'


def command(words: Iterable[object], shell: Shell | None = None) -> str:
    return " ".join(quote(word, shell) for word in words)

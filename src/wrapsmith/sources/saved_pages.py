"""Recognise the folder in which a browser saves a page's images and frames: Dune_files, beside Dune.html."""

import re
from collections.abc import Callable

# A browser names the folder in the user's language.
_FOLDER = re.compile(
    r"(?:[_.]files|-Dateien|-filer|_(?:archivos|arquivos|bestanden|bylos|datoteke|dosyalar|elemei|failid|fails|fajlovi"
    r"|ficheiros|fichiers|file|fitxategiak|fitxers|pliki|soubory|tiedostot))(?=[/\\])",
    re.IGNORECASE,
)


def is_part_of_a_saved_page(path: str, exists: Callable[[str], bool], *, start: int = 0) -> bool:
    """Whether `path` is inside such a folder. Those that end before `start` were named by the user, and do not count.

    >>> is_part_of_a_saved_page("Dune-Dateien/frame.html", {"Dune.htm"}.__contains__)
    True
    """
    stems = (path[: folder.start()] for folder in _FOLDER.finditer(path) if folder.end() > start)
    return any(exists(stem + ending) for stem in stems for ending in (".html", ".htm", ".xhtml"))

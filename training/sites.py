"""Which site a case of the corpus shows, and so whether it is sealed or in which fold it is.

One site may have cases in several suites. They stay together, or a fold would be tested on pages that it was fitted on.
"""

import hashlib
import re
from pathlib import Path

FOLDS = 5

_COLLECTION = re.compile(r"swde-[a-z]+-|[a-z\d]+-")
_SUBDOMAIN = re.compile(r"en|ww\w|forums?|shop|store|play|media|recipes|courts|appellate|efast|search\w+|the")


def site_of(case: Path) -> str:
    """A case is named by its collection and then its host, as in `web-shop-example-com`."""
    words = re.split(r"[-.]", _COLLECTION.sub("", case.name.removesuffix(".tar.xz"), count=1))
    return next((word for word in words if not _SUBDOMAIN.fullmatch(word)), words[0])


def is_sealed(case: Path) -> bool:
    """A quarter of the sites are never fitted on or looked at. The small sites of `reports` are regression tests."""
    return case.parent.name != "reports" and _number(case) % 4 == 0


def fold_of(case: Path) -> int:
    return _number(case) // 4 % FOLDS


def _number(case: Path) -> int:
    return int.from_bytes(hashlib.sha256(site_of(case).encode()).digest()[:8])

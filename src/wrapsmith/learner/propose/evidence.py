"""What a locator rests on. Locators with the same evidence fail together, so they share one vote."""

from enum import StrEnum

from wrapsmith.wrapper.ballots import LOOSE_LABEL, POSITIONAL


class Evidence(StrEnum):
    """The values are as a wrapper saves them."""

    ATTRIBUTE = "attribute"
    CLASS = "class"
    ID = "id"
    META = "meta"
    JSON = "json"
    LABEL = "label"
    LABEL_WORDS = LOOSE_LABEL
    ICON = "icon"
    LINK = "link"
    STYLE = "style"
    TAG = "tag"
    SELF = "self"
    ORDER = "order"
    CONTENT = "content"
    STRUCTURE = "structure"
    POSITION = POSITIONAL
    POSITION_FROM_END = f"{POSITIONAL} from the end"
    POSITION_FROM_LABEL = f"{POSITIONAL} from a label"

    @property
    def is_positional(self) -> bool:
        return self in _POSITIONAL


_POSITIONAL = frozenset({Evidence.POSITION, Evidence.POSITION_FROM_END, Evidence.POSITION_FROM_LABEL})

"""What a crawl is to do, checked before anything is fetched."""

from dataclasses import dataclass, field

from wrapsmith.errors import WrapsmithError
from wrapsmith.run.journal import fingerprints
from wrapsmith.sinks.columns import Columns, columns_of
from wrapsmith.wrapper.wrapper import Wrapper


@dataclass(frozen=True)
class Plan:
    wrapper: Wrapper
    starts: list[str]
    follows: dict[str, Wrapper] = field(default_factory=dict)
    """By the field that holds the link, the wrapper for the linked page."""
    max_pages: int | None = None

    def __post_init__(self) -> None:
        fields = self.wrapper.spec.fields
        taken = set(fields)
        for name, linked in self.follows.items():
            if name not in fields:
                raise WrapsmithError(f"--follow: the wrapper has no field {name!r}. It has {', '.join(fields)}.")
            if fields[name].many or fields[name].fields or fields[name].type not in ("text", "url"):
                raise WrapsmithError(f"--follow: the field {name!r} must hold one link.")
            if linked.spec.records or any(template.records for template in linked.spec.templates):
                raise WrapsmithError(
                    f"--follow: the wrapper for {name!r} is for a list, and a linked page adds to one row. "
                    "Learn it without --list; a field may have many values, or sub-records."
                )
            if clashes := [each for each in linked.spec.fields if each in taken]:
                raise WrapsmithError(
                    f"--follow: the row already has {', '.join(map(repr, clashes))}, and so has the wrapper for "
                    f"{name!r}. Rename or remove the field in one of the wrappers."
                )
            taken.update(linked.spec.fields)

    @property
    def lacks_next_page(self) -> bool:
        """A feed or a sitemap is whole without one."""
        spec = self.wrapper.spec
        return bool(spec.records) and not spec.next_page and spec.kind != "xml"

    @property
    def columns(self) -> Columns:
        wrappers = [self.wrapper, *self.follows.values()]
        return columns_of({name: each for wrapper in wrappers for name, each in wrapper.spec.fields.items()})

    @property
    def job(self) -> dict[str, str]:
        """What must be the same for the crawl to be resumed."""
        parts = {
            "wrapper": self.wrapper.spec,
            "start URLs": self.starts,
            "use of --follow": {name: linked.spec for name, linked in self.follows.items()},
        }
        return fingerprints(parts)

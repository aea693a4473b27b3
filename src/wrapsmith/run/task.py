"""The work on one page. It is the same in this process, in a worker and on a cluster."""

from dataclasses import dataclass

from wrapsmith.errors import WrapsmithError
from wrapsmith.run.results import PageResult, failure
from wrapsmith.run.views import read_views
from wrapsmith.sources.document import Document, parse
from wrapsmith.wrapper.wrapper import Wrapper


@dataclass(frozen=True)
class PageTask:
    wrapper: Wrapper
    base_url: str | None
    max_bytes: int

    def run(self, document: Document) -> PageResult:
        """Whatever goes wrong with one page is that page's result."""
        name = document.name
        try:
            page = parse(document, base_url=self.base_url, max_bytes=self.max_bytes, kind=self.wrapper.spec.kind)
        except WrapsmithError as error:
            return failure(name, str(error))
        except MemoryError:
            return failure(name, f"{name}: there is not enough memory to parse it.")
        try:
            result = read_views(self.wrapper, document, page)[0]
        except WrapsmithError as error:
            return failure(name, f"{name}: {error}")
        except Exception as error:
            return failure(name, f"{name}: extraction raised {error!r}.")
        result.base = page.base
        return result

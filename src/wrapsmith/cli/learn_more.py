"""For `learn`: find out how a list with no next page brings more records."""

from collections.abc import Sequence

from msgspec.structs import replace

from wrapsmith.cli.terminal import say
from wrapsmith.page import Page
from wrapsmith.sources.http import LoadMore, Request, form_body, is_url
from wrapsmith.sources.options import FetchOptions
from wrapsmith.sources.views import button_on, unheeded_button
from wrapsmith.wrapper.model import SCROLL
from wrapsmith.wrapper.wrapper import Wrapper


def with_load_more(
    wrapper: Wrapper, locations: Sequence[str], pages: Sequence[Page], options: FetchOptions, *, is_new: bool
) -> Wrapper:
    """A button or scrolling is saved only once it has brought new records."""
    spec = wrapper.spec
    if not pages or not spec.records or spec.next_page or spec.page_param or spec.load_more:
        return wrapper
    if not (spec.needs_browser and is_url(locations[0]) and (is_new or options.render)):
        if unheeded_button(wrapper, pages[0]):
            say("Warning: the page has a button for more records. To get them, learn from its URL with --render.")
        return wrapper
    from wrapsmith.sources.session import connect

    url, how = locations[0], button_on(pages[0], spec, plainly=False) or SCROLL
    with connect([url], options) as session:
        request = Request(url, form_body(options.form), True, spec.wait_for, LoadMore(wrapper, how, limit=1))
        fetched = session.fetch(request).result()
    if fetched.doubt:
        say(f"Warning: {fetched.doubt}")
    if not fetched.loaded_by:
        return wrapper
    return wrapper.revised(replace(spec, load_more=fetched.loaded_by), wrapper.questions)

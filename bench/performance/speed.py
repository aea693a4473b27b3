"""One core: `wrapper.extract` from bytes, with all its checks, beside parsel and beside parsing alone."""

import importlib.util
import logging
import re
import tempfile
import time
import warnings
from contextlib import suppress
from statistics import median

import parsel

import wrapsmith
from bench.corpus import cases
from bench.report import print_table

NEEDS_CORPUS = True
ROUNDS = 3
BASELINE = "parsel, first XPaths only"


def run(corpus):
    warnings.simplefilter("ignore")
    tools = {"wrapsmith": _wrapsmith, "our parser alone": _parser, BASELINE: _parsel}
    peers = {"autoscraper": _autoscraper, "scrapling": _scrapling}
    tools |= {name: make for name, make in peers.items() if importlib.util.find_spec(name)}
    rows = []
    for suite in ("detail", "list"):
        sites = list(_measured(corpus / suite, tools, peers))
        for name in tools:
            if done := [(pages, seconds[name], seconds[BASELINE]) for pages, seconds in sites if name in seconds]:
                pages, spent, baseline = map(sum, zip(*done, strict=True))
                typical = median(theirs / ours for _, ours, theirs in done)
                rows.append(
                    [suite, name, len(done), f"{pages / spent:.0f}", f"{baseline / spent:.2f}", f"{typical:.2f}"]
                )
    header = ["pages", "tool", "sites", "pages a second", "× parsel", "× parsel, median site"]
    print_table(header, rows, title=f"CPU time, the best of {ROUNDS} rounds for each site")
    if missing := [name for name in peers if name not in tools]:
        print(f"Not installed, so not measured: {', '.join(missing)}.\n")


def _measured(suite, tools, peers):
    """For each site, its number of pages and each tool's seconds.

    The peers are so slow that the site's last page stands for all. A site on which one raises is left out for it.
    """
    for case in cases(suite):
        try:
            wrapper = case.learn()
        except wrapsmith.WrapsmithError:
            continue
        pages = [(_utf8(page), page.url) for page in case.pages]
        ours = {name: make(wrapper, case) for name, make in tools.items() if name not in peers}
        rounds = [{name: _timed(extract, pages) for name, extract in ours.items()} for _ in range(ROUNDS)]
        seconds = {name: min(each[name] for each in rounds) for name in ours}
        for name in tools.keys() & peers.keys():
            with suppress(Exception):
                seconds[name] = _timed(tools[name](wrapper, case), pages[-1:]) * len(pages)
        yield len(pages), seconds


def _utf8(page):
    return (page.html if isinstance(page.html, str) else page.html.decode(page.document.encoding, "replace")).encode()


def _timed(extract, pages):
    started = time.process_time()
    for body, url in pages:
        extract(body, url)
    return time.process_time() - started


def _wrapsmith(wrapper, case):
    return lambda body, url: wrapper.extract(wrapsmith.Page(body, url, "utf-8"))


def _parser(wrapper, case):
    return lambda body, url: wrapsmith.Page(body, url, "utf-8")


def _parsel(wrapper, case):
    spec = wrapper.spec
    records = spec.records and _for_lxml(spec.records.xpath)
    xpaths = [(_for_lxml(field.xpath), field.many) for field in spec.fields.values()]

    def extract(body, url):
        page = parsel.Selector(body=body, encoding="utf-8", type="html")
        return [
            [record.xpath(xpath).getall() if many else record.xpath(xpath).get() for xpath, many in xpaths]
            for record in (page.xpath(records) if records else [page])
        ]

    return extract


def _first_values(case):
    values = (value[0] if isinstance(value, list) and value else value for value in case.answers[0][0].values())
    return [value for value in values if isinstance(value, str)]


def _autoscraper(wrapper, case):
    from autoscraper import AutoScraper

    scraper = AutoScraper()
    scraper.build(html=_utf8(case.pages[0]).decode(), wanted_list=_first_values(case))
    method = scraper.get_result_similar if case.is_list else scraper.get_result_exact
    return lambda body, url: method(html=body.decode())


def _scrapling(wrapper, case):
    """Its way to survive a change: each taught element is found again by similarity."""
    from scrapling.parser import Selector

    logging.getLogger("scrapling").setLevel(logging.CRITICAL)
    folder = tempfile.TemporaryDirectory()

    def parse(body):
        return Selector(body, adaptive=True, storage_args={"storage_file": f"{folder.name}/elements.db"})

    taught, saved = parse(_utf8(case.pages[0])), []
    for value in _first_values(case):
        with suppress(Exception):
            taught.save(taught.find_by_text(value), value)
            saved.append(taught.retrieve(value))

    def extract(body, url):
        page = parse(body)
        return [page.relocate(element, 40, True) for element in saved if element]

    return extract


def _for_lxml(xpath):
    """lxml adds no `tbody`."""
    return re.sub(r"/+tbody/+", "//", xpath)

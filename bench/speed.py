"""One core: `wrapper.extract` from bytes, with all its checks, beside parsel and beside parsing alone."""

import importlib.util
import logging
import re
import tempfile
import time
import warnings
from contextlib import suppress

import parsel

import wrapsmith
from bench.corpus import cases
from bench.report import print_table

NEEDS_CORPUS = True
ROUNDS = 3


def run(corpus):
    warnings.simplefilter("ignore")
    tools = {"wrapsmith": _wrapsmith, "our parser alone": _parser, "parsel, first XPaths only": _parsel}
    peers = {"autoscraper": _autoscraper, "scrapling": _scrapling}
    tools |= {name: make for name, make in peers.items() if importlib.util.find_spec(name)}
    seconds = {suite: _measure(corpus / suite, tools) for suite in ("detail", "list")}
    rows = []
    for name in tools:
        rows.append([name])
        for pages, spent in seconds.values():
            rows[-1] += [f"{pages / spent[name]:.0f}", f"{spent['parsel, first XPaths only'] / spent[name]:.2f}"]
    header = ["", "detail pages a second", "× parsel", "list pages a second", "× parsel"]
    print_table(header, rows, title=f"CPU time, the best of {ROUNDS} rounds for each site")
    if missing := [name for name in peers if name not in tools]:
        print(f"Not installed, so not measured: {', '.join(missing)}.\n")


def _measure(suite, tools):
    spent, count = dict.fromkeys(tools, 0.0), 0
    for case in cases(suite):
        try:
            wrapper = case.learn()
        except wrapsmith.WrapsmithError:
            continue
        pages = [(_utf8(page), page.url) for page in case.pages]
        count += len(pages)
        for name, make in tools.items():
            extract = make(wrapper, case)
            spent[name] += min(
                _timed(extract, pages) for _ in range(1 if name in ("autoscraper", "scrapling") else ROUNDS)
            )
    return count, spent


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

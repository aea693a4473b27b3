import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
import requests
from scrapy.http import HtmlResponse

import wrapsmith

DOCS = Path(__file__).parents[2] / "docs/integrations.md"


def scrapy_response(url):
    got = httpx.get(url, follow_redirects=True)
    return HtmlResponse(str(got.url), headers=dict(got.headers), body=got.content)


@pytest.mark.parametrize("get", [requests.get, lambda url: httpx.get(url, follow_redirects=True), scrapy_response])
@pytest.mark.parametrize(
    ("charset", "meta"),
    [
        ("; charset=koi8-r", "<meta charset=utf-8>"),
        ("", "<meta charset=koi8-r>"),
        ("; charset=x", "<meta charset=koi8-r>"),
    ],
)
def test_a_response_brings_its_url_and_charset(site, crawl, tmp_path, get, charset, meta):
    body = f'{meta}<li><a href="dune">Дюна</a>'.encode("koi8-r")
    web = site({"/": (302, {"Location": "/new/"}, ""), "/new/": (200, {"Content-Type": f"text/html{charset}"}, body)})
    rows = wrapsmith.load(tmp_path / "list.toml").extract(get(web.url))
    assert rows == [{"title": "Дюна", "link": f"{web.url}/new/dune"}]


def test_extracting_imports_no_http_library(examples):
    script = f"""import sys, pathlib, wrapsmith
wrapsmith.load({str(examples / "digest/books.toml")!r}).extract(pathlib.Path({str(examples / "shop/page-1.html")!r}))
print({{"scrapy", "httpx", "requests", "parsel"}} & set(sys.modules))"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_the_spider_in_the_docs_runs(serve, examples, tmp_path):
    (spider,) = [code for code in re.findall(r"```python\n(.*?)```", DOCS.read_text("utf-8"), re.S) if "Spider" in code]
    url = serve(examples / "shop")
    (tmp_path / "spider.py").write_text(spider.replace("https://shop.example", url))
    shutil.copy(examples / "digest/books.toml", tmp_path)
    command = [sys.executable, "-m", "scrapy", "runspider", "spider.py", "-O", "rows.json", "-L", "WARNING"]
    subprocess.run([*command, "-s", "TELNETCONSOLE_ENABLED=0"], cwd=tmp_path, check=True)
    rows = json.loads((tmp_path / "rows.json").read_text("utf-8"))
    assert (len(rows), rows[0]["title"], rows[0]["link"]) == (18, "Dune", f"{url}/books/dune.html")

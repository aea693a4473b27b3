import gzip
import io
import json
import os
import random
import subprocess
import tarfile
import zipfile
import zlib
from email.message import EmailMessage
from itertools import accumulate

import pytest

import wrapsmith
from wrapsmith.sources import folders
from wrapsmith.sources.pages import open_page
from wrapsmith.sources.warc import read_warc


def tar_of(members, mode="w"):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode=mode) as archive:
        for name, content in members.items():
            header = tarfile.TarInfo(name)
            header.size = len(content)
            archive.addfile(header, io.BytesIO(content))
    return stream.getvalue()


def zip_of(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def response(body, headers="Content-Type: text/html", status="200 OK"):
    return f"HTTP/1.1 {status}\r\n{headers}\r\n\r\n".encode() + body


def record(url, body, headers="Content-Type: text/html", status="200 OK", kind="response", extra=""):
    return record_of(url, response(body, headers, status), kind, extra)


def record_of(url, block, kind="response", extra=""):
    head = f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: <{url}>\r\n{extra}"
    head += f"Content-Type: application/http; msgtype={kind}\r\nContent-Length: {len(block)}\r\n\r\n"
    return head.encode() + block + b"\r\n\r\n"


@pytest.mark.posix
def test_a_folder_is_read_in_sorted_order_and_other_files_are_counted(shop, extract):
    shop.write("site/b.HTML", shop.page("b"))
    shop.write("site/a/z.html.gz", gzip.compress(shop.page("z")))
    shop.write("site/c.zip", zip_of({"in.html": shop.page("c")}))
    shop.write("site/item.php?id=3", shop.page("wget"))
    shop.write("site/style.css", b"a > b {}")
    shop.write("site/b.png", b"\x89PNG\0\0")
    shop.write("site/.git/x.html", shop.page("hidden"))
    shop.write("site/saved.html", shop.page("saved"))
    shop.write("site/saved_files/frame.html", shop.page("frame"))
    (shop.folder / "site/a/up").symlink_to("..")
    result = extract("site")
    assert result.titles == ["z", "b", "c", "wget", "saved"]
    assert [row["_source"] for row in result.rows[:3]] == ["site/a/z.html.gz", "site/b.HTML", "site/c.zip!in.html"]
    assert (result.returncode, "3 other files passed over" in result.stderr) == (0, True)


@pytest.mark.parametrize("source", ["site", "site/**", "site/*", "a.zip", "a.tar"])
def test_the_folder_of_a_saved_page_is_left_out_in_any_language(shop, extract, source):
    members = {f"site/{name}/frame.html": shop.page("frame") for name in ("a_files", "b-Dateien", "c_fichiers")}
    members |= {f"site/{name}": shop.page(name[0]) for name in ("a.html", "b.htm", "c.html", "d_files/own.html")}
    for name, content in {**members, "a.zip": zip_of(members), "a.tar": tar_of(members)}.items():
        shop.write(name, content)
    assert extract(source).titles == ["a", "b", "c", "d"]


def test_the_folder_of_a_saved_page_is_read_if_it_is_named(shop, extract):
    shop.write("a.html", shop.page("a"))
    shop.write("a_files/frame.html", shop.page("frame"))
    assert extract("a_files").titles == extract("a_files/*.html").titles == ["frame"]


@pytest.mark.parametrize(
    ("title", "price", "encoding"),
    [
        ("Dune", "£9.99", "cp1252"),
        ("Żółta łódź płynie, a Łukasz śpiewa piosenkę", "9,99", "cp1250"),
        ("Война и мир, том первый", "9.99", "cp1251"),
        ("吾輩は猫である。名前はまだ無い。", "9.99", "shift_jis"),
    ],
    ids=["western", "polish", "russian", "japanese"],
)
def test_a_page_that_declares_no_encoding_is_read_as_in_a_browser(shop, extract, title, price, encoding):
    shop.wrapper.write_text('format = 1\n[fields.title]\nxpath = "//h2"\n[fields.price]\nxpath = "//b"\n')
    row = extract(shop.write("a.html", f"<html><h2>{title}</h2><p><b>{price}</b></html>".encode(encoding))).rows[0]
    assert (row["title"], row["price"]) == (title, price)


def test_a_large_folder_is_sorted_as_a_small_one(shop, extract, monkeypatch):
    monkeypatch.setattr(folders, "_NAMES_AT_ONCE", 4)
    titles = shop.fill(23)
    assert extract("pages").titles == titles


@pytest.mark.parametrize("place", ["shop.example/books", "www.shop.example", "books.html", "pages/1.html"])
def test_an_address_without_its_scheme_gets_a_hint(shop, extract, place):
    with pytest.raises(wrapsmith.WrapsmithError, match="no such file") as refusal:
        open_page(place)
    assert extract(place).stderr == f"Error: {refusal.value}\n"
    assert ("https://" in str(refusal.value)) == ("example" in place)


def test_a_glob_gives_each_page_once(shop, extract):
    shop.write("site/a/1.html", shop.page("1"))
    shop.write("site/[2].html", shop.page("2"))
    assert extract("site/**").titles == extract("site/**/*.html").titles == extract("s*").titles == ["2", "1"]
    assert extract("site/[2].html").titles == ["2"]


@pytest.mark.parametrize("name", ["a.zip", "a.tar", "a.tar.gz", "a.tar.bz2", "a.tar.xz"])
def test_archives(shop, extract, name):
    members = {
        "./x/1.html": shop.page("1"),
        "notes.txt": b"hello",
        "__MACOSX/._1.html": b"\0\5\x16\7",
        "../2.html.gz": gzip.compress(shop.page("2")),
    }
    shop.write(name, zip_of(members) if name == "a.zip" else tar_of(members, f"w:{name[6:]}"))
    result = extract(name)
    assert [(row["title"], row["_source"]) for row in result.rows] == [
        ("1", f"{name}!./x/1.html"),
        ("2", f"{name}!../2.html.gz"),
    ]
    assert (result.returncode, "2 other files" in result.stderr) == (0, True)
    assert sorted(path.name for path in shop.folder.iterdir()) == [name, "shop.toml"]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_warc_file_brings_addresses_and_charsets(shop, extract, pack):
    shop.wrapper.write_text('format = 1\n[fields.title]\nxpath = "//h2"\n[fields.link]\nxpath = "//a/@href"\n')
    packed = gzip.compress(b"<h2>packed</h2>")
    both = "Content-Type: text/html; charset=utf8mb4\r\nContent-Encoding: gzip\r\nTransfer-Encoding: chunked"
    records = [
        record("http://a.example/x/1", b"", kind="request"),
        record(
            "http://a.example/x/1",
            "<h2>Мир</h2><a href=y>".encode("koi8-r"),
            'content-type: TEXT/HTML; charset="KOI8-R"',
        ),
        record("http://a.example/2", b"%x\r\n%b\r\n0\r\n\r\n" % (len(packed), packed), both),
        record("http://a.example/3", b"<html><h2>decoded already</h2>", both),
        record("http://a.example/logo", b"\x89PNG", "Content-Type: image/png"),
        record("http://a.example/gone", b"<h2>Not found</h2>", status="404 Not Found"),
    ]
    name = "a.warc" if pack is bytes else "a.warc.gz"
    shop.write(name, b"".join(map(pack, records)))
    result = extract(name, "--base-url", "http://other.example/")
    assert result.titles == ["Мир", "packed", "decoded already"]
    assert (result.rows[0]["_source"], result.rows[0]["link"]) == ("http://a.example/x/1", "http://a.example/x/y")
    assert (result.returncode, "2 other files" in result.stderr) == (0, True)


URL, PAGE = "http://a.example/", b"<html><li class=book><h2>a</h2></li><li class=book><h2>b</h2></li></html>"
HTML = "Content-Type: text/html\r\n"
FIRST_SEGMENT = record(URL, PAGE[:40], extra="WARC-Segment-Number: 1\r\n")


def last_segment(number):
    extra = f"WARC-Segment-Number: {number}\r\nWARC-Segment-Total-Length: {len(response(PAGE))}\r\n"
    return record_of(URL, PAGE[40:], "continuation", extra)


STORED = {
    "after 100 Continue": record_of(URL, b"HTTP/1.1 100 Continue\r\n\r\n" + response(PAGE)),
    "after early hints": record_of(URL, response(response(PAGE), "Link: </a.css>", "103 Early Hints")),
    "bare line feeds": record_of(URL, response(PAGE).replace(b"\r", b"")),
    "chunks joined": record(URL, gzip.compress(PAGE), f"{HTML}Transfer-Encoding: chunked\r\nContent-Encoding: gzip"),
    "deflate": record(URL, zlib.compress(PAGE), f"{HTML}Content-Encoding: deflate"),
    "raw deflate": record(URL, zlib.compress(PAGE, wbits=-15), f"{HTML}Content-Encoding: deflate"),
    "segments": FIRST_SEGMENT + last_segment(2),
    "a range of all": record(URL, PAGE, f"{HTML}Content-Range: bytes 0-{len(PAGE) - 1}/{len(PAGE)}", "206 Partial"),
}
INCOMPLETE = {
    "206 Partial Content": record(URL, PAGE[:40], f"{HTML}Content-Range: bytes 0-39/{len(PAGE)}", "206 Partial"),
    f"40 of {len(PAGE)} bytes": record(URL, PAGE[:40], f"{HTML}Content-Length: {len(PAGE)}"),
    "last segment is not in this WARC file": FIRST_SEGMENT,
    "segments is missing": FIRST_SEGMENT + last_segment(3),
    "the page that it repeats is not in": record(URL, b"", kind="revisit", extra="WARC-Refers-To: <urn:gone>\r\n"),
    "holds no HTTP response": record_of(URL, b"nonsense"),
}


@pytest.mark.parametrize("how", STORED)
def test_a_response_is_read_however_the_crawler_stored_it(shop, extract, how):
    result = extract(shop.write("a.warc", STORED[how] + record(f"{URL}next", shop.page("next"))))
    assert (result.returncode, result.titles) == (0, ["a", "b", "next"])


@pytest.mark.parametrize("cause", INCOMPLETE)
def test_part_of_a_page_in_a_warc_file_is_a_named_failure(shop, extract, cause):
    result = extract(shop.write("a.warc", INCOMPLETE[cause] + record(f"{URL}next", shop.page("next"))))
    assert (result.returncode, result.titles, cause in result.stderr) == (1, ["next"], True), result.stderr


@pytest.mark.parametrize("name", ["a.warc", "a.warc.gz"])
@pytest.mark.parametrize("reference", ["WARC-Refers-To: <urn:1>", "WARC-Payload-Digest: sha1:ONE"])
def test_a_revisit_gives_the_rows_of_the_page_that_it_repeats(shop, extract, name, reference):
    content = record(URL, shop.page("old"), extra="WARC-Record-ID: <urn:1>\r\nWARC-Payload-Digest: sha1:ONE\r\n")
    content += record(URL, shop.page("new"), extra="WARC-Record-ID: <urn:2>\r\n")
    content += record(f"{URL}again", b"", kind="revisit", extra=f"{reference}\r\n")
    result = extract(shop.write(name, gzip.compress(content) if name.endswith("gz") else content))
    assert (result.returncode, result.titles, result.rows[2]["_source"]) == (0, ["old", "new", "old"], f"{URL}again")


def test_a_bad_warc_record_costs_only_itself(shop, extract):
    records = [
        record("http://a.example/1", b"\x1f\x8b no gzip", "Content-Type: text/html\r\nContent-Encoding: gzip"),
        record("http://a.example/2", shop.page("part"), extra="WARC-Truncated: length\r\n"),
        record("http://a.example/3", shop.page("whole")),
    ]
    result = extract(shop.write("a.warc", b"".join(records)))
    assert (result.returncode, result.titles) == (1, ["whole"])
    assert "a.example/1: its body cannot be decoded" in result.stderr
    assert "a.example/2: the crawler saved only part" in result.stderr


@pytest.mark.parametrize("name", ["a.tar", "a.tar.gz", "a.zip", "a.warc", "a.warc.gz", "a.html.gz"])
def test_a_file_that_is_cut_anywhere_is_reported_and_gives_only_whole_pages(shop, extract, name):
    pages = {f"{number}.html": shop.page(f"{number}a", f"{number}b") for number in range(3)}
    records = [record(f"http://a.example/{key}", page) for key, page in pages.items()]
    parts = list(map(gzip.compress, records)) if name == "a.warc.gz" else records
    whole = {
        "a.tar": tar_of(pages)[: 3 * 1024 + 1],
        "a.tar.gz": tar_of(pages, "w:gz"),
        "a.zip": zip_of(pages),
        "a.html.gz": gzip.compress(pages["0.html"]),
    }.get(name) or b"".join(parts)
    # A WARC file that ends between two records is simply a shorter one.
    ends = [len(b"".join(parts[:count])) for count in (1, 2, 3)] if "warc" in name else []
    cuts = [cut for cut in range(2, len(whole)) if not any(end - 24 <= cut <= end for end in ends)]
    shop.write("last.html", shop.page("last"))
    for cut in [*random.Random(name).sample(cuts, 25), cuts[-1]]:
        shop.write(name, whole[:cut])
        result = extract(name, "last.html")
        assert (result.returncode, name in result.stderr) == (1, True), (cut, result.stderr)
        assert result.titles[:-1] == ["0a", "0b", "1a", "1b", "2a", "2b"][: len(result.titles) // 2 * 2]
        assert result.titles[-1] == "last"


@pytest.mark.parametrize("packing", ["plain", "by record", "whole"])
def test_no_cut_inside_a_warc_record_goes_unseen(shop, packing):
    parts = [record(f"http://a.example/{number}", b"<html><h2>%d</h2></html>" % number) for number in range(2)]
    if packing != "plain":
        parts = [gzip.compress(part) for part in ([b"".join(parts)] if packing == "whole" else parts)]
    whole, unseen = b"".join(parts), []
    for cut in range(1, len(whole) + 1):
        documents = read_warc(str(shop.write("a.warc", whole[:cut])), 1000, "html")
        unseen += [] if any(document and document.error for document in documents) else [cut]
    blank_lines = range(4, -1, -1) if packing == "plain" else [0]  # they follow a record, and hold nothing
    assert unseen == [end - lacking for end in accumulate(map(len, parts)) for lacking in blank_lines]


@pytest.mark.posix
def test_mhtml_as_chromium_saves_it(shop, extract, serve, chromium):
    shop.write("site/index.html", shop.page("Café =3D"))
    address = serve(shop.folder / "site")
    tab = chromium.new_page()
    tab.goto(address)
    saved = tab.context.new_cdp_session(tab).send("Page.captureSnapshot")["data"].encode()
    tab.close()
    assert extract(shop.write("a.mhtml", saved)).titles == ["Café =3D"]
    assert open_page("a.mhtml").url == f"{address}/"
    assert "the MHTML file is cut off" in extract(shop.write("b.mhtml", saved[:-200])).stderr


def test_mhtml_in_base64_with_its_own_charset(shop, extract):
    message = EmailMessage()
    message.set_content("<li class=book><h2>Мир</h2>", subtype="html", charset="koi8-r", cte="base64")
    message.add_related(b"GIF89a", "image", "gif")
    assert extract(shop.write("a.mht", bytes(message))).titles == ["Мир"]


@pytest.mark.posix
def test_standard_input_and_pipes(shop, run, environment):
    result = run("extract", "shop.toml", "-", input=shop.page("piped").decode())
    assert [json.loads(result.stdout)[name] for name in ("title", "_source")] == ["piped", "-"]
    assert "no page in standard input" in run("extract", "shop.toml", "-").stderr
    shop.write("a.html", shop.page("substituted"))
    command = ["bash", "-c", "wrapsmith extract shop.toml <(cat a.html)"]
    assert b"substituted" in subprocess.run(command, env=environment, capture_output=True).stdout


def test_urls_among_files(shop, extract, serve):
    shop.write("site/1.html", shop.page("web"))
    address = serve(shop.folder / "site")
    result = extract(f"{address}/1.html", f"{address}/gone.html", "site/1.html")
    assert [row["_source"] for row in result.rows] == [f"{address}/1.html", "site/1.html"]
    assert result.returncode == 1
    assert "gone.html" in result.stderr and "404" in result.stderr


@pytest.mark.posix
def test_a_wrapper_that_needs_a_browser_gets_one(shop, extract, serve):
    shop.write("site/index.html", b"<body><script>document.write('<li class=book><h2>' + 'late</h2>')</script>")
    address = serve(shop.folder / "site")
    assert extract(address).titles == []
    shop.wrapper.write_text("render = true\n" + shop.wrapper.read_text())
    assert extract(address).titles == ["late"]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("gone.html", "Cannot read gone.html: there is no such file or folder."),
        ("*.htm", "No file matches *.htm."),
        ("styles", "There is no page in styles."),
        ("styles/a.css", "Cannot read styles/a.css: it is not HTML, JSON or XML."),
        ("styles.zip", "There is no page in styles.zip."),
    ],
)
def test_a_source_without_a_page_is_refused_before_any_work(shop, extract, source, message):
    shop.write("styles/a.css", b"a {}")
    shop.write("styles.zip", zip_of({"a.css": b"a {}"}))
    result = extract(shop.write("good.html", shop.page("good")), source, "-o", "out.csv")
    assert (result.returncode, message in result.stderr) == (2, True)
    assert not list(shop.folder.glob("*out.csv*"))


@pytest.mark.posix
def test_each_unreadable_page_is_named_with_its_cause(shop, extract):
    shop.write("site/deep.html", b"<div>" * 600)
    shop.write("site/empty.html", b"")
    shop.write("site/good.html", shop.page("good"))
    shop.write("site/huge.html", b"<p>" + b" " * 2**20)
    shop.write("site/huge.zip", zip_of({"a.html": b"<p>" + b" " * 2**20}))
    shop.write("site/image.html", b"\x89PNG\0\0\0")
    (shop.folder / "site/link.html").symlink_to("nowhere")
    result = extract("site", "--max-page-size", 1)
    assert (result.returncode, result.titles) == (1, ["good"])
    causes = ["nests", "is empty", "1 MB", "1 MB", "not HTML, JSON or XML", "No such file"]
    names = ["deep.html", "empty.html", "huge.html", "huge.zip!a.html", "image.html", "link.html"]
    for line, name, cause in zip(result.stderr.splitlines()[:-1], names, causes, strict=True):
        assert name in line and cause in line


@pytest.mark.posix
def test_three_gigabytes_of_gzip_are_refused_in_little_memory(shop, environment):
    shop.write("site/a.html.gz", gzip.compress(b" " * 2**24) * 192)
    shop.write("site/b.html", shop.page("good"))
    command = ["bash", "-c", "ulimit -v 2000000; wrapsmith extract shop.toml site"]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (result.returncode, json.loads(result.stdout)["title"]) == (1, "good")
    assert "a.html.gz: it is larger than the limit" in result.stderr


@pytest.mark.posix
def test_a_file_name_that_is_not_utf_8(shop, extract):
    shop.write(os.fsdecode(b"site/caf\xe9.html"), shop.page("a"))
    assert extract("site").rows[0]["_source"] == r"site/caf\xe9.html"


def test_extract_many_streams_rows_and_warns_of_bad_pages(shop):
    titles = shop.fill(3)
    wrapper = wrapsmith.load(shop.wrapper)
    assert [row["title"] for row in wrapsmith.extract_many(wrapper, shop.folder / "pages", jobs=2)] == titles
    shop.write("pages/0001.html", b"")
    rows = wrapsmith.extract_many(wrapper, ["pages"])
    assert next(rows)["title"] == "0a"
    with pytest.warns(wrapsmith.SuspectWarning, match="0001.html: it is empty"):
        assert [row["title"] for row in rows] == ["0b", "2a", "2b"]
    with pytest.raises(wrapsmith.WrapsmithError, match="no such file"):
        wrapsmith.extract_many(wrapper, "gone")
    with pytest.raises(wrapsmith.WrapsmithError, match=r"wrapper\.extract"):
        wrapsmith.extract_many(wrapper, [wrapsmith.Page("<p>")])

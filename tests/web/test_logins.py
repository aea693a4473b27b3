import json
import ssl
import stat
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx
import pytest
import trustme
import truststore

import wrapsmith
from wrapsmith.errors import Notice
from wrapsmith.sources.chromium import installed_browser
from wrapsmith.sources.cookie_files import read_jar
from wrapsmith.sources.options import FetchOptions
from wrapsmith.sources.pages import open_page
from wrapsmith.studio.pages.loader import PageLoader

COOKIES = f"""#HttpOnly_.shop.example\tTRUE\t/\tFALSE\t0\tall\t1
shop.example\tFALSE\t/\tFALSE\t{int(time.time()) + 9999}\thost\t2
shop.example\tFALSE\t/admin\tTRUE\t0\tsafe\tMünchen
# a comment

shop.example\tFALSE\t/\tFALSE\t5\told\t4
localhost\tFALSE\t/\tFALSE\t\tempty\t
"""


def as_state(text):
    lines = [line.removeprefix("#HttpOnly_").split("\t") for line in text.splitlines() if "\t" in line]
    cookies = [
        {"domain": domain, "path": path, "secure": secure == "TRUE", "expires": int(expiry or 0) or -1}
        | {"name": name, "value": value}
        for domain, _, path, secure, expiry, name, value in lines
    ]
    return json.dumps({"cookies": cookies, "origins": []})


@pytest.mark.parametrize(
    "content",
    [
        COOKIES.encode(),
        COOKIES.replace("\n", "\r\n").encode("utf-16"),
        COOKIES.replace("\t\t", "\t0\t").replace("\t", "   ").encode("utf-8-sig"),
        as_state(COOKIES).encode(),
    ],
    ids=["tabs", "windows", "spaces", "playwright"],
)
def test_cookies_go_only_where_their_file_says(tmp_path, content):
    (tmp_path / "cookies").write_bytes(content)
    jar = read_jar(str(tmp_path / "cookies"), ["shop.example"])
    expected = {
        "http://shop.example/admin": {"all=1", "host=2"},
        "https://shop.example/admin/a": {"all=1", "host=2", "safe=München"},
        "https://www.shop.example/admin": {"all=1"},
        "https://myshop.example/": {""},
        "http://localhost:8000/": {"empty="},
    }
    assert {url: set((jar.header_for(httpx.URL(url)) or "").split("; ")) for url in expected} == expected


@pytest.mark.parametrize("content", ["session=secret", '{"cookies": [{"value": "secret"}]}', "{secret", "\0secret"])
def test_a_bad_file_of_cookies_is_refused_without_repeating_it(tmp_path, content):
    (tmp_path / "cookies").write_text(content)
    with pytest.raises(wrapsmith.WrapsmithError, match="is not a") as error:
        read_jar(str(tmp_path / "cookies"), [])
    assert "secret" not in str(error.value).replace(str(tmp_path), "")


def test_a_cookie_that_cannot_be_sent_is_not_quoted(crawl_here, shop, tmp_path):
    (tmp_path / "jar").write_text('[{"name": "a", "value": "hush ", "domain": "127.0.0.1"}]')
    result = crawl_here(f"{shop.url}/1", "--cookies", "jar")
    assert "cannot be sent" in result.stderr and "hush" not in result.stderr


def test_a_login_that_has_run_out_is_named(tmp_path):
    (tmp_path / "cookies").write_text("shop.example\tFALSE\t/\tFALSE\t5\told\t4")
    with pytest.warns(Notice, match="for shop.example have expired"):
        read_jar(str(tmp_path / "cookies"), ["shop.example:8000"])


def test_every_command_gets_behind_a_login_and_keeps_its_secrets(cli, site, listing, tmp_path, monkeypatch):
    def guarded(handler):
        sent = handler.headers["Cookie"], handler.headers["X-Key"], handler.headers["User-Agent"]
        return listing("Dune", "Emma", "Ulysses") if sent == ("a=hush1; b=hush2", "hush3", "Mozilla") else (403, {}, "")

    url = site({"/": guarded}).url
    monkeypatch.chdir(tmp_path)
    (tmp_path / "jar").write_text("127.0.0.1\tFALSE\t/\tFALSE\t0\tb\thush2")
    (tmp_path / "digest.toml").write_text(f'[[sources]]\ntitle = "Books"\nurl = "{url}"\nwrapper = "w.toml"')
    flags = [
        "--cookie",
        "a=hush1",
        "--cookies",
        "jar",
        "-H",
        "X-Key: hush3",
        "-H",
        "User-Agent: Mozilla",
        "--timeout",
        60,
    ]
    for command in (
        ["learn", url, "-o", "w.toml", "--list", "-f", "title=Dune", "-f", "title=Emma"],
        ["extract", "w.toml", url, "-o", "rows.csv"],
        ["check", "w.toml", url],
        ["repair", "w.toml", url, "-o", "mended.toml"],
        ["digest", "digest.toml", "-o", "digest.html"],
        ["crawl", "w.toml", url, "--delay", 0, "-o", "crawled.csv", "--warc", "pages.warc"],
    ):
        result = cli(*command, *flags)
        assert result.returncode == 0 and "hush" not in result.stdout + result.stderr, result.stderr
    assert [path.name for path in tmp_path.iterdir() if "hush" in path.read_text()] == ["jar"]
    assert all("Ulysses" in (tmp_path / name).read_text() for name in ("rows.csv", "digest.html", "crawled.csv"))


def test_the_studio_sends_headers_only_to_the_site_that_it_began_with(site):
    first, second = site({"/": "<p>", "/2": "<p>"}), site({"/": "<p>"})
    opener = PageLoader(options=FetchOptions(header=("X-Key: k",)))
    for url in (first.url, second.url, f"{first.url}/2"):
        opener.fetched(url)
    assert [headers["X-Key"] for _, headers in first.log + second.log] == ["k", "k", None]


@pytest.mark.parametrize("value", ["München à".encode(), "München".encode("latin-1")])
def test_a_cookie_goes_back_byte_for_byte(crawl_here, shop, value):
    shop.pages["/1"] = (200, {"Set-Cookie": f"city={value.decode('latin-1')}"}, shop.pages["/1"])
    assert crawl_here(f"{shop.url}/1").titles == "abcde"
    assert dict(shop.log)["/2"]["Cookie"].encode("latin-1") == b"city=" + value


def test_a_start_url_may_move_to_www_but_its_secrets_do_not(crawl_here, site, listing, monkeypatch):
    web = site(
        {
            "http://shop.example/": (301, {"Location": "http://www.shop.example/"}, ""),
            "http://www.shop.example/": listing("a", next="/2"),
            "http://www.shop.example/2": listing("b"),
        }
    )
    for name in ("HTTP_PROXY", "http_proxy"):  # so that the names lead to this server
        monkeypatch.setenv(name, web.url)
    result = crawl_here("http://shop.example/", "-H", "X-Key: k")
    assert (result.returncode, result.titles) == (0, "ab") and "redirects to www.shop.example" in result.stderr
    assert {headers["Host"] for _, headers in web.log if headers["X-Key"]} == {"shop.example"}


@pytest.mark.skipif(not hasattr(truststore, "_openssl"), reason="the system's store is a file only on Linux")
def test_an_authority_in_the_system_s_store_is_trusted(tmp_path, monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: 6\r\n\r\n<p>Yes")

    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "store.pem")
    for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
        monkeypatch.delenv(name, raising=False)
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        url = f"https://127.0.0.1:{server.server_port}/"
        try:
            with pytest.raises(wrapsmith.WrapsmithError, match="not trusted"):
                open_page(url)
            monkeypatch.setattr(ssl, "get_default_verify_paths", lambda: ssl.DefaultVerifyPaths(*[None] * 6))
            monkeypatch.setattr(truststore._openssl, "_CA_FILE_CANDIDATES", [str(tmp_path / "store.pem")])
            assert open_page(url).document.text == "Yes"
        finally:
            server.shutdown()


@pytest.mark.skipif("headless" not in (installed_browser() or ""), reason="no other browser opens without a screen")
def test_login_saves_a_file_that_only_its_owner_reads(run, crawl_here, site, listing, tmp_path):
    web = site(
        {
            "/login": (200, {"Set-Cookie": "session=s; HttpOnly"}, "<script>localStorage.token = 't'</script>"),
            "/": lambda handler: listing("a") if handler.headers["Cookie"] == "session=s" else (403, {}, ""),
        }
    )
    (jar := tmp_path / "jar.json").touch(0o644)
    result = run("login", f"{web.url}/login", "-o", jar, input="\n", env={"WRAPSMITH_BROWSER": installed_browser()})
    assert result.returncode == 0 and stat.S_IMODE(jar.stat().st_mode) == 0o600
    assert json.loads(jar.read_text())["origins"][0]["localStorage"] == [{"name": "token", "value": "t"}]
    assert crawl_here(web.url, "--cookies", jar).titles == "a"

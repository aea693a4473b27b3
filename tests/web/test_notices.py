import asyncio
import email
import email.policy
import json
import sys
import threading
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from types import SimpleNamespace

import pytest
from aiosmtpd.smtp import SMTP

pytestmark = pytest.mark.filterwarnings("ignore:'imghdr' is deprecated")  # Apprise imports it
DEFAULTS = 'output = "out.csv"\nkey = "link"\ndelay = 0\nwrapper = "list.toml"\n'


@pytest.fixture
def webhook(serve):
    hook = SimpleNamespace(posts=[], status=200)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            hook.posts.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(hook.status)
            self.end_headers()

        def log_message(self, *arguments):
            pass

    hook.address = serve(Handler).replace("http://", "json://ann:password@")
    return hook


@pytest.fixture
def mailbox():
    box, loop = SimpleNamespace(messages=[]), asyncio.new_event_loop()

    class Handler:
        async def handle_DATA(self, server, session, envelope):
            box.messages.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
            return "250 OK"

    server = loop.run_until_complete(loop.create_server(lambda: SMTP(Handler(), hostname="test"), "127.0.0.1", 0))
    port = server.sockets[0].getsockname()[1]
    box.address = f"mailto://127.0.0.1:{port}?from=job@example.com&to=ann@example.com"
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    yield box
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    server.close()
    loop.close()


def test_a_notice_is_sent_only_when_something_changed_or_broke(job, site, listing, webhook, mailbox):
    web = site({"/": listing("a", "b")})
    job.write(f'{DEFAULTS}notify = ["{webhook.address}", "{mailbox.address}"]\n', **job.urls(web, one="/"))
    assert (job.run().returncode, job.run().returncode) == (0, 0)
    web.pages["/"] = '<li><a href="/a">&lt;b&gt;@everyone</a>'
    job.run()
    web.pages.clear()
    job.run()
    titles = ["job.toml: 2 added", "job.toml: 1 changed, 1 removed", "job.toml: 1 site needs a look"]
    assert [post["title"] for post in webhook.posts] == [mail["Subject"] for mail in mailbox.messages] == titles
    assert "title a → <b>@\u200beveryone" in webhook.posts[1]["message"] and "404" in webhook.posts[2]["message"]
    assert mailbox.messages[1].get_content_type() == "text/plain"


def test_a_failed_notice_loses_no_data_and_shows_no_password(job, cli, site, listing, webhook):
    webhook.status = 500
    addresses = f'notify = ["{webhook.address}", "nonsense://password", "${{NO_SUCH_VARIABLE}}"]\n'
    job.write(DEFAULTS + addresses, **job.urls(site({"/": listing("a")}), one="/"))
    result = job.run()
    assert (result.returncode, len(json.loads(result.stdout)["failed_notices"])) == (1, 3)
    assert "500" in result.stderr and "password" not in result.stderr + result.stdout
    assert json.loads(cli("changes", "out.csv").stdout)["title"] == "a"


def test_the_missing_extra_is_named_before_any_work(job, cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "apprise", None)
    job.write(DEFAULTS + 'notify = "json://127.0.0.1"\n', one="")
    assert '".[notify]"' in cli("run", "job.toml").stderr and not Path("out.csv").exists()

"""Serve a workspace on this computer's loopback address."""

import os
import secrets
import socket
from collections.abc import Iterator
from contextlib import closing, contextmanager
from threading import Thread

import uvicorn

from wrapsmith.errors import WrapsmithError
from wrapsmith.learner import collecting_rarely
from wrapsmith.studio.site_runs import DELAY
from wrapsmith.studio.web.guard import Guard
from wrapsmith.studio.web.routes import Routes
from wrapsmith.studio.workspace import Workspace


class Server:
    """It listens from the moment it is made, so `address` can be opened before `run` is called."""

    def __init__(self, workspace: Workspace, port: int = 0, *, delay: float = DELAY) -> None:
        try:
            self._socket = socket.create_server(("127.0.0.1", port))
        except OSError as error:
            cause = os.strerror(error.errno or 0)
            raise WrapsmithError(
                f"Cannot listen on port {port}: {cause}. Leave out --port to take a free one."
            ) from error
        # Connections inherit this. Without it, each small answer waits 40 ms for the one before to be acknowledged.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port = self._socket.getsockname()[1]
        token, page_key = secrets.token_hex(16), secrets.token_hex(16)
        self.address = f"http://127.0.0.1:{port}/{token}/"
        self._routes = Routes(workspace, token, page_key, delay)
        app = Guard(self._routes.app, port, [token, page_key])
        config = uvicorn.Config(app, log_config=None, lifespan="off", ws="none", timeout_graceful_shutdown=2)
        self._server = uvicorn.Server(config)

    def run(self) -> None:
        """Serve until interrupted."""
        with collecting_rarely(), self._socket, closing(self._routes):
            self._server.run([self._socket])

    @contextmanager
    def in_background(self) -> Iterator["Server"]:
        thread = Thread(target=self.run)
        thread.start()
        try:
            yield self
        finally:
            self._server.should_exit = True
            thread.join()

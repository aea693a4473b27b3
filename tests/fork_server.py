"""Run `wrapsmith` as a fork of a process that has imported it already. Importing is most of a small command's time.

`fork_server.py SOCKET` serves. `fork_server.py SOCKET wrapsmith ARGUMENT...` has it run one command, with the caller's
folder, environment and standard streams. Signals and resource limits do not reach that command.
"""

import marshal
import os
import socket
import sys


def call(address, argv):
    with socket.socket(socket.AF_UNIX) as server:
        server.connect(address)
        socket.send_fds(server, [b"\0"], [0, 1, 2])
        server.sendall(marshal.dumps((argv, os.getcwd(), dict(os.environ))))  # noqa: PTH109 (pathlib is slow to import)
        return server.recv(1)[0]


def run_command(client, *_):
    from wrapsmith.cli import main

    for number, descriptor in enumerate(socket.recv_fds(client, 1, 3)[1]):
        os.dup2(descriptor, number)
        os.close(descriptor)
    sys.argv, folder, variables = marshal.load(client.makefile("rb"))
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(variables)
    sys.stdout.reconfigure(line_buffering="PYTHONUNBUFFERED" in variables)
    try:
        main()
    except SystemExit as stop:
        code = stop.code or 0
    except BaseException:
        sys.excepthook(*sys.exc_info())
        code = 1
    sys.stdout.flush()
    client.send(bytes([code]))


def serve(address):
    import gc
    import socketserver
    from importlib import import_module

    import wrapsmith
    from wrapsmith.cli import COMMANDS

    class Server(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
        parent = os.getppid()

        def service_actions(self):
            super().service_actions()
            if os.getppid() != self.parent:  # pytest was killed
                sys.exit()

    libraries = ["anyio._backends._asyncio", "filelock", "httpcore", "playwright.async_api", "rich.cells"]
    ours = ["run.dataset", "sinks.sqlite", "sources.session", *(f"cli.{command}" for command in COMMANDS)]
    for name in libraries + [f"wrapsmith.{name}" for name in ours]:
        import_module(name)
    wrapsmith.learn("<li><b>Dune</b><li><b>Emma</b>", [{"title": "Dune"}]).to_toml()  # reads the weights
    gc.freeze()
    with Server(address, run_command) as server:
        print("ready", flush=True)
        server.serve_forever()


if __name__ == "__main__":
    sys.exit(call(sys.argv[1], sys.argv[2:]) if sys.argv[2:] else serve(sys.argv[1]))

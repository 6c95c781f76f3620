"""Listen on loopback, and serve the pages behind the guard."""

import logging
import os
import socket

from waitress.server import BaseWSGIServer, MultiSocketServer, create_server

from newsdigest.errors import NewsdigestError
from newsdigest.web.guard import HOST, Guard
from newsdigest.workspace import Workspace

THREADS = 8  # a question or a round of checks holds one for seconds
LARGEST_FORM = 1_000_000


def listen(port: int) -> tuple[socket.socket, Guard]:
    """Port 0 means any free one."""
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise NewsdigestError(
            f"Could not listen on port {port}: {cause}. Leave out --port to use a free one."
        ) from error
    return listener, Guard(listener.getsockname()[1])


def start_server(space: Workspace, listener: socket.socket, guard: Guard) -> BaseWSGIServer | MultiSocketServer:
    """Its `run` serves until Ctrl-C."""
    from newsdigest.web.app import create_app

    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns whenever a request has to wait
    app = create_app(space, guard)
    return create_server(app, sockets=[listener], threads=THREADS, max_request_body_size=LARGEST_FORM)

"""Listen on loopback, and serve the pages there."""

import logging
import os
import socket
from wsgiref.types import WSGIApplication

from waitress.server import BaseWSGIServer, MultiSocketServer, create_server

from newsdigest.errors import NewsdigestError
from newsdigest.web.guard import HOST, Guard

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


def start_server(app: WSGIApplication, listener: socket.socket) -> BaseWSGIServer | MultiSocketServer:
    """Its `run` serves until Ctrl-C."""
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns whenever a request has to wait
    return create_server(app, sockets=[listener], threads=THREADS, max_request_body_size=LARGEST_FORM)

"""Opens the port and runs the server."""

import ipaddress
import socket
import sys
from collections.abc import Mapping

import uvicorn

from bluffsolve.games.errors import ParameterError
from bluffsolve.server.app import make_app
from bluffsolve.server.menu import Offer

_LOCAL = ("localhost", "127.0.0.1", "[::1]")


def serve(offers: Mapping[str, Offer], host: str, port: int, seed: int | None) -> None:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise ParameterError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another --port "
            "or --host."
        ) from None
    with listener:
        address, port = listener.getsockname()[:2]
        local = ipaddress.ip_address(address).is_loopback
        name = f"[{host}]" if ":" in host else host
        if ipaddress.ip_address(address).is_unspecified:
            name = socket.gethostname()
        # Another site could point a name of its own at a local server, so such names are refused.
        app = make_app(offers, seed, [*_LOCAL, name] if local else ["*"])
        reach = (
            "Only this computer can reach it; --host 0.0.0.0 lets others in."
            if local
            else "Anyone who can reach this port can open a table."
        )
        print(f"http://{name}:{port}/", flush=True)
        print(f"Open that address in a browser. {reach} Ctrl-C stops.", file=sys.stderr, flush=True)
        uvicorn.Server(uvicorn.Config(app, log_config=None, log_level="warning")).run([listener])

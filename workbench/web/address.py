"""Where the workbench listens. A folder keeps its port and its token, so that links to its views outlive a restart."""

import contextlib
import hashlib
import ipaddress
import secrets
import socket
from pathlib import Path

from ...dsl.errors import input_error
from ...dsl.io.cache import Shelf


def listener_for(folder: Path, address: str) -> tuple[socket.socket, str]:
    """A listening socket, and the token. Raises InputError unless the address is a port on loopback."""
    host, _, port = address.rpartition(":")
    try:
        ip = ipaddress.ip_address("127.0.0.1" if host == "localhost" else host.strip("[]"))
    except ValueError:
        ip = None
    if not (ip and ip.is_loopback and port.isdecimal() and int(port) < 1 << 16):
        message = "the workbench can write files, so it listens only on loopback"
        raise input_error("listen", message, fix="give an address such as 127.0.0.1:8080")
    shelf, key = Shelf("workbenches"), hashlib.sha256(bytes(folder.resolve())).hexdigest()
    last_port, token = shelf.get(key) or (0, secrets.token_urlsafe(24))
    family, listener = socket.AF_INET6 if ip.version == 6 else socket.AF_INET, None
    with contextlib.suppress(OSError):  # another workbench on the folder has that port
        listener = None if int(port) else socket.create_server((str(ip), last_port), family=family)
    listener = listener or socket.create_server((str(ip), int(port)), family=family)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    shelf.put(key, (last_port or listener.getsockname()[1], token))
    return listener, token

"""Makes sure that a port is this server's alone."""

import socket
import sys
from contextlib import ExitStack

from ...dsl.errors import input_error
from ..config import Address


def claim(address: Address, until: ExitStack) -> Address:
    """Check that nothing listens there, and fill in port 0.

    Workers share their port through SO_REUSEPORT, which would let a second server's workers join them,
    and they bind it only once they are warm. So the claim is a lock that is taken at once.
    """
    try:
        probe = until.enter_context(socket.socket(address.family))
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        probe.bind(address)
        address = address._replace(port=probe.getsockname()[1])
        if sys.platform == "linux":
            # A name in the abstract namespace needs no file, and goes with the process.
            until.enter_context(socket.socket(socket.AF_UNIX)).bind(f"\0taxorule/{address}")
        else:
            probe.close()  # elsewhere it would keep the workers out too
    except OSError as error:
        message = f"cannot listen on {address}: {error.strerror}"
        raise input_error("port", message, fix="stop what listens there, or choose another port") from None
    return address

"""What the supervisor and its workers say to each other."""

from enum import Enum, auto
from typing import NamedTuple

from ..core.security import Secrets


class Order(Enum):
    PREPARE = auto()  # load and warm the bundle that comes with this, and keep it aside
    DRAIN = auto()


class State(NamedTuple):
    """Tells a worker to take on these values, together with the prepared bundle if there is one."""

    secrets: Secrets
    reload_error: str


class Report(Enum):
    READY = auto()
    PREPARED = auto()
    SWITCHED = auto()

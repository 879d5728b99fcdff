"""The methods of the service, and the ways in which a call can end, whatever carries it."""

from enum import IntEnum
from queue import SimpleQueue

from taxorule.v1 import tagger_pb2 as api

SERVICE = api.DESCRIPTOR.services_by_name["TaggerService"].full_name


class Method(IntEnum):
    Tag = 0
    TagBatch = 1
    TagStream = 2
    GetRuleSet = 3


class Code(IntEnum):
    """The status codes that the service gives. gRPC and Connect both know them by these names."""

    OK = 0
    CANCELLED = 1
    INVALID_ARGUMENT = 2
    DEADLINE_EXCEEDED = 3
    RESOURCE_EXHAUSTED = 4
    FAILED_PRECONDITION = 5
    INTERNAL = 6
    UNAUTHENTICATED = 7


class Refusal(Exception):
    """Ends a call with a status."""

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(message)
        self.code, self.message = code, message


class Busy(Refusal):
    """A refusal that is worth another try in a moment."""


def free_places(count: int) -> SimpleQueue[None]:
    """A semaphore, without the cost of one written in Python."""
    places = SimpleQueue[None]()
    for _ in range(count):
        places.put(None)
    return places

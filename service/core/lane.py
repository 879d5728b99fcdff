"""Where calls wait for the sentence-embedding model, so that those without a doubtful document wait for nothing."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

from ...dsl.engine.meaning import Likeness
from ...dsl.tagging.reading import Postponed, Question, Reader
from .calls import Busy, Code, Refusal

R = TypeVar("R")

_POLL_SECONDS = 0.05
_MODEL = ThreadPoolExecutor(1, "model")  # of all revisions. It takes the calls' batches in the order they come.


class Lane:
    """Only half of a worker's calls may wait here, which leaves room for the others."""

    def __init__(self, calls: int) -> None:
        self._most = (calls + 1) // 2
        self._places = threading.Semaphore(self._most)

    def answer(self, reader: Reader, question: Question, is_wanted: Callable[[], bool], is_stream: bool) -> Likeness:
        """Raises Refusal. Streams have a limit of their own, and so need no place here."""

        def in_turn(work: Callable[[], R]) -> R:
            batch = _MODEL.submit(work)
            while is_wanted():
                if wait([batch], _POLL_SECONDS).done:
                    return batch.result()
            batch.cancel()
            raise Refusal(Code.CANCELLED, "the call has ended")

        if is_stream:
            return reader.answer(question, in_turn)
        if not self._places.acquire(blocking=False):
            raise Busy(Code.RESOURCE_EXHAUSTED, f"{self._most} calls are waiting for this worker's model")
        try:
            return reader.answer(question, in_turn)
        finally:
            self._places.release()


def postpone(question: Question) -> Likeness:
    raise Postponed(question)

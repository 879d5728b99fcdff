"""Lets the short `Tag` calls that arrive together share one pass of the engine, in the event loop's own thread."""

import asyncio
from collections import defaultdict

import orjson

from ..core.calls import Method
from ..core.json_replies import JsonReplies
from ..core.service import Service


class SharedPasses:
    """No call waits for company: a pass starts as soon as the loop has read what had arrived."""

    def __init__(self, service: Service, json: JsonReplies) -> None:
        self._service, self._json = service, json
        self._waiting = defaultdict[bytes, list[tuple[bytes, asyncio.Future[bytes | None]]]](list)

    def reply(self, document: bytes, options: bytes) -> asyncio.Future[bytes | None]:
        """The reply in JSON; or None if the call must be answered by itself."""
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_soon(self._answer_all)
        self._waiting[options].append((document, reply := loop.create_future()))
        return reply

    def _answer_all(self) -> None:
        while self._waiting:
            options, calls = self._waiting.popitem()
            replies = [None] * len(calls)
            try:
                replies = self._replies([document for document, _ in calls], options) or replies
            finally:
                for (_, future), reply in zip(calls, replies, strict=True):
                    if not future.done():
                        future.set_result(reply)

    def _replies(self, documents: list[bytes], options: bytes) -> list[bytes] | None:
        if (reply := self._service.reply_at_once(documents, options)) is None:
            return None
        batch = orjson.loads(b"".join(self._json.parts(reply, Method.TagBatch)))
        return [orjson.dumps({"result": each, "revision": batch["revision"]}) for each in batch["results"]]

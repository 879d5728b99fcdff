"""uvicorn's HTTP on httptools, with the bounds that it lacks, and with offers to change the protocol passed over."""

from typing import Any

from httptools import HttpParserUpgrade, HttpRequestParser
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

_LONGEST_HEAD, _MOST_PIPELINED = 1 << 16, 32


class _Parser(HttpRequestParser):
    """httptools stops before the body of a request that offers HTTP/2, as Java's client does. So it is read again."""

    def __init__(self, protocol: HttpToolsProtocol) -> None:
        super().__init__(protocol)  # pyright: ignore[reportArgumentType]
        self._protocol = protocol

    def feed_data(self, data: Any) -> None:
        while data:
            data = self._feed(data)

    def _feed(self, data: bytes) -> bytes | None:
        try:
            return super().feed_data(data)
        except HttpParserUpgrade as stop:
            kept = [b"%b: %b" % each for each in self._protocol.headers if each[0] != b"upgrade"]
            if self.get_method() == b"CONNECT":
                return self._protocol.send_400_response("Send a POST or a GET.")
            start = b"%b %b HTTP/1.1" % (self.get_method(), self._protocol.url)
            return b"\r\n".join([start, *kept, b"", data[stop.args[0] :]])


class Protocol(HttpToolsProtocol):
    """After too many pipelined requests it answers those that it has, and closes the connection."""

    _head = 0  # bytes since the last head or part of a body
    _is_full = _is_skipped = False

    def __init__(self, *given: Any, **more: Any) -> None:
        super().__init__(*given, **more)
        self.parser = _Parser(self)
        self.parser.set_dangerous_leniencies(lenient_data_after_close=True)  # as uvicorn's own has

    def data_received(self, data: bytes) -> None:
        self._head += len(data)
        super().data_received(data)
        if self._head > _LONGEST_HEAD:
            self.send_400_response("The request's head is too long.")

    def on_headers_complete(self) -> None:
        if len(self.pipeline) >= _MOST_PIPELINED:
            self._is_full, self.cycle.keep_alive = True, False
        self._head, self._is_skipped = 0, self._is_full or self.parser.should_upgrade()
        if not self._is_skipped:
            super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._head = 0
        if not self._is_skipped:
            super().on_body(body)

    def on_message_complete(self) -> None:
        if not self._is_skipped:
            super().on_message_complete()

"""One JSON object a line, on standard error. No caller passes a document's text or id."""

import logging
import os
import sys
import traceback
from datetime import UTC, datetime
from typing import Any

import orjson

_logger = logging.getLogger("taxorule")


def log(event: str, level: int = logging.INFO, **fields: Any) -> None:
    _logger.log(level, event, extra={"fields": fields})


def log_failure(event: str, error: BaseException) -> None:
    _logger.error(event, exc_info=error)


def start_logging() -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_JsonFormatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    _logger.setLevel(logging.INFO)


class _JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "event": str(record.msg),  # without its arguments: a library might quote a request in them
            "pid": os.getpid(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and (error := record.exc_info[1]):
            # So might an exception's message, so only its type and place are kept.
            places = traceback.extract_tb(error.__traceback__)
            entry |= {"exception": type(error).__name__, "at": [f"{each.filename}:{each.lineno}" for each in places]}
        return orjson.dumps(entry, default=str).decode()

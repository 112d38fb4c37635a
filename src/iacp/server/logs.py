"""The hub's log: plain or JSON, on standard error. It holds no token and nothing that a member wrote."""

import json
import logging
import traceback
from datetime import UTC, datetime


def start(as_json: bool, verbose: bool) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(as_json))
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.getLogger("iacp").setLevel(logging.INFO if verbose else logging.WARNING)


def take_over(library: str) -> None:
    """For one that installs a handler of its own."""
    logger = logging.getLogger(library)
    logger.handlers, logger.propagate = [], True
    logger.setLevel(logging.ERROR)


class _Formatter(logging.Formatter):
    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        at = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        facts = {name: value for name, value in getattr(record, "facts", {}).items() if value is not None}
        error = _without_its_text(record.exc_info[1]) if record.exc_info and record.exc_info[1] else None
        if self._as_json:
            line = {"at": at, "level": record.levelname.lower(), "logger": record.name, "message": record.getMessage()}
            return json.dumps(line | facts | ({"error": error} if error else {}))
        words = [at, record.levelname, record.getMessage(), *(f"{name}={value}" for name, value in facts.items())]
        return " ".join(words) + (f"\n{error}" if error else "")


def _without_its_text(error: BaseException) -> str:
    """Where it was raised, and its type. Its message could quote the value that caused it."""
    return "".join(traceback.format_tb(error.__traceback__)) + type(error).__name__

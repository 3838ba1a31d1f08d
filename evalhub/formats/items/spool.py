"""Values that wait on disk, so that joining a million outputs takes little memory."""

import pickle
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

_LENGTH_BITS = 32


class Spool:
    """Put everything, then get it in any order. A ticket holds a value's offset and length."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._end = 0

    def put(self, value: Any) -> int:
        length = self._stream.write(pickle.dumps(value))
        ticket = self._end << _LENGTH_BITS | length
        self._end += length
        return ticket

    def get(self, ticket: int) -> Any:
        offset, length = divmod(ticket, 1 << _LENGTH_BITS)
        self._stream.seek(offset)
        return pickle.loads(self._stream.read(length))


@contextmanager
def spooled() -> Iterator[Spool]:
    with tempfile.TemporaryFile() as stream:
        yield Spool(stream)

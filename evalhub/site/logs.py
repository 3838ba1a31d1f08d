"""Keeps the secrets in links out of the logs."""

import logging
import re

# Every link that signs someone in ends in a long random path segment.
_SECRET = re.compile(r"(?<=/)[\w-]{22,}(?=[/?\s'\"]|$)", re.ASCII)


class WithoutSecrets(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return _SECRET.sub("[hidden]", super().format(record))

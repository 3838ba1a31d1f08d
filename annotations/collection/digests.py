"""Stored fingerprints, by which equal texts and settings are told from changed ones."""

import hashlib
import json
from typing import Any


def digest_of(*parts: Any) -> str:
    return hashlib.blake2b(json.dumps(parts, sort_keys=True).encode(), digest_size=16).hexdigest()

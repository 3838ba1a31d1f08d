"""Stored fingerprints, by which equal texts and settings are told from changed ones."""

import hashlib
import json
from typing import Any

_canonical = json.JSONEncoder(sort_keys=True).encode


def digest_of(*parts: Any) -> str:
    return hashlib.blake2b(_canonical(parts).encode(), digest_size=16).hexdigest()

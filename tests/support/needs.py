"""What some tests need from the machine. They skip without it, but fail in CI."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def need(present, reason):
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def shared_data():
    folder = ROOT.parent / "shared" / "data"
    need(folder.is_dir(), "the public data sets are not in ../shared/data")
    return folder

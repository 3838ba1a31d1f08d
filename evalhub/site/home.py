"""The folder that holds a server's state.

A folder that was there already may be shared, or even be /tmp, so its own mode is left alone.
What EvalHub keeps in it is closed to other users instead.
"""

import os
import secrets
from contextlib import suppress
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path


def home_folder() -> Path:
    folder = Path(os.environ.get("EVALHUB_HOME") or user_data_path("evalhub", appauthor=False))
    folder = folder.expanduser().resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def private_folder(folder: Path) -> Path:
    folder.mkdir(mode=0o700, exist_ok=True)
    _close_to_others(folder)
    return folder


def keep_database_private(name: str | Path) -> None:
    """SQLite would make its file readable by all, and gives its journals the file's own mode."""
    path = Path(name)
    if name != ":memory:" and path.parent.is_dir() and not path.exists():
        path.touch(mode=0o600)
    for suffix in ("", "-wal", "-shm", "-journal"):
        _close_to_others(Path(f"{path}{suffix}"))


def _close_to_others(path: Path) -> None:
    # Only a file's owner may change its mode, and a journal comes and goes.
    with suppress(FileNotFoundError, PermissionError):
        if (mode := path.stat().st_mode) & 0o077:
            path.chmod(mode & 0o700)


def secret_key(home: Path) -> str:
    path = home / "secret-key"
    # A server and a command may both be the first to start.
    with FileLock(home / "secret-key.lock"):
        path.touch(mode=0o600)
        _close_to_others(path)
        if not path.read_text():
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()

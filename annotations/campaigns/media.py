"""Images, audio and video, stored under the hash of their content."""

import hashlib
import shutil
import uuid
from pathlib import Path

from django.conf import settings


def media_path(name: str) -> Path:
    return Path(settings.MEDIA_ROOT) / "media" / name


def media_name(source: Path) -> str:
    with source.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() + source.suffix.lower()


def store_media(source: Path, name: str) -> None:
    target = media_path(name)
    if not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target.with_name(uuid.uuid4().hex)).replace(target)

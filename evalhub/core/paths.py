"""Where the package's own files are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries these folders inside the package; a checkout keeps them at its top level.
_SITE = _PACKAGE / "site" if (_PACKAGE / "site/templates").is_dir() else _PACKAGE.parent

TEMPLATES = _SITE / "templates"
STATIC = _SITE / "static"
EXAMPLES = _SITE / "examples"

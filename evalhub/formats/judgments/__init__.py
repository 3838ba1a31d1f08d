"""Judgments from files, rows or data frames, in any layout that we know."""

from evalhub.formats.judgments.choices import JUDGMENT_ROLES
from evalhub.formats.judgments.reading import read_judgments

__all__ = ["JUDGMENT_ROLES", "read_judgments"]

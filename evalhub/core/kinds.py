"""The kinds of task. Apart from `study`, so that serving a task does not load pandas."""

from enum import StrEnum


class Kind(StrEnum):
    """Why a task was given. Only `REAL` ones count towards a system's score."""

    REAL = "real"
    REPEAT = "repeat"
    BAD_REFERENCE = "bad_reference"
    REFERENCE = "reference"
    GOLD = "gold"
    ATTENTION = "attention"
    TUTORIAL = "tutorial"
    QUALIFICATION = "qualification"

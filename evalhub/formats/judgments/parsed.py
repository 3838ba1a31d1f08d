"""Judgments on their way from a sheet to a study."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from evalhub.core.criteria import Criterion
from evalhub.core.i18n import _
from evalhub.core.study import Design
from evalhub.errors import InputError
from evalhub.formats.judgment_mapping import JudgmentMapping
from evalhub.formats.judgments.sheet import Sheet


@dataclass
class Findings:
    """What reading has shown, apart from the judgments themselves."""

    layout: str = ""
    protocol: str = ""
    """Set where the layout shows it."""
    criteria: dict[str, Criterion] = field(default_factory=dict)
    """Those whose level and direction the layout shows."""
    headers: dict[str, str] = field(default_factory=dict)
    """Of the column that holds each criterion. It is empty where we had to make the name up."""
    compared: set[str] = field(default_factory=set)
    """The criteria whose ranks were made from winners, and so already point the right way."""
    tags: list[str] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict)
    design: Design | None = None
    """Our own export carries it whole."""
    score_names: list[str] = field(default_factory=list)
    """The metrics in files of scores, even where their ids are in doubt."""
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    doubts: list[InputError] = field(default_factory=list)
    """What must be confirmed. Reading goes on as if each one's settings had been given."""


@dataclass
class Decoded:
    """A file as a plain table, and as much of its mapping as its tool fixes."""

    sheet: Sheet
    columns: dict[str, tuple[str, ...]] = field(default_factory=dict)
    answers: list[str] = field(default_factory=list)
    """The only columns that raters filled in, where the tool tells them from what was shown."""
    is_whole: bool = False
    """Whether `columns` leaves nothing to propose, and the tool has seen to repeated rows."""
    shares_outputs: bool = False
    """Whether `A+B` names two systems that gave one output."""
    tool: str = ""


@dataclass
class Sample:
    """The top of a table, to show beside a question."""

    columns: list[str]
    rows: list[list[str]]
    choices: list[str]
    """What a mapping could name: the columns, and the paths and patterns that were found."""
    sheets: list[str] = field(default_factory=list)


class Question(InputError):
    """The file could be read in more than one way. `proposal` is the likeliest mapping."""

    def __init__(self, doubts: list[InputError], proposal: JudgmentMapping, sample: Sample) -> None:
        first = doubts[0]
        others = (str(one) if one.line else one.message for one in doubts[1:])
        message = "\n".join([first.message, *others])
        super().__init__(message, file=first.file, line=first.line, settings=proposal.settings())
        self.doubts = doubts
        self.proposal = proposal
        self.sample = sample


def no_judgments(file: str | None) -> InputError:
    return InputError(_("There are no judgments here. Check that it is the right file."), file=file)


def error_in(rows: pd.DataFrame, row: Any, message: str, **more: Any) -> InputError:
    return InputError(message, file=rows.at[row, "_file"], line=int(rows.at[row, "_line"]), **more)

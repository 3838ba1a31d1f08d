"""A study and its items as others may see them. No figure of its report changes."""

import json
from collections.abc import Callable, Iterable, Mapping
from copy import copy
from dataclasses import asdict, replace
from typing import Any

import pandas as pd
import regex

from evalhub.core.items import ItemRecord, OutputRecord
from evalhub.core.phrases import WITHHELD, Phrase
from evalhub.core.study import OBSERVATION_COLUMNS, Design, MetricScores, Study
from evalhub.release.disclosure import (
    Disclosure,
    TextKind,
    anonymous_material,
    every_text,
)
from evalhub.release.parts import Texts
from evalhub.report.observations import MASKED_TEXTS

Row = dict[str, Any]
_STRUCTURE = {*OBSERVATION_COLUMNS, "document", "expected", "round"}
_RESTATED = ("edit", "statement", "chosen")
_TYPED = {"comment": TextKind.COMMENT, **dict.fromkeys(_RESTATED, TextKind.EDIT)}
_OF_A_VERDICT = ("item", "output", "part", "task", "position", "value")
_LONGEST_LABEL = 40
_UNSPACED = (
    r"(?V1)[[\p{L}\p{M}\p{N}]&&[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\p{Han}]]"
)


def anonymous_study(study: Study, disclosure: Disclosure, texts: Texts = Texts.ALL) -> Study:
    design, about = study.design, texts_by_item(study)
    outputs = _frame(study.outputs, design, disclosure, {})
    observations = _frame(study.observations, design, disclosure, about)
    options = _with_pseudonyms(design.options, disclosure)
    decisions = options.pop("adjudicated", ())
    options = disclosure.settings(options, _vocabulary(study))
    if decisions:
        options["adjudicated"] = _decisions(decisions, study, disclosure, texts, about)
    if texts.left_out:
        options[MASKED_TEXTS] = texts.left_out
        outputs, observations = (_without_texts(one, texts) for one in (outputs, observations))
    design = replace(
        design,
        title=disclosure.written(design.title, TextKind.WORDING),
        citation=disclosure.data(design.citation),
        exclusions={
            disclosure.rater(name): _reason(reason, disclosure)
            for name, reason in design.exclusions.items()
        },
        options=options,
        notes=tuple(map(disclosure.message, design.notes)),
        warnings=tuple(map(disclosure.message, design.warnings)),
    )
    metrics = tuple(_metric(one, disclosure, texts, about) for one in study.metrics)
    return replace(
        study, observations=observations, design=design, outputs=outputs, metrics=metrics
    )


def texts_by_item(study: Study) -> dict[str, str]:
    """All that raters read of each item, and so may well quote."""
    texts = study.outputs.reindex(columns=["item", "source", "text"]).astype("str").fillna("")
    by_item: dict[str, dict[str, None]] = {}
    for item, *own in texts.itertuples(index=False):
        by_item.setdefault(item, {}).update(dict.fromkeys(own))
    return {item: "\n".join(own) for item, own in by_item.items()}


def _vocabulary(study: Study) -> set[str]:
    """The words by which options refer to rows, which must go on matching them."""
    labelled = [one.name for one in study.design.criteria if one.level == "nominal"]
    rows = study.observations
    words = set(rows.loc[rows["criterion"].isin(labelled), "value"])
    for frame in (rows, study.outputs):
        for name in {"item", "system", "output", "criterion", "part", "task"} & set(frame):
            words.update(frame[name].unique())
    return words | {metric.name for metric in study.metrics}


def _with_pseudonyms(value: Any, disclosure: Disclosure, key: str = "") -> Any:
    if isinstance(value, Mapping):
        return {name: _with_pseudonyms(entry, disclosure, name) for name, entry in value.items()}
    if isinstance(value, list | tuple):
        return [_with_pseudonyms(entry, disclosure, key) for entry in value]
    return disclosure.rater(value) if key in ("rater", "raters") and type(value) is str else value


def _decisions(
    decisions: Iterable[Row],
    study: Study,
    disclosure: Disclosure,
    texts: Texts,
    about: Mapping[str, str],
) -> list[Row]:
    """A decided edit restates an output, as a rater's does. The rest are answers on offer."""
    items = dict(zip(study.outputs["output"], study.outputs["item"], strict=True))

    def edit(decision: Row) -> str:
        if texts == Texts.NONE:
            return WITHHELD
        quoted = about.get(items.get(decision["output"], ""), "")
        return disclosure.written(decision["edit"], TextKind.EDIT, quoted)

    return [one | {"edit": edit(one)} if "edit" in one else one for one in decisions]


def _reason(reason: str, disclosure: Disclosure) -> str:
    """A rule's reason is ours. A researcher's is free text, and may be about the person."""
    if isinstance(reason, Phrase):
        return reason
    shown = disclosure.written(reason, TextKind.REASON)
    return "" if shown == WITHHELD else shown


def _metric(
    metric: MetricScores, disclosure: Disclosure, texts: Texts, about: Mapping[str, str]
) -> MetricScores:
    """An upload is signed with its file's name, and a local model with its path."""
    signature = regex.sub(r"^uploaded:.*", "uploaded", metric.signature)
    signature = regex.sub(r"(?<=[:=])(?:[A-Za-z]:|~)?[/\\][^|]*[/\\](?=[^|])", "", signature)

    def shown(answer: Mapping[str, Any]) -> Row:
        """A judge's reasons quote the texts, and may quote the instructions."""
        quoted = about.get(answer.get("item", ""), "")
        if texts.left_out:
            return {key: value for key, value in answer.items() if key in _OF_A_VERDICT}
        return every_text(
            answer, lambda text: disclosure.written(text, TextKind.WORDING, quoted), _OF_A_VERDICT
        )

    signature, board = disclosure.message(signature), copy(metric.leaderboard)
    if board:
        board["signature"] = signature
        board["by_tag"] = [
            {**one, "value": disclosure.tag(one["value"])} for one in board["by_tag"]
        ]
    answers = list(map(shown, metric.answers))
    return replace(metric, signature=signature, answers=answers, leaderboard=board)


def _each_text(column: pd.Series, change: Callable[[str], str]) -> pd.Series:
    changed = {one: change(one) for one in {cell for cell in column if isinstance(cell, str)}}
    cells = [changed[cell] if isinstance(cell, str) else cell for cell in column]
    return pd.Series(cells, column.index, column.dtype)


def _text_columns(frame: pd.DataFrame) -> list[str]:
    return [name for name, column in frame.items() if column.dtype in ("str", object)]


def _frame(
    frame: pd.DataFrame, design: Design, disclosure: Disclosure, about: Mapping[str, str]
) -> pd.DataFrame:
    """A column that we know nothing of may hold what a rater typed, if it is one of judgments."""

    def typed(name: str, kind: TextKind, rows: pd.DataFrame) -> pd.Series:
        cells = [
            disclosure.written(cell, kind, about.get(item, "")) if isinstance(cell, str) else cell
            for item, cell in zip(rows["item"], rows[name], strict=True)
        ]
        return pd.Series(cells, rows.index, rows[name].dtype)

    result = frame.copy()
    for name in _text_columns(frame):
        if name == "rater":
            result[name] = _each_text(frame[name], disclosure.rater)
        elif name in design.tags:
            result[name] = _each_text(frame[name], disclosure.tag)
        elif name == "round":
            result[name] = _each_text(frame[name], disclosure.message)
        elif name == "transcript":
            result[name] = _each_text(frame[name], lambda cell: _transcript(cell, disclosure))
        elif "rater" in frame and name in _TYPED:
            result[name] = typed(name, _TYPED[name], frame)
        elif "rater" in frame and name not in _STRUCTURE and _holds_prose(frame[name]):
            result[name] = typed(name, TextKind.EDIT, frame)
        elif name not in _STRUCTURE:
            result[name] = _each_text(frame[name], disclosure.data)
    written = [one.name for one in design.criteria if one.level == "text"]
    if "rater" in frame and (is_written := frame["criterion"].isin(written)).any():
        result.loc[is_written, "value"] = typed("value", TextKind.COMMENT, frame[is_written])
    return result


def _transcript(stored: str, disclosure: Disclosure) -> str:
    """The bot's turns too, since it may repeat what it was told."""
    turns = [
        turn | {"content": disclosure.written(turn["content"], TextKind.CHAT)}
        for turn in json.loads(stored)
    ]
    return json.dumps(turns, ensure_ascii=False)


def _holds_prose(column: pd.Series) -> bool:
    """As opposed to labels, and to records such as spans."""
    texts = (cell for cell in column if isinstance(cell, str) and not cell.startswith(("[{", '{"')))
    return any(len(text) > _LONGEST_LABEL for text in texts)


def masked(text: str) -> str:
    """Its length, spaces and markup, which some figures rest on, without a word to read."""
    text = regex.sub(_UNSPACED, "口", text)
    return regex.sub(r"\p{N}", "0", regex.sub(r"(?V1)[[\p{L}\p{M}]--口]", "x", text))


def _without_texts(frame: pd.DataFrame, texts: Texts) -> pd.DataFrame:
    result = frame.copy()
    passed_on = {"comment", *_STRUCTURE, *(("text", "edit") if texts == Texts.OUTPUTS else ())}
    for name in set(_text_columns(frame)) - passed_on:
        if name in texts.left_out:
            result[name] = _each_text(frame[name], masked)
        elif name in _RESTATED or _holds_prose(frame[name]):
            result[name] = _each_text(frame[name], _numbering(frame[name]))
    return result


def _numbering(column: pd.Series) -> Callable[[str], str]:
    """Texts that were equal stay so, and keep their order."""
    distinct = sorted({cell for cell in column if isinstance(cell, str) and cell})
    numbers = {text: f"[text {number:07}]" for number, text in enumerate(distinct, 1)}
    return lambda text: numbers.get(text, text)


def _record(fields: Row) -> ItemRecord:
    own: Row = fields | {"outputs": [OutputRecord(**one) for one in fields["outputs"]]}
    return ItemRecord(**own)


def anonymous_item(item: ItemRecord, disclosure: Disclosure) -> ItemRecord:
    result = _record(every_text(asdict(item), disclosure.data, but=("key", "system", "media")))
    owners: list[ItemRecord | OutputRecord] = [result, *result.outputs]
    for owner in owners:
        owner.tags = every_text(owner.tags, disclosure.tag)
    about = "\n".join([item.source, *item.references, *(one.text for one in item.outputs)])
    result.material = anonymous_material(item.material, disclosure, about)
    return result


def masked_item(item: ItemRecord, texts: Texts) -> ItemRecord:
    """Enough of an item to show what the screen looked like."""
    but = ("key", "system", "role", "side", "severity", "category")
    result = _record(every_text(asdict(item), masked, but))
    result.media = []
    for output, original in zip(result.outputs, item.outputs, strict=True):
        output.media = []
        if texts == Texts.OUTPUTS:
            output.text = original.text
    return result

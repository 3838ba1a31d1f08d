"""Questions on passages, as SQuAD and CMRC publish them, and answers as `{id: answer}`."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from evalhub.core.i18n import _
from evalhub.errors import InputError
from evalhub.formats.cells import as_text
from evalhub.formats.items.names import named
from evalhub.formats.items.reader import Candidate, Fields, Reader
from evalhub.formats.json_rows import parse_json
from evalhub.formats.names import is_usual_name
from evalhub.formats.text import TextFile

_ROLES_OF_A_RECORD = ("item", "output", "system", "reference")
_KEYS_OF_A_RECORD = 9


def _holds_questions(file: Candidate) -> bool:
    articles = file.first.get("data")
    first = articles[0] if isinstance(articles, list) and articles else file.first
    return isinstance(first, dict) and any(
        isinstance(first.get(key), list) for key in ("paragraphs", "qas")
    )


def _questions(file: Candidate) -> Iterator[Fields]:
    for line, record in file.records():
        try:
            rows = [
                _question(question, passage, article)
                for article in record.get("data", [record])
                for passage in article.get("paragraphs", [article])
                for question in passage["qas"]
            ]
        except (KeyError, TypeError, AttributeError):
            message = _("Each passage needs qas, and each question there an id and its answers.")
            raise InputError(message, file=file.path, line=line) from None
        has_both = len({bool(row["reference"]) for row in rows}) > 1 and "data" in record
        for row in rows:
            answerable = "yes" if row["reference"] else "no"
            yield row | {"line": line, "answerable": answerable if has_both else None}


def _question(question: dict[str, Any], passage: dict[str, Any], article: dict[str, Any]) -> Fields:
    answers = (one["text"] if isinstance(one, dict) else one for one in question.get("answers", []))
    return {
        "item": question["id"] if "id" in question else question["query_id"],
        "source": question.get("question", question.get("query_text")),
        "context": passage.get("context", passage.get("context_text")),
        "reference": list(dict.fromkeys(map(str, answers))),
        "title": article.get("title"),
    }


def _answers_by_id(file: Candidate) -> dict[str, Any]:
    """Parsed here, since as a table's one row it would have too many columns."""
    if file.suffix != ".json" or file.role not in ("output", "reference"):
        return {}
    lines = TextFile(file.path).lines()
    top = list(islice(filter(str.strip, lines), 2))
    if not top or not top[0].lstrip().startswith("{") or (top[1:] and top[0].endswith("}")):
        return {}
    try:
        answers = parse_json("\n".join([*top, *lines]), file.path, 1)
    except InputError:
        return {}
    keys = list(islice(answers, 2 * _KEYS_OF_A_RECORD))
    is_a_record = any(named(role, keys) for role in _ROLES_OF_A_RECORD) or (
        len(keys) <= _KEYS_OF_A_RECORD and any(map(is_usual_name, keys))
    )
    values = (one for value in answers.values() for one in _listed(value))
    return {} if is_a_record or any(isinstance(one, dict | list) for one in values) else answers


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _answers(file: Candidate) -> list[Fields]:
    def cell(value: Any) -> Any:
        texts = list(map(as_text, _listed(value)))
        if file.role == "reference":
            return texts
        return "".join(f"{text}\n" for text in texts) if len(texts) > 1 else "".join(texts)

    answers = _answers_by_id(file).items()
    return [{"item": key, file.role: cell(value), "line": 1} for key, value in answers]


READERS = (
    Reader("SQuAD", _holds_questions, _questions, holds_outputs=False),
    Reader("{id: answer}", lambda file: bool(_answers_by_id(file)), _answers),
)

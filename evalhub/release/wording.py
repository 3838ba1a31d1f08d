"""What raters read, as plain text."""

from collections.abc import Iterator

from evalhub.core.i18n import _
from evalhub.core.items import Screen, ShownOutput
from evalhub.protocols import Protocol
from evalhub.protocols.questions import Question
from evalhub.protocols.wording import protocol_wording

_ANY_SCREEN = Screen([ShownOutput("a", ""), ShownOutput("b", "")])


def prompt_of(question: Question) -> str:
    return question.present(_ANY_SCREEN)["prompt"]


def answers_to(question: Question) -> list[str]:
    """The answers on offer with their labels, where it has a fixed list or a scale."""
    shown = question.present(_ANY_SCREEN)
    if question.type == "spans":
        return [*getattr(question, "severities", ()), *getattr(question, "categories", ())]
    answers = []
    for option in shown.get("options") or shown.get("anchors") or ():
        value, label = option["value"], option["label"]
        words = [str(value), label] if type(value) is int else [label, option.get("hint")]
        answers.append(": ".join(filter(None, words)))
    return answers


def instructions_page(protocol: Protocol, version: int) -> str:
    return "\n\n".join(filter(None, _paragraphs(protocol, version))) + "\n"


def _paragraphs(protocol: Protocol, version: int) -> Iterator[str]:
    yield "# " + _("Instructions, version %(version)s") % {"version": version}
    yield protocol_wording(protocol, "instructions").strip()
    for question in protocol.questions:
        yield f"## {prompt_of(question)}"
        yield question.worded("hint", question.hint)
        yield "\n".join(f"- {answer}" for answer in answers_to(question))

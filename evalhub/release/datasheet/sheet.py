"""The datasheet with its answers, and as Markdown and LaTeX."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from evalhub.core.i18n import _
from evalhub.release.datasheet import questions
from evalhub.release.datasheet.known import about_the_study
from evalhub.release.datasheet.known_criteria import about_a_criterion
from evalhub.release.datasheet.questions import SheetQuestion, key_of
from evalhub.release.parts import Setup
from evalhub.report.layout.words import label_of
from evalhub.report.render.latex import escaped, paragraph, with_notes
from evalhub.report.results import Results


@dataclass(frozen=True)
class Line:
    ask: SheetQuestion
    key: str
    known: str
    given: str
    """The researcher's answer, which takes the place of what is known."""

    @property
    def answer(self) -> str:
        return _(self.given) if self.given in self.ask.choices else self.given or self.known


@dataclass(frozen=True)
class Chapter:
    title: str
    lines: Sequence[Line]


def datasheet(report: Results, setup: Setup) -> list[Chapter]:
    def chapter(
        title: str, asks: Sequence[SheetQuestion], known: Mapping[str, str], of: str = ""
    ) -> Chapter:
        lines = [
            Line(ask, key, known.get(key_of(ask), ""), setup.answers.get(key, ""))
            for ask in asks
            for key in [key_of(ask, of)]
        ]
        return Chapter(title, lines)

    known = about_the_study(report, setup)
    asked = {
        one.name: question for question in setup.protocol.questions for one in question.criteria()
    }
    criteria = [
        chapter(
            _("Criterion: %(name)s") % {"name": label_of(result)},
            questions.CRITERION,
            about_a_criterion(report, result, asked[name]),
            name,
        )
        for name, result in report.criteria.items()
        if name in asked and (result["level"] != "text" or len(asked) == 1)
    ]
    return [
        chapter(_("The paper"), questions.PAPER, known),
        chapter(_("The systems"), questions.SYSTEMS, known),
        chapter(_("Sample, raters and design"), questions.DESIGN, known),
        *criteria,
        chapter(_("Ethics"), questions.ETHICS, known),
        chapter(_("ACL’s checklist, part D"), questions.CHECKLIST, known),
    ]


def unanswered(sheet: Sequence[Chapter]) -> set[str]:
    return {line.key for chapter in sheet for line in chapter.lines if not line.answer}


def _introduction() -> str:
    return _(
        "The numbers are those of the Human Evaluation Datasheet (HEDS) 3.0, and of ACL’s checklist"
        " for responsible NLP research. The questions are reworded."
    )


def markdown_text(text: str) -> str:
    plain = text.translate({0x2068: None, 0x2069: None})
    return re.sub(r"(?m)[\\`*<\[\]]|(?<!\w)_|_(?!\w)|^[#>+-]", r"\\\g<0>", plain)


def as_markdown(sheet: Sequence[Chapter]) -> str:
    return "\n\n".join(_markdown_paragraphs(sheet)) + "\n"


def _markdown_paragraphs(sheet: Sequence[Chapter]) -> Iterator[str]:
    yield f"# {_('Datasheet')}"
    yield _introduction()
    for chapter in sheet:
        yield f"## {markdown_text(chapter.title)}"
        for line in chapter.lines:
            answer = markdown_text(line.answer).splitlines() or [f"*{_('Unanswered.')}*"]
            yield "  \n".join([f"**{line.ask.number} {_(line.ask.text)}**", *answer])


def as_latex(sheet: Sequence[Chapter]) -> str:
    parts = [rf"\section{{{escaped(_('Datasheet'))}}}", paragraph(escaped(_introduction()))]
    for chapter in sheet:
        parts.append(rf"\subsection*{{\raggedright {escaped(chapter.title)}}}")
        for line in chapter.lines:
            question = escaped(f"{line.ask.number} {_(line.ask.text)}")
            lines = map(escaped, filter(str.strip, line.answer.splitlines()))
            answer = "\\newline\n".join(lines) or rf"\emph{{{escaped(_('Unanswered.'))}}}"
            text = rf"\noindent\raggedright\textbf{{{question}}} {answer}\par\smallskip"
            parts.append(f"{{{text}}}")
    return with_notes("\n\n".join(parts), packages=False)

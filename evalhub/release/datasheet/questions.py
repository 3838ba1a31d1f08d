"""The questions, under the numbers of their sources and in our own words."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from evalhub.core.i18n import _, gettext_noop
from evalhub.errors import InputError
from evalhub.protocols import Protocol

YES, NO = gettext_noop("Yes"), gettext_noop("No")
SUBJECTIVE = gettext_noop("Subjective")
LONGEST_ANSWER = 4000


@dataclass(frozen=True)
class SheetQuestion:
    number: str
    text: str
    choices: tuple[str, ...] = ()
    same_as: str = ""
    """The question whose answer it repeats."""

    @property
    def names_someone(self) -> bool:
        return self.number.startswith("1.3.")


PAPER = (
    SheetQuestion("1.1.1", gettext_noop("Where is the paper?")),
    SheetQuestion("1.1.2", gettext_noop("Which of its experiments is this?")),
    SheetQuestion("1.2", gettext_noop("Where are the data and other resources?")),
    SheetQuestion("1.3.1.1", gettext_noop("Who filled in this sheet?")),
    SheetQuestion("1.3.1.2", gettext_noop("Where do they work?")),
    SheetQuestion("1.3.1.3", gettext_noop("What is their email address?")),
    SheetQuestion("1.3.2.1", gettext_noop("Who is the contact author?")),
    SheetQuestion("1.3.2.2", gettext_noop("Where does the contact author work?")),
    SheetQuestion("1.3.2.3", gettext_noop("What is the contact author’s email address?")),
)
SYSTEMS = (
    SheetQuestion("2.1", gettext_noop("What goes into the systems?")),
    SheetQuestion("2.2", gettext_noop("What comes out of them?")),
    SheetQuestion("2.3", gettext_noop("What task do they perform?")),
    SheetQuestion("2.4", gettext_noop("In which languages are the inputs?")),
    SheetQuestion("2.5", gettext_noop("In which languages are the outputs?")),
)
DESIGN = (
    SheetQuestion("3.1.1", gettext_noop("How many outputs of each system were judged?")),
    SheetQuestion("3.1.2", gettext_noop("How were they chosen?")),
    SheetQuestion("3.1.3.1", gettext_noop("How was statistical power worked out?")),
    SheetQuestion("3.1.3.2", gettext_noop("What power does the sample have?")),
    SheetQuestion("3.1.3.3", gettext_noop("Where is the code for that?")),
    SheetQuestion("3.2.1", gettext_noop("How many raters took part?")),
    SheetQuestion("3.2.2.1", gettext_noop("Were they experts in the domain?"), (YES, NO)),
    SheetQuestion("3.2.2.2", gettext_noop("Were they paid, and how much?")),
    SheetQuestion("3.2.2.3", gettext_noop("Did the authors know any of them before?"), (YES, NO)),
    SheetQuestion("3.2.2.4", gettext_noop("Was any researcher also a rater?"), (YES, NO)),
    SheetQuestion("3.2.3", gettext_noop("How were they recruited?")),
    SheetQuestion("3.2.4", gettext_noop("What training or practice did they get?")),
    SheetQuestion("3.2.5", gettext_noop("What else is known of them?")),
    SheetQuestion("3.3.1", gettext_noop("Was the design preregistered, and where?")),
    SheetQuestion("3.3.2", gettext_noop("How were the answers collected?")),
    SheetQuestion("3.3.3.1", gettext_noop("What kinds of quality control were used?")),
    SheetQuestion("3.3.3.2", gettext_noop("How were they applied?")),
    SheetQuestion("3.3.4.1", gettext_noop("Where can the raters’ screen be seen?")),
    SheetQuestion("3.3.4.2", gettext_noop("What did that screen show?")),
    SheetQuestion("3.3.5", gettext_noop("Could raters choose when and how fast to work?")),
    SheetQuestion("3.3.6", gettext_noop("Could they ask questions or give feedback?")),
    SheetQuestion(
        "3.3.7",
        gettext_noop("Where did they work?"),
        (
            gettext_noop("Wherever they chose"),
            gettext_noop("In a lab, under the same conditions"),
            gettext_noop("In a lab, under varying conditions"),
            gettext_noop("In real or simulated use of the system"),
        ),
    ),
    SheetQuestion("3.3.8", gettext_noop("How did conditions differ between raters?")),
)
CRITERION = (
    SheetQuestion(
        "4.1.1",
        gettext_noop("What kind of quality is it?"),
        (
            gettext_noop("Correctness: the best case can be stated"),
            gettext_noop("Goodness: more is always better"),
            gettext_noop("A feature: neither end is better"),
        ),
    ),
    SheetQuestion(
        "4.1.2",
        gettext_noop("Is it about form or content?"),
        (gettext_noop("Form only"), gettext_noop("Content only"), gettext_noop("Form and content")),
    ),
    SheetQuestion(
        "4.1.3",
        gettext_noop("What is an output judged against?"),
        (
            gettext_noop("Nothing: it stands alone"),
            gettext_noop("The input"),
            gettext_noop("Something outside the system"),
        ),
    ),
    SheetQuestion(
        "4.2.1",
        gettext_noop("Is a judgment objective or subjective?"),
        (gettext_noop("Objective"), SUBJECTIVE),
    ),
    SheetQuestion("4.2.2", gettext_noop("Is it absolute or relative?")),
    SheetQuestion(
        "4.2.3",
        gettext_noop("Is the output itself judged, or its effect?"),
        (gettext_noop("The output (intrinsic)"), gettext_noop("Its effect (extrinsic)")),
    ),
    SheetQuestion("4.3.1.1", gettext_noop("What is the criterion called?")),
    SheetQuestion("4.3.1.2", gettext_noop("Which standard criterion does it correspond to?")),
    SheetQuestion("4.3.2", gettext_noop("How was it defined for raters?")),
    SheetQuestion("4.3.3", gettext_noop("How many values does the scale have?")),
    SheetQuestion("4.3.4", gettext_noop("Which are they?")),
    SheetQuestion("4.3.5", gettext_noop("How was the scale presented?")),
    SheetQuestion("4.3.6", gettext_noop("Without a scale, what did raters do?")),
    SheetQuestion("4.3.7", gettext_noop("What was the question, word for word?")),
    SheetQuestion("4.3.8", gettext_noop("What form did an answer take?")),
    SheetQuestion("4.3.9", gettext_noop("How did answers become scores?")),
    SheetQuestion("4.3.10", gettext_noop("How were effect size and significance determined?")),
    SheetQuestion("4.3.11.1", gettext_noop("How was agreement between raters measured?")),
    SheetQuestion("4.3.11.2", gettext_noop("How well did raters agree?")),
    SheetQuestion(
        "4.3.12.1", gettext_noop("How was a rater’s agreement with themselves measured?")
    ),
    SheetQuestion("4.3.12.2", gettext_noop("How well did raters agree with themselves?")),
)
ETHICS = (
    SheetQuestion("5.1", gettext_noop("Which ethics committee approved or exempted the study?")),
    SheetQuestion("5.2", gettext_noop("Do the texts or answers hold personal data?")),
    SheetQuestion(
        "5.3", gettext_noop("Do they hold sensitive data, such as on health or beliefs?")
    ),
    SheetQuestion("5.4", gettext_noop("Was an impact assessment made?")),
)
CHECKLIST = (
    SheetQuestion("D1", gettext_noop("Where are the full instructions and the screen?")),
    SheetQuestion("D2.1", gettext_noop("How were raters recruited?"), same_as="3.2.3"),
    SheetQuestion("D2.2", gettext_noop("Were they paid, and how much?"), same_as="3.2.2.2"),
    SheetQuestion("D2.3", gettext_noop("Why is that adequate where they live?")),
    SheetQuestion("D3", gettext_noop("How was consent obtained?")),
    SheetQuestion(
        "D4", gettext_noop("Which ethics committee approved or exempted the study?"), same_as="5.1"
    ),
    SheetQuestion(
        "D5", gettext_noop("Who are the raters, and where do they live?"), same_as="3.2.5"
    ),
)
CONTACT = frozenset(ask.number for ask in PAPER if ask.names_someone)


def key_of(ask: SheetQuestion, criterion: str = "") -> str:
    """What its answer is stored under."""
    return f"{ask.number}:{criterion}" if criterion else ask.same_as or ask.number


def _keys(protocols: Sequence[Protocol]) -> Iterator[str]:
    yield from map(key_of, (*PAPER, *SYSTEMS, *DESIGN, *ETHICS, *CHECKLIST))
    for protocol in protocols:
        yield from (key_of(ask, one.name) for one in protocol.criteria() for ask in CRITERION)


def checked_answers(given: object, protocols: Sequence[Protocol]) -> dict[str, str]:
    """From a file or a request, in which YAML may have made a number or a yes of some."""
    if not isinstance(given, Mapping):
        raise InputError(_("Give each answer after its question’s number, such as `5.1: None`."))
    known, answers = set(_keys(protocols)), {}
    for key, answer in given.items():
        if str(key) not in known:
            message = _("The datasheet has no question %(key)s. Use a number such as %(example)s.")
            example = f"5.1, {key_of(CRITERION[0], protocols[0].criteria()[0].name)}"
            raise InputError(message % {"key": key, "example": example})
        text = (
            (YES if answer else NO)
            if isinstance(answer, bool)
            else str("" if answer is None else answer)
        )
        if isinstance(answer, list | Mapping) or len(text) > LONGEST_ANSWER:
            message = _("Answer %(key)s with a text of at most %(count)s characters.")
            raise InputError(message % {"key": key, "count": LONGEST_ANSWER})
        answers[str(key)] = text.strip()
    return answers

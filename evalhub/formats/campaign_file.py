"""The campaign file: what to judge, how, and by whom."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    field_validator,
    model_validator,
)

from evalhub.core.declarations import AfterLaunch, Place, section, setting
from evalhub.core.i18n import LANGUAGES, _, gettext_noop
from evalhub.formats import limits
from evalhub.formats.mapping import as_names
from evalhub.formats.original import OriginalResults
from evalhub.formats.output_mapping import OutputMapping, check_roles
from evalhub.protocols import Protocol, load_protocol

__all__ = ["CampaignFile", "Data", "HumanItems", "Names", "Sample", "as_list", "is_section"]


def as_list(value: Any) -> Any:
    return [value] if isinstance(value, str | int) else value


def is_section(value: Any) -> bool:
    return value is None or isinstance(value, Mapping)


def _named_judge(text: str) -> dict[str, Any]:
    """`NAME`, or `NAME@2` for that version."""
    name, at, version = text.strip().partition("@")
    return {"name": name, "version": version} if at else {"name": name}


def _column_names(given: Any) -> str | list[str]:
    names = as_names(given)
    if not all(isinstance(name, str) for name in names):
        raise ValueError(_("Give a column's name, or a list of names."))
    return names[0] if len(names) == 1 else list(names)


Name = Annotated[str, Field(min_length=1, max_length=limits.NAME_CHARACTERS)]
Names = Annotated[list[str], BeforeValidator(as_list)]
Language = Annotated[str, Field(max_length=35)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _without_empty_keys(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return given
        return {key: value for key, value in given.items() if value is not None}


class Data(_Section):
    """Where the texts are. Paths are relative to the campaign file."""

    table: str | None = None
    """One row an output. `data: FILE` is short for this."""
    systems: dict[Name, str] = {}
    records: str | None = None
    """The items of a release, which need no other key."""
    system_files: Names = []
    """Files, folders or globs whose logs or paths name the systems. `systems` may hold them."""
    source: str | None = None
    references: Names = []
    context: str | None = None
    documents: str | None = None
    tags: dict[Name, str] = {}
    items: str | None = None
    """A table with one row an item, for what all systems share."""
    content_units: str | None = None
    """A table with one row a content unit."""
    media: str | None = None
    """The zip or folder that holds the images, audio and video."""
    rows: str | None = None
    sheets: Names = []
    columns: dict[str, Annotated[str | list[str], BeforeValidator(_column_names)]] = {}
    """With `rows` and `sheets`, the mapping of every table."""
    mappings: dict[str, OutputMapping] = {}
    """What holds for one table only, by the name of its system or of its file."""
    missing: Literal["drop_item", "keep"] | None = None
    context_segments: int | None = Field(None, ge=0, le=100)
    """How many segments of its document are shown on each side of an output."""

    @model_validator(mode="before")
    @classmethod
    def _short_forms(cls, given: Any) -> Any:
        if isinstance(given, str):
            return {"table": given}
        if isinstance(given, Mapping):
            usual = {"reference": "references", "file": "table"}
            if isinstance(given.get("systems"), str | list):
                usual["systems"] = "system_files"
            return {usual.get(key, key): value for key, value in given.items()}
        return given

    @field_validator("columns")
    @classmethod
    def _known_roles(cls, columns: dict[str, Any]) -> dict[str, Any]:
        check_roles(list(columns))
        return columns

    @property
    def has_outputs(self) -> bool:
        return bool(self.table or self.systems or self.system_files or self.records)

    @property
    def shared_mapping(self) -> OutputMapping:
        return OutputMapping.of({"rows": self.rows, "sheets": self.sheets, "columns": self.columns})

    def own_mapping(self, file: str, system: str = "") -> OutputMapping:
        return self.mappings.get(system) or self.mappings.get(file) or OutputMapping()

    @model_validator(mode="after")
    def _mappings_have_files(self) -> "Data":
        shared = [self.table, self.source, self.context, self.documents, self.items]
        known = {
            *shared,
            *self.references,
            *self.tags.values(),
            *self.systems,
            *self.systems.values(),
        }
        unknown = [name for name in self.mappings if name not in known]
        # What a folder holds is known only once it is read.
        if unknown and not self.system_files:
            raise ValueError(
                _("%(name)s has a mapping, but is no system or file.") % {"name": unknown[0]}
            )
        return self

    @model_validator(mode="after")
    def _one_kind_of_outputs(self) -> "Data":
        if sum(map(bool, [self.table, self.systems, self.system_files, self.records])) > 1:
            raise ValueError(_("Give either one table or a file for each system, not both."))
        return self


class Sample(_Section):
    n: int = Field(gt=0)
    by: str | None = None
    seed: int = 1
    unit: Literal["item", "document"] = "item"
    """What `n` counts. Documents are drawn whole either way."""

    @model_validator(mode="before")
    @classmethod
    def _short_form(cls, given: Any) -> Any:
        return {"n": given} if isinstance(given, int) else given


class HumanItems(_Section):
    """The random part of the items that people get."""

    n: int = Field(gt=0, lt=2**31)
    by: str | None = None
    """The tag whose values each get their share."""

    @model_validator(mode="before")
    @classmethod
    def _short_form(cls, given: Any) -> Any:
        return {"n": given} if isinstance(given, int | str) else given


@section("")
class CampaignFile(_Section):
    """One campaign. Sections that are plain mappings are checked by the part that uses them."""

    name: Name = setting(gettext_noop("Name"), quoted=True)
    protocol: str | dict[str, Any]
    """A preset's name, or a definition. A file that holds one is read with the campaign file."""
    data: Data = setting(default=Data(), after_launch=AfterLaunch.NEEDS_FILES)
    source_language: Language = setting(gettext_noop("Source language"), "", quoted=True)
    language: Language = setting(gettext_noop("Output language"), "", quoted=True)
    interface_language: Language = setting(
        gettext_noop("Language of the annotators' pages"),
        "",
        choices={"": gettext_noop("As each person's browser asks"), **LANGUAGES},
        quoted=True,
        place=Place.MORE,
    )
    raters_per_item: int = setting(
        gettext_noop("Raters for each output"),
        3,
        ge=0,
        le=1000,
        after_launch=AfterLaunch.RESHAPES_WORK,
    )
    """0 asks no people: metrics and model judges do all the work."""
    human_items: HumanItems | None = setting(
        gettext_noop("Items that people judge"),
        None,
        help=gettext_noop("All, if empty. A model judge can answer the rest."),
        quoted=True,
        after_launch=AfterLaunch.RESHAPES_WORK,
    )
    pairs_per_item: int | Literal["all"] | None = setting(
        gettext_noop("Pairs to compare for each item"),
        None,
        help=gettext_noop(
            "A number, or all. If empty: every pair up to five systems, and above that a balanced "
            "choice of as many pairs as there are systems, at least ten."
        ),
        after_launch=AfterLaunch.FIXED,
    )
    controls: Literal["none", "standard"] = setting(
        gettext_noop("Mix in control tasks that reveal careless raters"),
        "none",
        help=gettext_noop(
            "Degraded outputs, repeats and references, made automatically. They take at most a "
            "fifth of anyone's tasks."
        ),
    )
    pretokenized: bool = setting(gettext_noop("The texts are already tokenised"), False)
    markdown: bool = setting(gettext_noop("Show outputs as Markdown"), False)
    metrics: Names = setting(
        gettext_noop("Automatic metrics"),
        [],
        help=gettext_noop("Names with commas between them, such as bleu, chrf, ter."),
        quoted=True,
    )
    instructions: str | None = setting(
        gettext_noop("Instructions"),
        None,
        help=gettext_noop("They replace the protocol's own. Markdown works."),
        lines=7,
    )
    questions: list[Any] | None = setting(gettext_noop("Questions"), None)
    overrides: dict[str, Any] = {}
    """The file's other keys, which adjust the protocol."""
    seed: int = setting(default=1, ge=0, lt=2**31, after_launch=AfterLaunch.FIXED)
    max_tasks: int | None = setting(
        gettext_noop("Most tasks for one person"),
        None,
        help=gettext_noop("Practice and controls count too."),
        ge=1,
        lt=2**31,
        place=Place.MORE,
    )
    annotators: dict[Name, dict[str, Any]] = setting(
        gettext_noop("Annotators"), {}, after_launch=AfterLaunch.RESHAPES_WORK
    )
    assignments: str = setting(default="", after_launch=AfterLaunch.RESHAPES_WORK)
    """`even`, or a table that says who gets which documents."""
    sample: Sample | None = setting(default=None, after_launch=AfterLaunch.NEEDS_FILES)
    reuse: str | None = setting(
        gettext_noop("Reuse judgments from"),
        None,
        help=gettext_noop("Outputs that were judged there with the same questions count here too."),
        after_launch=AfterLaunch.FIXED,
    )
    original: OriginalResults | None = None
    """Of the study that this one repeats. A file that holds them is read with the campaign file."""
    bots: dict[Name, dict[str, Any]] = {}
    series: str = ""
    """The name that the campaigns of one file's language pairs share."""
    pair: str = ""
    quality: dict[str, Any] | None = None
    submissions: dict[str, Any] | None = None
    """With this, the items may wait for outputs that teams will send."""
    panel: dict[str, Any] | None = None
    pay: dict[str, Any] | None = None
    judge: dict[str, Any] | None = None
    judges: dict[Name, dict[str, Any]] = {}
    scores: Any = setting(default=None, after_launch=AfterLaunch.NEEDS_FILES)
    goal: Literal["best", "ranking"] | None = setting(
        gettext_noop("Goal"),
        None,
        choices={
            "": gettext_noop("Judge every output"),
            "best": gettext_noop("Find the best system"),
            "ranking": gettext_noop("Order all systems"),
        },
        help=gettext_noop(
            "With a goal, work goes to the systems still in question and stops once the answer is "
            "clear. That takes fewer judgments, but at least three raters, and leaves some outputs "
            "without a gold label."
        ),
        after_launch=AfterLaunch.FIXED,
    )
    budget: int | None = setting(
        gettext_noop("Most judgments to collect"),
        None,
        help=gettext_noop(
            "Without a limit, it goes on until it has its answer or runs out of items."
        ),
        ge=1,
        place=Place.STOPPING,
    )
    negligible: float | None = setting(
        gettext_noop("A difference too small to matter"),
        None,
        help=gettext_noop(
            "On the protocol's scale. For comparisons, 0.1 means winning 60 times in 100."
        ),
        ge=0,
        place=Place.STOPPING,
    )
    close_when_settled: bool = setting(
        gettext_noop("Close the campaign once it has its answer"), False, place=Place.STOPPING
    )
    informative_items: bool | str = setting(
        gettext_noop("Start with the items on which the systems differ most"),
        False,
        help=gettext_noop("This biases the scores. Use it only if the order is all that you need."),
        place=Place.STOPPING,
        after_launch=AfterLaunch.FIXED,
    )
    control_variate: str | None = setting(
        gettext_noop("A metric that narrows the estimates"),
        None,
        help=gettext_noop("One of the campaign's metrics. It cannot bias the result."),
        quoted=True,
    )

    @field_validator("protocol", "controls", "goal", mode="before")
    @classmethod
    def _in_any_case(cls, given: Any) -> Any:
        return given.strip().lower() if isinstance(given, str) else given

    @field_validator("pairs_per_item", mode="before")
    @classmethod
    def _a_number_or_all(cls, given: Any) -> Any:
        text = str(given).strip().lower()
        if text != "all" and not (text.isdecimal() and 0 < int(text) < 2**31):
            raise ValueError(_("Give a whole number from 1 up, or all."))
        return text if text == "all" else int(text)

    @field_validator("judge", mode="before")
    @classmethod
    def _a_kept_judge(cls, given: Any) -> Any:
        return _named_judge(given) if isinstance(given, str) else given

    @field_validator("judges", mode="before")
    @classmethod
    def _kept_judges(cls, given: Any) -> Any:
        entries = cls._names_alone(as_list(given))
        if not (isinstance(entries, dict) and all(map(is_section, entries.values()))):
            return given
        named = [_named_judge(str(name)) | own for name, own in entries.items()]
        return {own.pop("name"): own for own in named}

    @field_validator("annotators", mode="before")
    @classmethod
    def _names_alone(cls, given: Any) -> Any:
        if isinstance(given, list) and all(isinstance(name, str | int) for name in given):
            return {name: {} for name in given}
        if isinstance(given, Mapping):
            return {name: tags or {} for name, tags in given.items()}
        return given

    @property
    def pair_design(self) -> int | Literal["all"] | None:
        """With a goal, the allocator picks the pairs that are in doubt, so it needs them all."""
        return self.pairs_per_item or ("all" if self.goal else None)

    def build_protocol(self) -> Protocol:
        own = {"questions": self.questions, "markdown": self.markdown or None}
        return load_protocol(self.protocol, **own | self.overrides, instructions=self.instructions)

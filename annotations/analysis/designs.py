"""How a campaign's judgments were collected, as its report and its export state it."""

from collections.abc import Iterator

from django.utils.translation import gettext as _

from annotations.analysis.fair_samples import fair_sample_of
from annotations.analysis.observations import Row, tag_column
from annotations.campaigns.models import Campaign
from annotations.collection.exclusion_reasons import as_phrase
from annotations.collection.extensions import EXTENSIONS
from annotations.collection.models import Exclusion, Judgment
from evalhub.core.design import OVERLOOKED, UNFINISHED_CHANGE, Design
from evalhub.protocols import Protocol, is_adapted
from evalhub.protocols.wording import label_wording
from evalhub.report.schema.answers import AskedWhen


def design_of(campaign: Campaign) -> Design:
    spec, protocol = campaign.spec, campaign.protocol
    exclusions = Exclusion.objects.filter(annotator__campaign=campaign, lifted_at=None)
    reasons = exclusions.order_by("pk").values_list("annotator__name", "reason")
    options: Row = {"asked": asked} if (asked := dict(_asked(protocol))) else {}
    if wording := label_wording(protocol):
        options["label_wording"] = wording
    if overlooked := fair_sample_of(campaign).overlooked:
        options[OVERLOOKED] = overlooked
    if _is_partly_changed(campaign):
        options[UNFINISHED_CHANGE] = True
    for extension in EXTENSIONS:
        options |= extension.report_options(campaign)
    return Design(
        protocol=protocol.name,
        criteria=protocol.criteria(),
        title=campaign.title,
        citation=protocol.citation,
        adapted=is_adapted(protocol),
        language=spec.language,
        source_language=spec.source_language,
        raters_per_item=spec.raters_per_item,
        seed=spec.seed,
        tags=tuple(map(tag_column, campaign.tags)),
        exclusions={name: as_phrase(reason) for name, reason in reasons},
        goal=spec.goal or "",
        options=options,
        notes=tuple(campaign.warnings),
        warnings=tuple(_change_warnings(campaign)),
        simulated=campaign.simulated,
    )


def _asked(protocol: Protocol) -> Iterator[tuple[str, AskedWhen]]:
    """The criteria that not every judgment has. A derived one needs all its parts."""
    titles = {question.name: question.title for question in protocol.questions}
    found: dict[str, AskedWhen] = {
        criterion.name: {
            "show_if": {titles[name]: list(own) for name, own in question.show_if.items()},
            "optional": not question.required,
        }
        for question in protocol.questions
        for criterion in question.criteria()
    }
    for derived in protocol.criteria():
        if parts := [found[name] for name in derived.derived_from if name in found]:
            found[derived.name] = {
                "show_if": {name: own for one in parts for name, own in one["show_if"].items()},
                "optional": any(one["optional"] for one in parts),
            }
    return ((name, one) for name, one in found.items() if one["show_if"] or one["optional"])


def _is_partly_changed(campaign: Campaign) -> bool:
    return bool(campaign.unfinished_change and campaign.unfinished_change["texts"])


def _change_warnings(campaign: Campaign) -> Iterator[str]:
    if _is_partly_changed(campaign):
        yield _(
            "A change of the texts is under way or was interrupted, so a system may have old and "
            "new outputs side by side. Do not rely on this report until the change is finished."
        )
    if campaign.instructions_version > 1:
        judgments = Judgment.objects.filter(task__annotator__campaign=campaign)
        if judgments.values("instructions_version").distinct().count() > 1:
            yield _(
                "The instructions changed during the study, so earlier and later judgments may "
                "not be alike. The export's `instructions` column tells them apart."
            )

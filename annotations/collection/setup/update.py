"""Changing a campaign after launch, while annotators keep working."""

from dataclasses import fields

from django.contrib.auth.models import User
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from annotations.campaigns.models import Campaign
from annotations.campaigns.services import log, touch
from annotations.collection import slots
from annotations.collection.annotators import invite
from annotations.collection.models import Unit
from annotations.collection.setup.checks import check_contents, record_contents
from annotations.collection.setup.create import unsaved_campaign
from annotations.collection.setup.effects import Effect
from annotations.collection.setup.matching import Contents, match_items
from annotations.collection.setup.records import Records, without_systems
from annotations.collection.setup.setting_words import SHORT_SETTINGS
from evalhub.errors import InputError
from evalhub.formats.campaign_file import CampaignFile
from evalhub.progress import Progress, no_progress

_FIXED_SETTINGS = ("seed", "goal", "reuse", "informative_items")
_FIXED_OF_PROTOCOL = ("outputs_per_screen", "second_look")


def spec_for(campaign: Campaign, specs: list[CampaignFile]) -> CampaignFile:
    """The campaign's own part of a file, which may hold several language pairs."""
    for spec in specs:
        if len(specs) == 1 or spec.pair == campaign.spec.pair:
            return spec
    raise InputError(_("The file has several language pairs, and this campaign is none of them."))


def update_campaign(
    campaign: Campaign,
    spec: CampaignFile | None = None,
    records: Records | None = None,
    *,
    user: User | None = None,
    dry_run: bool = False,
    progress: Progress = no_progress,
) -> Effect:
    """Give a campaign other settings, other items or both. If interrupted, run it again."""
    wanted = unsaved_campaign(spec) if spec else Campaign.objects.get(pk=campaign.pk)
    wanted.pk = campaign.pk
    _refuse_other_meaning(campaign, wanted)
    effect = _of_settings(campaign, wanted)
    if records is None and "annotators" in effect.settings_changed:
        records = without_systems(campaign, ())
    if records:
        contents = match_items(wanted, records(effect.warnings.append), progress, write=False)
        check_contents(wanted, contents)
        _describe(effect, campaign, contents)
    more_raters = wanted.spec.raters_per_item - campaign.spec.raters_per_item
    if not wanted.spec.goal:
        staying = campaign.pool.units - effect.screens_withdrawn
        slots_added = effect.screens_added * wanted.spec.raters_per_item
        effect.tasks_added = max(0, slots_added - effect.judgments_restored)
        effect.tasks_added += max(0, more_raters) * staying
    if dry_run:
        return effect
    # Before the new number is stored, so that a second run still sees the difference.
    if more_raters and not wanted.spec.goal:
        _set_raters(wanted)
    _store_settings(campaign, wanted)
    if records:
        contents = match_items(campaign, records(lambda _warning: None), progress, write=True)
        record_contents(campaign, contents, effect.warnings)
    invite(campaign, list(campaign.spec.annotators))
    log(campaign, user, gettext_noop("Updated the campaign"), "\n".join(effect.lines()))
    return effect


def _refuse_other_meaning(campaign: Campaign, wanted: Campaign) -> None:
    old, new = campaign.protocol, wanted.protocol
    if old.meaning() != new.meaning() or any(
        getattr(old, name) != getattr(new, name) for name in _FIXED_OF_PROTOCOL
    ):
        raise InputError(
            _(
                "The protocol, its questions or their scales differ, so earlier answers would mean "
                "something else. Clone the campaign, or create a new one from this file."
            )
        )
    for name in _FIXED_SETTINGS:
        if getattr(campaign.spec, name) != getattr(wanted.spec, name):
            raise InputError(
                _("`%(setting)s` cannot change after launch. Put it back, or clone the campaign.")
                % {"setting": name}
            )


def _of_settings(campaign: Campaign, wanted: Campaign) -> Effect:
    old, new = campaign.spec.model_dump(mode="json"), wanted.spec.model_dump(mode="json")
    changed = [name for name in new if name != "data" and old[name] != new[name]]
    values = {name: [old[name], new[name]] for name in changed if name in SHORT_SETTINGS}
    return Effect(settings_changed=changed, setting_values=values)


def _describe(effect: Effect, campaign: Campaign, contents: Contents) -> None:
    effect.systems_added = [name for name in contents.systems if name not in campaign.systems]
    effect.systems_withdrawn = [name for name in campaign.systems if name not in contents.systems]
    effect.systems_replaced = [name for name in campaign.systems if name in contents.replaced]
    for field in fields(effect):
        if field.name in contents.counts:
            setattr(effect, field.name, contents.counts[field.name])


def _set_raters(campaign: Campaign) -> None:
    units = Unit.objects.filter(item__campaign=campaign, withdrawn=False)
    wanted = {
        unit_id: slots.slots_wanted(campaign, stage, locked) + extra
        for unit_id, stage, locked, extra in units.values_list(
            "pk", "stage", "locked", "extra_slots"
        )
    }
    slots.set_slots(campaign, wanted)


def _store_settings(campaign: Campaign, wanted: Campaign) -> None:
    def wording(one: Campaign) -> tuple[object, ...]:
        return one.protocol.instructions, one.protocol.questions

    touch(
        campaign,
        title=wanted.title,
        settings=wanted.settings,
        protocol_settings=wanted.protocol_settings,
        instructions_version=campaign.instructions_version + (wording(campaign) != wording(wanted)),
    )

"""A change that a researcher asks for in the browser or through the API."""

from dataclasses import dataclass, field
from typing import Any

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from annotations.campaigns.models import Campaign
from annotations.collection.setup.additions import with_items, with_systems
from annotations.collection.setup.effects import Effect
from annotations.collection.setup.keys import entry_by_entry
from annotations.collection.setup.records import EditedRecords, FileRecords, without_systems
from annotations.collection.setup.update import change_settings, match_file
from annotations.studio import campaign_files
from annotations.studio.uploads import Upload
from evalhub.core.declarations import AfterLaunch, declared
from evalhub.core.progress import Progress
from evalhub.errors import InputError
from evalhub.formats.campaign_reading import parse_campaign


@dataclass
class Change:
    """Other `settings`, and at most one change to the texts. Paths are within an upload."""

    settings: dict[str, Any] = field(default_factory=dict)
    systems: dict[str, Any] | None = None
    """A campaign file's `data`, with systems to add or replace."""
    items: dict[str, Any] | None = None
    """The same, with items to add."""
    withdraw: list[str] = field(default_factory=list)
    file: str = ""
    """A campaign file that says everything."""
    force: bool = False
    """The file wins where the browser or the API has set something else."""
    version: str | None = None
    """That of the effect which was shown."""

    def make(
        self, campaign: Campaign, upload: Upload, user: User, dry_run: bool, progress: Progress
    ) -> Effect:
        how: dict[str, Any] = {"dry_run": dry_run, "version": self.version, "progress": progress}
        if self.file:
            specs, folder = campaign_files.read(upload, self.file)
            return match_file(campaign, specs, folder, user, confined=True, force=self.force, **how)
        check_keys(self.settings)
        records = self._records(campaign, upload)
        return change_settings(
            campaign, entry_by_entry(self.settings), user, records=records, **how
        )

    def _records(self, campaign: Campaign, upload: Upload) -> EditedRecords | None:
        if self.withdraw:
            _check_systems(campaign, self.withdraw)
            return without_systems(campaign, self.withdraw)
        if not (data := self.systems or self.items):
            return None
        if reach := campaign.spec.data.model_dump(include={"context_segments"}, exclude_none=True):
            data = reach | data
        [spec] = parse_campaign(campaign.settings | {"data": data, "sample": None})
        files = FileRecords(spec, upload.files, confined=True, running=campaign)
        return with_systems(campaign, files) if self.systems else with_items(campaign, files)


def check_keys(settings: dict[str, Any]) -> None:
    names = {str(key).partition(".")[0] for key in settings}
    rules = {declared(name).after_launch for name in names}
    if "pairs" in names or AfterLaunch.NEEDS_FILES in rules:
        raise InputError(_("These keys need their files. Send a whole campaign file instead."))


def _check_systems(campaign: Campaign, names: list[str]) -> None:
    if unknown := [name for name in names if name not in campaign.systems]:
        raise InputError(
            _("There is no system %(name)s. The campaign has: %(systems)s.")
            % {"name": unknown[0], "systems": ", ".join(campaign.systems)}
        )

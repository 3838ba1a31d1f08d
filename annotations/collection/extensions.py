"""How the apps above this one take part in collection."""

import random
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User

from annotations.campaigns.models import Campaign
from annotations.collection.models import Annotator
from annotations.collection.tasks import LoadedTask, PlannedTask
from evalhub.formats.campaign_file import CampaignFile
from evalhub.protocols import Protocol


class Refused(Exception):
    """Someone may not join. The message is shown to them, with a way back if there is one."""

    def __init__(self, message: str, url: str = "") -> None:
        super().__init__(message)
        self.url = url


class Extension:
    """Subclass, override what is needed, and `register` it in the app's `ready`."""

    def complete(
        self, spec: CampaignFile, user: User | None, campaign: Campaign | None
    ) -> CampaignFile:
        """Fill in what the settings only name. `campaign` is the one that they would change."""
        return spec

    def check(self, spec: CampaignFile, protocol: Protocol) -> None:
        """Raise `InputError` if this app's part of a campaign file is wrong."""

    def check_user(
        self, before: CampaignFile | None, spec: CampaignFile, user: User | None
    ) -> None:
        """Raise `InputError` if `user`, or a command, may not ask for what is new in `spec`."""

    def settings_of_copy(self, original: Campaign) -> dict[str, Any]:
        """The settings in which a copy differs from its original."""
        return {}

    def stored_items(self, campaign: Campaign) -> None:
        """Called once an import, a copy or a change has stored the items."""

    def read_files(self, campaign: Campaign, folder: Path, confined: bool) -> list[str]:
        """Read this app's files once the items are stored, and return any warnings."""
        return []

    def size_notes(self, campaign: Campaign, screens: int, characters: int) -> list[str]:
        """What a researcher should know before a campaign of this size is created."""
        return []

    def change_notes(self, before: Campaign, after: Campaign) -> list[str]:
        """What a researcher should know before other settings are saved."""
        return []

    def changing(self, before: Campaign, after: Campaign) -> None:
        """Called in the transaction that stores other settings. The pool is locked."""

    def settings_saved(
        self, before: CampaignFile | None, after: Campaign, user: User | None
    ) -> None:
        """Called in the transaction that creates a campaign, or stores other settings."""

    def applies(self, campaign: Campaign) -> bool:
        """Whether it takes part in joining and work. Asked on every request: query nothing."""
        return True

    def identify(self, campaign: Campaign, parameters: Mapping[str, str]) -> str:
        """The panel id in a join link, or "". May raise `Refused`."""
        return ""

    def admit(self, campaign: Campaign, external_id: str, cookies: Mapping[str, str]) -> None:
        """Raise `Refused` to keep out someone who has not joined before."""

    def joined(self, annotator: Annotator, parameters: Mapping[str, str]) -> None:
        """Called each time someone comes through the join link."""

    def required_page(self, annotator: Annotator) -> str:
        """The path of a page that must come before the next lease, or ""."""
        return ""

    def entry_tasks(self, annotator: Annotator) -> list[PlannedTask]:
        """Tutorial or test tasks to serve before any lease. The annotator's row is locked."""
        return []

    def control_share(self, campaign: Campaign) -> float:
        """The share of all tasks that `mix` adds."""
        return 0.0

    def mix(
        self, annotator: Annotator, tasks: list[PlannedTask], rng: random.Random
    ) -> list[PlannedTask]:
        """Add controls to a lease, keeping the order of its tasks. The pool is locked."""
        return tasks

    def feedback(
        self, annotator: Annotator, task: LoadedTask, answers: dict[str, Any]
    ) -> dict[str, Any] | None:
        """Called once a tutorial or test answer is stored, and again if it is sent again."""
        return None

    def came_back_late(self, annotator: Annotator) -> None:
        """Their lease had lapsed, and they have answered or skipped a task after the close."""

    def more_work_may_come(self, campaign: Campaign) -> bool:
        """Whether someone with nothing to do should wait rather than leave."""
        return False

    def ending(self, annotator: Annotator, state: str) -> dict[str, str]:
        """The `message`, `code` or `url` for someone who is `waiting`, `done` or `stopped`."""
        return {}

    def erase_identity(self, annotator: Annotator, user: User) -> str:
        """Erase who they are, and return their new name; or "" if that is another app's job."""
        return ""

    def team_links(self, campaign: Campaign) -> list[dict[str, str]]:
        """The `name`, `url` and `token` of each team that submits outputs."""
        return []

    def bot_key(self, campaign: Campaign, bot: str) -> str:
        """The API key of a bot that names none of the operator's, if it has one."""
        return ""

    def report_options(self, campaign: Campaign) -> dict[str, Any]:
        """Entries for the report's `Design.options`. Call `mark_changed` when they change."""
        return {}


EXTENSIONS: list[Extension] = []


def register(extension: Extension) -> None:
    EXTENSIONS.append(extension)


def completed(
    spec: CampaignFile, user: User | None, campaign: Campaign | None = None
) -> CampaignFile:
    for extension in EXTENSIONS:
        spec = extension.complete(spec, user, campaign)
    return spec


def own_key_of(campaign: Campaign, bot: str) -> str:
    return next(filter(None, (extension.bot_key(campaign, bot) for extension in EXTENSIONS)), "")


def erase_identity(annotator: Annotator, user: User) -> str:
    return next(filter(None, (one.erase_identity(annotator, user) for one in EXTENSIONS)))


def extensions_of(campaign: Campaign) -> list[Extension]:
    return [extension for extension in EXTENSIONS if extension.applies(campaign)]


def control_share(campaign: Campaign) -> float:
    return sum(extension.control_share(campaign) for extension in extensions_of(campaign))


def read_other_files(campaign: Campaign, folder: Path, confined: bool = False) -> list[str]:
    return [line for one in EXTENSIONS for line in one.read_files(campaign, folder, confined)]

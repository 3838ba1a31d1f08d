"""Imports, changes and removals that are cut short, or meet other work."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from annotations.accounts.services import first_owner
from annotations.campaigns.models import Campaign
from annotations.collection import jobs
from annotations.collection.loaded_annotator import LoadedAnnotator
from annotations.collection.models import Judgment
from annotations.collection.setup import create, update
from annotations.collection.setup.records import without_systems
from annotations.collection.setup.removal import delete_campaign
from annotations.collection.setup.update import change_settings
from evalhub.errors import InputError
from evalhub.formats.campaign_reading import read_campaign_file
from tests.studio.world import run_jobs
from tests.support.campaigns import raters
from tests.support.site import score


def sweep_an_hour_later():
    Campaign.objects.update(changed_at=timezone.now() - timedelta(hours=1))
    jobs.find_abandoned_imports()
    run_jobs()


def interrupt(*arguments):
    raise KeyboardInterrupt


def on_its_own_connection(work):
    try:
        return work()
    finally:
        connection.close()


def test_a_killed_import_gives_up_its_name_at_once(launch, monkeypatch):
    with monkeypatch.context() as killed:
        killed.setattr(create, "_finish", interrupt)
        killed.setattr(create, "remove_campaign", lambda campaign: None)
        with pytest.raises(KeyboardInterrupt):
            launch(name="news")
    again = launch(name="news")
    assert again.slug == "news"
    sweep_an_hour_later()
    assert list(Campaign.objects.all()) == [again]


def test_a_long_import_keeps_its_finished_pairs_and_their_names(launch):
    path, rivals = launch.file(name="news", pairs=["en-de", "en-zh"]), []

    def meanwhile(stage, done, total):
        if Campaign.objects.count() == 2:
            sweep_an_hour_later()
            rivals.append(launch(name="news-en-de").slug)

    create.create_campaigns(
        read_campaign_file(path), path.parent, first_owner(), progress=meanwhile
    )
    pairs = Campaign.objects.exclude(group="").order_by("pk")
    assert [(one.slug, one.items.count()) for one in pairs] == [
        ("news-en-de", 4),
        ("news-en-zh", 4),
    ]
    assert rivals == ["news-en-de-2"]


def test_the_sweep_finishes_an_interrupted_change_of_raters(launch, monkeypatch):
    campaign = launch(raters_per_item=1)
    with monkeypatch.context() as killed:
        killed.setattr(update, "fit_slots", interrupt)
        with pytest.raises(KeyboardInterrupt):
            change_settings(campaign, {"raters_per_item": 2})
    jobs.find_interrupted_changes()
    run_jobs()
    campaign.refresh_from_db()
    assert (campaign.slots.count(), campaign.unfinished_change) == (16, None)


def test_two_changes_of_texts_never_run_at_once(launch):
    campaign = launch()

    def meanwhile(stage, done, total):
        other = Campaign.objects.get(pk=campaign.pk)
        change_settings(other, {}, records=without_systems(other, ["B"]))

    with pytest.raises(InputError, match="still running"):
        change_settings(campaign, {}, records=without_systems(campaign, ["A"]), progress=meanwhile)


@pytest.mark.django_db(transaction=True)
def test_settings_saved_at_once_are_all_kept(launch):
    campaign = launch()
    changes = {"max_tasks": 50, "quality.tries": 3, "quality.consent": "Yes", "language": "de"}

    def save(key):
        change_settings(Campaign.objects.get(pk=campaign.pk), {key: changes[key]})

    with ThreadPoolExecutor(len(changes)) as threads:
        list(threads.map(lambda key: on_its_own_connection(lambda: save(key)), changes))
    spec = Campaign.objects.get().spec
    assert (spec.max_tasks, spec.language) == (50, "de")
    assert spec.quality == {"tries": 3, "consent": "Yes"}


@pytest.mark.django_db(transaction=True)
def test_deleting_waits_for_an_answer_that_is_being_stored(launch, monkeypatch):
    campaign = launch()
    [person] = raters(campaign, 1)
    task, save = person.work()["task"], LoadedAnnotator.save
    storing = threading.Event()

    def save_slowly(annotator):
        save(annotator)
        if not storing.is_set():
            storing.set()
            time.sleep(0.5)

    monkeypatch.setattr(LoadedAnnotator, "save", save_slowly)
    with ThreadPoolExecutor(1) as thread:
        sent = thread.submit(on_its_own_connection, lambda: person.send(task, score(5)(task)))
        assert storing.wait(60)
        with pytest.raises(InputError, match="cannot be deleted"):
            delete_campaign(campaign)
    assert (sent.result().status_code, Judgment.objects.count()) == (200, 1)

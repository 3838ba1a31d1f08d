"""One of everything that a route can name, and the rule of each route."""

import pkgutil
from importlib import import_module

import lxml.html
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from annotations.accounts.services import create_token, first_owner, researcher
from annotations.analysis.reports import current_report
from annotations.campaigns.models import Membership
from annotations.campaigns.services import mark_changed
from annotations.collection.models import Task
from annotations.jobs.models import Job
from annotations.jobs.runner import run_job
from tests.studio import rules
from tests.support.campaigns import raters
from tests.support.site import score

RULE_MODULES = [
    import_module(f"{rules.__name__}.{module.name}")
    for module in pkgutil.iter_modules(rules.__path__)
]
RULES = {name: rule for module in RULE_MODULES for name, rule in module.RULES.items()}


def routes(patterns=None, namespace="", parameters=()):
    """Each route's name, with the parameters in its address."""
    found = {}
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        own = (*parameters, *entry.pattern.regex.groupindex)
        if isinstance(entry, URLResolver):
            inner = f"{namespace}{entry.namespace}:" if entry.namespace else namespace
            inside = routes(entry.url_patterns, inner, own)
        else:
            inside = {f"{namespace}{entry.name or entry.pattern}": own}
        assert not inside.keys() & found.keys(), "two routes share a name, and so a rule"
        found |= inside
    return found


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


def with_token(user):
    return Client(headers={"Authorization": f"Bearer {create_token(user, 'tests')}"})


def file(name, text):
    return SimpleUploadedFile(name, text.encode() if isinstance(text, str) else text)


def run_jobs():
    """Do here what a worker would."""
    for job in Job.objects.filter(state="queued").order_by("created_at"):
        run_job(job.pk)


class World:
    def __init__(self, launch):
        self.launch = launch
        self.campaign = launch(raters_per_item=2)
        mark_changed(self.campaign, group="all-pairs")
        self.users = {"owner": first_owner(), "outsider": researcher("outsider")}
        for role in ("editor", "viewer"):
            self.users[role] = researcher(role)
            Membership.objects.create(campaign=self.campaign, user=self.users[role], role=role)
        finished, working = raters(self.campaign, 2)
        finished.answer(
            lambda task: score(len(task["source"]) + ord(task["outputs"][0]["text"][0]))(task)
        )
        working.answer(score(50), most=2)
        self.annotator = working.annotator
        self.task = Task.objects.get(public_id=working.work()["task"]["id"])
        current_report(self.campaign)

    def addresses(self):
        """A working address for each route that has a rule."""
        found, parameters = {}, routes()
        for module in RULE_MODULES:
            given = module.arguments(self) if hasattr(module, "arguments") else {}
            for name in module.RULES:
                # A route's own arguments stand under its name.
                values = {"slug": self.campaign.slug, **given, **given.get(name, {})}
                found[name] = reverse(name, kwargs={key: values[key] for key in parameters[name]})
        return found


def filled_in(page, having):
    """What a browser would send from the page's first form with a control named `having`."""
    form = lxml.html.fromstring(page.text).xpath(f"//form[.//*[@name='{having}']]")[0]
    for template in form.xpath(".//template"):
        template.drop_tree()
    values = {}
    for name, value in form.form_values():
        values.setdefault(name, []).append((value or "").replace("\n", "\r\n").removeprefix("\r\n"))
    return values

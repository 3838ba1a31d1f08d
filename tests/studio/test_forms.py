"""Every form: a faulty value loses none of the others, and a repeat does nothing twice."""

import copy
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from urllib.parse import urljoin

import lxml.html
import pytest
from django import forms
from django.db import connection, transaction
from django.test import Client, override_settings

from annotations.accounts.models import ApiToken
from annotations.analysis.reports import current_report
from annotations.campaigns.models import Campaign, Invitation
from annotations.collection.annotators import invite
from annotations.collection.links import personal_url
from annotations.collection.setup.update import match_file
from annotations.jobs.models import Job
from annotations.prolific import services as prolific
from annotations.submissions.organising import close
from evalhub.core.paths import TEMPLATES
from evalhub.formats.campaign_reading import read_campaign_file
from tests.judges.models import harsh_model, people_judge, texts
from tests.studio.changing import text_file
from tests.studio.world import RULES, file, filled_in, run_jobs, signed_in
from tests.submissions.task import write_task
from tests.support.campaigns import raters
from tests.support.endpoint import endpoint
from tests.support.needs import ROOT
from tests.support.prolific import KEY, fake_prolific
from tests.support.site import outputs

TYPED_IN = (
    ".//textarea[@name] | "
    ".//input[@name][not(@readonly or @type='hidden' or @type='checkbox' or @type='radio')]"
)
FAULTY = {"number": ["-7", "1e30"], "file": [""], "text": ["?", "\0"], "password": ["\0"]}
"""Some pass a form's own checks, and are refused only by the service behind it."""
GOOD = {
    "currency": "EUR",
    "deadline": "2099-05-31 AoE",
    "email": "mei@example.org",
    "metrics": "chrf",
    "with_options": "rouge2:stem=yes",
    "more": "markdown: true",
    "language": "de",
    "source_language": "en",
    "url": "http://127.0.0.1:9/v1",
    "redirects_": "https://panel.example/done",
    "answer": "70..100",
    **dict.fromkeys(
        ["key_env", "pairs", "sample_by", "control_variate", "accept", "budget", "negligible"], ""
    ),
}
"""By the start of a field's name, where a plain word will not do."""
ERRORS = (
    "//*[contains(@class, 'error') or contains(@class, 'notice bad') or @class='refused']"
    "[normalize-space()][not(ancestor-or-self::*[@hidden or self::noscript or self::template])]"
)
VALIDATOR_OR_YAML = re.compile(
    r"Input should|should match|should have|pydantic|\b[a-z_]+: [a-z_.]+: |`[a-z_]+[`:]"
)


@dataclass
class Sending:
    """One of a page's forms, filled in as a person might."""

    browser: Client
    page: str
    form: lxml.html.FormElement

    def __post_init__(self):
        self.typed = self.form.xpath(TYPED_IN)
        self.values = {}
        for name, value in self.form.form_values():
            self.values.setdefault(name, []).append((value or "").removeprefix("\n"))
        for control in self.typed:
            self.values[control.name] = [good_value(control)]
        for box in self.form.xpath(".//input[@type='checkbox']")[:1]:
            self.values[box.name] = [] if box.checked else [box.get("value", "on")]
        for menu in self.form.xpath(".//select[not(@multiple)]"):
            self.values[menu.name] = [menu.value or menu.value_options[-1]]
        button = self.form.xpath(".//button[not(@type='button' or @formaction)]")
        if button and button[0].get("name"):
            self.values[button[0].get("name")] = [button[0].get("value", "")]

    def send(self, faulty, value):
        values = self.values | {faulty.name: [value]}
        for control in self.typed:
            if kind_of(control) == "file":
                name = f"{control.name}.txt"
                values[control.name] = file(name, "" if control is faulty else "One\nTwo\n")
        send = self.browser.post if self.form.method == "POST" else self.browser.get
        response = send(urljoin(self.page, self.form.action or ""), values, follow=True)
        if "data-refresh" in response.text and response.redirect_chain:
            run_jobs_that_check()
            response = self.browser.get(response.request["PATH_INFO"], follow=True)
        return response

    def lost(self, faulty, page):
        """The other values that the page after a refusal no longer holds."""
        again = page.xpath(f"//form[.//*[@name='{faulty.name}']]") or page.xpath("//form")
        held = {pair for form in again for pair in form.form_values()}
        held = {(name, (value or "").removeprefix("\n")) for name, value in held}
        lost = []
        for control in self.form.xpath(f"{TYPED_IN} | .//select | .//input[@type='checkbox']"):
            name, kind = control.name, kind_of(control)
            if control is faulty or kind == "password":
                continue
            if kind == "file":
                is_held = any(f"{name}.txt" in form.text_content() for form in again)
            else:
                is_held = all((name, one) in held for one in self.values.get(name, []) if one)
            if not is_held:
                lost.append(name)
        return lost


def kind_of(control):
    return control.get("type") if control.get("type") in ("number", "file", "password") else "text"


def good_value(control):
    if known := [value for start, value in GOOD.items() if control.name.startswith(start)]:
        return known[0]
    if kind_of(control) == "number":
        return str(max(int(float(control.get("min", 0))), 4))
    return control.value.removeprefix("\n") if control.name == "text" else "Typed"


def run_jobs_that_check():
    Job.objects.exclude(kind__startswith="studio.").delete()
    run_jobs()


def with_a_new_checkpoint(launch):
    """People and a judge have seen one system, and only the judge the other."""
    with endpoint(harsh_model) as model, override_settings(EVALHUB_ALLOWED_ENDPOINTS=["127.0.0.1"]):
        judge = {"url": model.url, "model": "m"}
        campaign = launch(texts(2, old=60), judge=judge)
        people_judge(campaign)
        path = launch.file(texts(2, old=60, new=40), judge=judge, raters_per_item=0)
        match_file(campaign, read_campaign_file(path), path.parent)
        current_report(campaign)
    return campaign


def pages_of(world):
    """Every route as its owner and as a stranger sees it, and the pages that need more."""
    owner, campaign = signed_in(world.users["owner"]), world.campaign
    home = f"/campaigns/{campaign.slug}/"
    addresses = world.addresses()
    prolific.set_key(campaign, KEY, world.users["owner"])
    disputed = world.launch(outputs("A", 1), protocol="adequacy_fluency", references=["One"])
    for number, person in enumerate(raters(disputed, 2)):
        both = {question.name: 1 + 4 * number for question in disputed.protocol.questions}
        person.answer(lambda task, both=both: {"a": both})
    questions = [{"name": name, "prompt": name} for name in ("age", "job")]
    [newcomer] = invite(world.launch(quality={"background": questions}), ["newcomer"])
    annotator = Client()
    annotator.get(personal_url(newcomer))
    adding = {"change": "systems", "systems-outputs": [text_file(n, "wxyz") for n in "CD"]}
    whole = {"campaign": file("c.yaml", "name: whole\nprotocol: chat_quality\nraters_per_item: x")}
    setup = addresses["studio:setup"]
    question = {"question-TOTAL_FORMS": 1, "question-0-prompt": "Is it kind?"}
    owner.post(setup, filled_in(owner.get(setup), "protocol") | question)
    for name, address in addresses.items():
        if not address.startswith("/api/") and (rule := RULES[name].get("GET")):
            yield Client() if rule == "anyone" else owner, address
    yield owner, f"{home}quality/checks/background/"
    yield owner, f"/campaigns/{disputed.slug}/outputs/?adjudicate=1"
    yield owner, owner.post(f"{home}settings/", adding).url
    yield owner, owner.post("/new/", whole | {"send": "whole"}).url
    chat = world.launch(
        write_task(world.launch.folder / "chat", protocol="interactive_ssa", metrics=[])
    )
    yield Client(), f"/teams/{chat.shared_task.teams.first().token}/"
    closed = world.launch(write_task(world.launch.folder / "closed"))
    close(closed.shared_task, world.users["owner"])
    yield owner, f"/campaigns/{closed.slug}/submissions/"
    documents = world.launch(outputs("AB", 2), documents=["one", "two"], screen="document")
    yield owner, f"/campaigns/{documents.slug}/assignments/"
    yield owner, f"/campaigns/{with_a_new_checkpoint(world.launch).slug}/judge/"
    commented = world.launch(outputs("A", 1), questions=["score", {"name": "why", "type": "text"}])
    raters(commented, 1)[0].answer(lambda task: {"a": {"score": 50, "why": "Fine"}})
    release = f"/campaigns/{commented.slug}/release/"
    owner.post(release, {"texts": "all"})
    run_jobs()
    yield owner, f"{release}texts/"
    yield annotator, f"/work/{newcomer.campaign.slug}/background"


def forms_on(browser, address, templates):
    response = browser.get(address, follow=True)
    if not response["Content-Type"].startswith("text/html") or response.streaming:
        return []
    if "data-refresh" in response.text:
        run_jobs()
        response = browser.get(address, follow=True)
    templates.update(template.name for template in response.templates)
    page = lxml.html.fromstring(response.text)
    for template in page.xpath("//template"):
        template.drop_tree()
    here = response.request["PATH_INFO"]
    return [Sending(browser, here, form) for form in page.forms if form.xpath(TYPED_IN)]


def faults_of(sending):
    """Each field in turn gets faulty values, in a world that the last try has not changed."""
    refusals = 0
    for control in sending.typed:
        for value in FAULTY[kind_of(control)]:
            cookies = copy.deepcopy(sending.browser.cookies)
            with transaction.atomic():
                response = sending.send(control, value)
                transaction.set_rollback(True)
            sending.browser.cookies = cookies
            page = lxml.html.fromstring(response.text)
            errors = page.xpath(ERRORS)
            said = " ".join(error.text_content() for error in errors)
            place = f"{sending.page} with {control.name}={value!r:.12}"
            if response.status_code != 200:
                yield f"{place} answers {response.status_code}"
            elif errors and (lost := sending.lost(control, page)):
                yield f"{place} loses {', '.join(lost)}"
            elif VALIDATOR_OR_YAML.search(said) and control.name not in ("more", "text"):
                yield f"{place} says: {said.strip()}"
            if errors:
                refusals += 1
                break
    if not refusals:
        yield f"{sending.page} refuses no value of {[one.name for one in sending.typed]}"


def forms_that_take_typing(base=forms.BaseForm):
    for form in base.__subclasses__():
        yield from forms_that_take_typing(form)
        widgets = [field.widget for field in getattr(form, "base_fields", {}).values()]
        chosen = forms.Select | forms.CheckboxInput | forms.HiddenInput | forms.RadioSelect
        if form.__module__.startswith("annotations.") and not (
            widgets and all(isinstance(widget, chosen) for widget in widgets)
        ):
            yield form


def test_a_faulty_value_in_any_form_leaves_the_others_there(world, settings, monkeypatch):
    checked, templates, faults = set(), set(), []
    full_clean = forms.BaseForm.full_clean

    def note_and_clean(form):
        if form.is_bound:
            checked.update(type(form).__mro__)
        full_clean(form)

    with fake_prolific() as fake:
        settings.EVALHUB_PROLIFIC_API = fake.url
        found = [one for page in list(pages_of(world)) for one in forms_on(*page, templates)]
        monkeypatch.setattr(forms.BaseForm, "full_clean", note_and_clean)
        unlike = {(one.page, *(control.name for control in one.typed)): one for one in found}
        for sending in unlike.values():
            sending.browser.raise_request_exception = False
            faults += faults_of(sending)
    assert not faults, "\n".join(faults)

    written_by_hand = {
        path.relative_to(folder).as_posix()
        for folder in [TEMPLATES, *ROOT.glob("annotations/*/templates")]
        for path in folder.rglob("*.html")
        if "<form" in (text := path.read_text()) and lxml.html.fromstring(text).xpath(TYPED_IN)
    }
    forgotten = {*forms_that_take_typing(), *written_by_hand} - checked - templates
    assert not forgotten, "Add a page that shows each of these to `pages_of`."


@pytest.mark.parametrize(
    ("page", "typed", "count"),
    [
        ("members/", {"note": "Jon"}, lambda campaign: Invitation.objects.count()),
        ("annotators/", {"count": 1}, lambda campaign: campaign.annotators.count()),
        ("/accounts/", {"name": "lab"}, lambda campaign: ApiToken.objects.count()),
        (
            "quality/checks/background/",
            {"prompt": "Your age"},
            lambda campaign: len(campaign.spec.quality["background"]),
        ),
        (
            "quality/checks/tutorial/",
            {"output1": "Hello", "answer1_0": "70..100"},
            lambda campaign: len(campaign.spec.quality["tutorial"]),
        ),
    ],
    ids=["invitation", "links", "token", "background", "example"],
)
@pytest.mark.django_db(transaction=True)
def test_a_double_click_or_a_reload_does_nothing_twice(owner, launch, page, typed, count):
    address = urljoin(f"/campaigns/{launch().slug}/", page)
    shown = owner.get(address)
    [action] = lxml.html.fromstring(shown.text).xpath(f"//form[.//*[@name='{next(iter(typed))}']]")
    form = filled_in(shown, next(iter(typed))) | typed

    def click(_number):
        tab = Client()
        tab.cookies = copy.deepcopy(owner.cookies)
        try:
            return tab.post(action.action or address, form)
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as threads:
        replies = [*threads.map(click, range(2)), owner.post(action.action or address, form)]
    assert count(Campaign.objects.get()) == 1
    assert len({reply.url for reply in replies}) == 1
    assert 'class="notice good"' in owner.get(replies[-1].url).text


def test_the_same_values_from_a_new_page_are_no_repeat(owner, launch):
    campaign = launch()
    address = f"/campaigns/{campaign.slug}/annotators/"
    for _ in range(2):
        owner.post(address, filled_in(owner.get(address), "count") | {"count": 1})
    assert campaign.annotators.count() == 2


def test_a_corrected_file_of_the_same_size_is_no_repeat(owner, launch):
    address = f"/campaigns/{launch().slug}/settings/"
    form = {"change": "systems", "csrfmiddlewaretoken": "from one page"}
    first, again, corrected = (
        owner.post(address, form | {"systems-outputs": text_file("C.txt", lines)}).url
        for lines in ("abdc", "abdc", "abcd")
    )
    assert first == again != corrected

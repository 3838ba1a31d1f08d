"""The raters' screen in a release opens from a file, and asks nothing of any server."""

from annotations.collection.setup.create import unsaved_campaign
from annotations.handover.gathering import screen_page
from annotations.studio.previews import task_of
from evalhub.core.items import ItemRecord, OutputRecord
from evalhub.formats.campaign_reading import parse_campaign


def test_the_screen_opens_without_a_server(new_page, tmp_path):
    # Markdown makes the page fetch further scripts and styles once it runs.
    questions = [{"name": "errors", "type": "spans"}, {"name": "score", "type": "slider"}]
    questions.append({"name": "tone", "type": "choice", "labels": ["Formal", "Casual", "Rude"]})
    keys = {"name": "Study", "protocol": "esa", "markdown": True, "questions": questions}
    campaign = unsaved_campaign(parse_campaign(keys)[0])
    task = task_of(
        campaign.protocol, ItemRecord("1", [OutputRecord("A", "**Good** day")], "Guten Tag")
    )
    file = tmp_path / "screen.html"
    file.write_text(screen_page(campaign, task), "utf-8")
    page, asked = new_page(), []
    page.on("request", lambda sent: asked.append(sent.url))
    page.goto(file.as_uri())
    page.get_by_text("Guten Tag").wait_for()
    assert page.locator("#task strong", has_text="Good").count() == 1
    assert page.get_by_role("slider").count() == 1
    page.emulate_media(media="print")
    sticking_out = "all => all.filter(one => one.scrollWidth > one.clientWidth + 1).length"
    assert page.locator(".option").count() >= 3
    assert page.locator(".option").evaluate_all(sticking_out) == 0
    assert [url for url in asked if not url.startswith("data:")] == [file.as_uri()]

from playwright.sync_api import expect

from tests.support.annotator import AnnotatorPage
from tests.support.site import outputs, write_campaign


def test_a_task_begun_on_a_phone_is_finished_in_another_browser(site, new_page, tmp_path):
    made = site.create(
        write_campaign(tmp_path, outputs("A", 1), protocol="post_edit"), annotators=0
    )
    phone = AnnotatorPage(new_page(width=390, height=800, has_touch=True))
    phone.page.goto(made["join_url"])
    phone.page.get_by_label("Your name").fill("on the train")
    phone.page.get_by_role("button", name="Start").click()
    with phone.page.expect_response("**/draft"):
        phone.page.locator("#task textarea").fill("半句 so far")
    phone.page.get_by_text("on another device").click()
    qr_code = phone.page.get_by_alt_text("QR code")
    qr_code.scroll_into_view_if_needed()
    expect(qr_code).not_to_have_js_property("naturalWidth", 0)

    laptop = AnnotatorPage(new_page(), phone.page.locator("#personal").inner_text())
    expect(laptop.page.locator("#task textarea")).to_have_value("半句 so far")
    laptop.answer({"a": {"edit": "整句"}})
    (row,) = site.export(made["campaign"])
    assert (row["rater"], row["edit"]) == ("on the train", "整句")

"""Scrolls, stray keys and abandoned drags change no answer."""

import pytest
from playwright.sync_api import expect

from tests.support.finger import Finger, at
from tests.support.site import outputs

LONG = "A long text makes the page scroll. " * 25
RANKS = """cards => Object.fromEntries(cards.map((card) =>
    [card.dataset.key, +card.querySelector(":checked")?.value || null]))"""
EVERY_DROP = """async () => {
    const { ranksAfterDrop } = await import("/static/questions/rank/after_drop.js");
    const keys = ["a", "b", "c", "d"], faults = [];
    let tried = 0;
    for (let code = 0; code < 5 ** 4; code++) {
        const pick = (key, n) => [key, Math.floor(code / 5 ** n) % 5 || undefined];
        const before = Object.fromEntries(keys.map(pick));
        for (const moved of keys) for (const target of keys.filter((key) => key !== moved))
        for (const [drop, side] of [["before", -1], ["tie", 0], ["after", 1]]) {
            const after = ranksAfterDrop(before, moved, target, drop);
            const picked = keys.filter((key) => key !== moved && before[key]);
            const order = (ranks, x, y) => Math.sign(ranks[x] - ranks[y]);
            const isKept = (x, y) => order(before, x, y) === order(after, x, y);
            const isRight = after
                ? order(after, moved, target) === side
                    && picked.every((x) => picked.every((y) => isKept(x, y)))
                    && keys.every((key) => [1, 2, 3, 4, undefined].includes(after[key]))
                : !before[moved] && !before[target];
            if (!isRight) faults.push({ before, moved, target, drop, after });
            tried++;
        }
    }
    return [tried, faults.slice(0, 3)];
}"""


@pytest.fixture
def phone(new_page):
    return new_page(390, 700, has_touch=True, is_mobile=True)


def ranks(page):
    return page.locator(".output").evaluate_all(RANKS)


def card(page, key):
    return page.locator(f'.output[data-key="{key}"]')


def test_a_finger_that_scrolls_over_a_slider_leaves_it_alone(begin, phone):
    begin({"A": [LONG]}, phone)
    slider, readout, finger = phone.get_by_role("slider"), phone.locator("output"), Finger(phone)
    slider.scroll_into_view_if_needed()
    finger.swipe(at(slider, 0.15), dy=60)
    assert readout.inner_text() == "–"
    phone.keyboard.type("94")
    slider.scroll_into_view_if_needed()
    scrolled = phone.evaluate("scrollY")
    finger.swipe(at(slider, 0.15), dx=6, dy=90)
    assert phone.evaluate("scrollY") < scrolled
    assert (readout.inner_text(), slider.input_value()) == ("94", "94")
    slider.scroll_into_view_if_needed()
    finger.swipe(at(slider, 0.5), dx=-170, dy=8)
    assert readout.inner_text() == "0"


def test_a_tap_on_the_middle_sets_an_unset_slider(begin, commands, phone):
    annotator = begin(outputs("A", 1), phone)
    phone.get_by_role("slider").tap()
    expect(phone.locator("output")).to_have_text("50")
    annotator.submit()
    assert [row["value"] for row in commands.judgments(annotator.slug)] == [50]


def test_a_typed_number_can_be_mended_and_negative(begin):
    question = {"name": "score", "type": "slider", "minimum": -50, "anchors": {}}
    page = begin(outputs("A", 1), questions=[question]).page
    for keys, shown in [
        ("7 Backspace 8", "8"),
        ("Delete 7 5 Backspace 8", "78"),
        ("Backspace Backspace", "–"),
        ("- 2 0", "-20"),
        ("ArrowRight 3", "3"),
    ]:
        for key in keys.split():
            page.keyboard.press(key)
        assert page.locator("output").inner_text() == shown, keys


def test_a_drop_keeps_the_ranks_that_were_picked(begin, commands):
    annotator = begin(outputs("ABCD", 1), protocol="ranking")
    page = annotator.page
    page.keyboard.type("412")
    card(page, "d").locator(".handle").drag_to(card(page, "c"), force=True)
    assert ranks(page) == {"a": 4, "b": 1, "c": 2, "d": 2}
    annotator.submit()
    stored = sorted((row["position"], row["value"]) for row in commands.judgments(annotator.slug))
    assert stored == [(0, 4), (1, 1), (2, 2), (3, 2)]
    assert page.evaluate(EVERY_DROP) == [22_500, []]


def test_a_drag_can_be_abandoned(begin):
    page = begin(outputs("ABC", 1), protocol="ranking").page
    handle = at(card(page, "c").locator(".handle"))
    for abandon in (
        lambda: page.keyboard.press("Escape"),
        lambda: page.mouse.move(*handle),
        lambda: page.mouse.move(5, handle[1] - 100),
    ):
        page.mouse.move(*handle)
        page.mouse.down()
        page.mouse.move(*at(card(page, "a"), down=0.1), steps=2)
        expect(page.locator("[data-drop]")).to_have_count(1)
        abandon()
        page.mouse.up()
        assert ranks(page) == dict.fromkeys("abc")


def test_a_finger_scrolls_along_the_handles_and_drags_only_after_a_hold(begin, phone):
    begin(outputs("ABC", 1), phone, protocol="ranking", source=[LONG])
    finger, handle = Finger(phone), card(phone, "b").locator(".handle")
    expect(phone.get_by_text("Hold a handle")).to_be_visible()
    card(phone, "c").scroll_into_view_if_needed()
    scrolled = phone.evaluate("scrollY")
    finger.swipe(at(handle), dy=120)
    assert ranks(phone) == dict.fromkeys("abc")
    assert phone.evaluate("scrollY") < scrolled
    card(phone, "c").scroll_into_view_if_needed()
    finger.press(at(handle))
    phone.wait_for_selector(".dragged")
    finger.move(at(card(phone, "a"), 0.1, 0.1))
    finger.lift()
    expect(phone.locator(".output").first).to_have_attribute("data-key", "b")
    assert ranks(phone) == {"b": 1, "a": 2, "c": 3}

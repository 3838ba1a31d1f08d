"""Take the manual's screenshots from the demo: `python -m benchmarks.screenshots`."""

import io
import re
import shutil
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

from tests.support.needs import ROOT
from tests.support.site import Site

IMAGES = ROOT / "docs" / "images"
TEXTS = ROOT / "examples" / "data" / "de-en"
FINISHED = "/campaigns/finished-example-simulated-raters"
WIDTH = 1200
# Model-labelled: how an output begins, its wrong word, the key of that error's severity, a score.
JUDGED = {
    "Hey, have you": (None, None, "95"),
    "Tell me, do you": ("already", "1", "80"),
    "Say, do you": ("before", "2", "35"),
    "My sister is changing": ("clothes", "2", "20"),
}


def save(page: Page, name: str, height: int) -> None:
    page.set_viewport_size({"width": WIDTH, "height": height})
    page.wait_for_load_state("networkidle")
    page.mouse.move(0, 0)
    page.evaluate("document.activeElement.blur(); scrollTo(0, 0)")
    image = Image.open(io.BytesIO(page.screenshot(animations="disabled"))).convert("RGB")
    image.quantize(kmeans=1).save(IMAGES / f"{name}.png", optimize=True)


def researchers_pages(page: Page) -> None:
    page.goto(f"{FINISHED}/report/")
    page.get_by_text("Head to head").first.wait_for(state="attached")
    save(page, "report", 988)
    for name, tab, height in (
        ("outputs", "outputs", 765),
        ("raters", "quality", 765),
        ("metrics", "metrics", 565),
    ):
        page.goto(f"{FINISHED}/{tab}/")
        save(page, name, height)

    page.goto("/plan/")
    page.get_by_label("Systems", exact=True).fill("3")
    page.get_by_label("The difference to find").fill("5")
    page.get_by_role("button", name="Work it out").click()
    save(page, "plan", 730)


def first_study(page: Page) -> str:
    """Set up the study of docs/first-study.md, and return its link."""
    page.goto("/new/")
    systems = [TEXTS / f"{name}.txt" for name in ("aspen", "birch", "cedar")]
    page.get_by_label("System outputs").set_input_files(systems)
    page.get_by_label("Source", exact=True).set_input_files(TEXTS / "source.txt")
    page.get_by_role("button", name="Continue").click()
    for label, value in (
        ("Name", "German to English"),
        ("Source language", "de"),
        ("Output language", "en"),
        ("Raters for each output", "2"),
    ):
        page.get_by_label(label, exact=True).first.fill(value)
    page.keyboard.press("Tab")
    page.frame_locator("iframe").get_by_text("German to English").first.wait_for()
    save(page, "setup", 1000)

    page.get_by_role("button", name="Open the campaign").click()
    page.wait_for_url("**/campaigns/*/")
    return re.search(r"http[\w:/.]+/join/[\w-]+", page.content())[0]


def raters_pages(page: Page, links: dict[str, str]) -> None:
    def begin(name: str) -> None:
        page.context.clear_cookies()
        page.goto(links[name])
        page.get_by_label("Your name").fill("simulated-1")
        page.get_by_role("button", name="Start").click()
        page.wait_for_load_state("networkidle")
        page.get_by_text("Instructions", exact=True).first.click()

    begin("first study")
    page.get_by_role("slider").press_sequentially("90")
    save(page, "task", 580)
    begin("pairwise")
    save(page, "pairwise", 1020)
    begin("whole documents")
    for text, (word, severity_key, score) in JUDGED.items():
        output = page.locator(".output", has_text=text)
        if word:
            output.locator(".markable").get_by_text(word, exact=True).click()
            page.keyboard.press(severity_key)
        output.get_by_role("slider").press_sequentially(score)
    save(page, "document", 748)


def main() -> None:
    chromium = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        site = Site(Path(folder)).start("demo")
        try:
            browser = playwright.chromium.launch(executable_path=chromium)
            page = browser.new_page(base_url=site.url, viewport={"width": WIDTH, "height": 900})
            page.set_default_timeout(120_000)
            site.sign_in(page)
            researchers_pages(page)
            links = dict(re.findall(r"^  (\w.*?) +(\S+/join/\S+)", site.log, re.MULTILINE))
            raters_pages(page, links | {"first study": first_study(page)})
        finally:
            site.stop()


if __name__ == "__main__":
    main()

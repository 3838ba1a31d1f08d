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


def save(page: Page, name: str, height: int, start: str = "body") -> None:
    """Keep `height` pixels of the page, from the top of the element `start`."""
    page.wait_for_load_state("networkidle")
    page.mouse.move(0, 0)
    top = page.locator(start).first.evaluate("one => one.getBoundingClientRect().top + scrollY")
    clip = {"x": 0, "y": max(0, top - 16), "width": WIDTH, "height": height}
    shot = page.screenshot(clip=clip, full_page=True, animations="disabled")
    image = Image.open(io.BytesIO(shot)).convert("RGB")
    image.quantize(256, Image.Quantize.MAXCOVERAGE).save(IMAGES / f"{name}.png", optimize=True)


def researchers_pages(page: Page) -> None:
    page.goto(f"{FINISHED}/report/")
    page.get_by_text("Head to head").first.wait_for(state="attached")
    save(page, "report", 800)
    for name, tab, height in (
        ("outputs", "outputs", 860),
        ("raters", "quality", 760),
        ("metrics", "metrics", 620),
    ):
        page.goto(f"{FINISHED}/{tab}/")
        save(page, name, height)

    page.goto("/plan/")
    page.get_by_label("Systems", exact=True).fill("3")
    page.get_by_label("The difference to find").fill("5")
    page.get_by_role("button", name="Work it out").click()
    save(page, "plan", 800)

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
    page.wait_for_timeout(3000)
    save(page, "setup", 900)


def raters_pages(page: Page, links: dict[str, str]) -> None:
    def begin(name: str) -> None:
        page.context.clear_cookies()
        page.goto(links[name])
        page.get_by_label("Your name").fill("simulated")
        page.get_by_role("button", name="Start").click()
        page.wait_for_load_state("networkidle")
        page.get_by_text("Instructions", exact=True).first.click()

    begin("direct_assessment")
    save(page, "task", 620)
    begin("pairwise")
    save(page, "pairwise", 860)
    begin("whole documents")
    save(page, "document", 720)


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
            raters_pages(page, dict(re.findall(r"^  (\w.*?) +(\S+/join/\S+)", site.log, re.M)))
        finally:
            site.stop()


if __name__ == "__main__":
    main()

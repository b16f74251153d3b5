"""Opens a report in Chromium."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from components import require

DESKTOP, PHONE = 1280, 390
_UNDRAWN = """() => [...document.querySelectorAll('.chart:not([hidden])')]
    .filter(chart => !chart.querySelector('.point, .js-line, .hm image'))
    .map(chart => chart.ariaLabel)"""


def drawn(page: Page) -> None:
    page.wait_for_selector("body[aria-busy=false]", timeout=120_000)


def switch(page: Page, label: str) -> None:
    page.select_option("#segment", label=label)
    drawn(page)


@contextmanager
def opened(path: Path, width: int = DESKTOP) -> Iterator[Page]:
    """The drawn page. On leaving, it must have logged no error and asked for nothing else."""
    chromium, problems, address = require("chromium"), [], path.resolve().as_uri()

    def logged(message):
        if message.type == "error":
            problems.append(message.text)

    def requested(request):
        if request.url != address and not request.url.startswith("data:"):
            problems.append(f"requested {request.url}")

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": width, "height": 900}, offline=True)
        page.on("console", logged)
        page.on("request", requested)
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.goto(address)
        drawn(page)
        yield page
        browser.close()
    assert not problems, problems


def check_report(path: Path) -> set[str]:
    """Every chart draws and a phone needs no sideways scrolling. Gives the empty sections."""
    with opened(path, PHONE) as page:
        assert page.locator(".chart").count() > 0
        assert not (undrawn := page.evaluate(_UNDRAWN)), undrawn
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE
        text = page.inner_text("body")
        assert not {"None", "nan", "NaN", "null", "undefined"} & set(text.split())
        return set(page.locator(".unfilled").evaluate_all("all => all.map(each => each.id)"))

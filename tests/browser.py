"""Headless Chromium, and pages that are opened in it from disk."""

import os
import shutil
from contextlib import contextmanager

import pytest

DESKTOP, PHONE = (1200, 900), (360, 740)

_NAMES = ("chromium", "chromium-browser", "google-chrome")
_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


def lacking(reason):
    """Skip a test that this machine cannot run; but CI must run them all."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@contextmanager
def chromium():
    """A Playwright browser: the one that DSEP_BROWSER names, or else one on the PATH.

    Make a fixture of it, with a scope no wider than the module:

        @pytest.fixture(scope="module")
        def browser():
            with chromium() as browser:
                yield browser
    """
    found = os.environ.get("DSEP_BROWSER") or next(filter(None, map(shutil.which, _NAMES)), None)
    if found is None:
        lacking("needs Chromium on the PATH, or a browser named in DSEP_BROWSER")
    playwright = pytest.importorskip("playwright.sync_api", reason="needs playwright")
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # Chromium's sandbox refuses root
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(
            executable_path=found, args=_QUIET, chromium_sandbox=not is_root
        )
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def opened(browser, file, *, size=DESKTOP, scripts=True):
    """The page in `file`, offline. It must raise no error, open no dialog and ask for no URL."""
    viewport = dict(zip(("width", "height"), size, strict=True))
    with browser.new_context(viewport=viewport, offline=True, java_script_enabled=scripts) as tab:
        page, faults = tab.new_page(), []

        def requested(request):
            if not request.url.startswith(("file:", "data:")):
                faults.append(f"asked for {request.url}")

        page.on("request", requested)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.goto(file.resolve().as_uri())
        yield page
        assert faults == []


def overflow(page):
    """By how many pixels the page is wider than its window."""
    return page.evaluate(
        "document.documentElement.scrollWidth - document.documentElement.clientWidth"
    )

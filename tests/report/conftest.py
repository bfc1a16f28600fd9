import shutil

import pytest
from playwright.sync_api import sync_playwright

from docs.publish import browser_path
from docs.published_site import write_site


@pytest.fixture(scope="module")
def browser():
    if not browser_path():
        pytest.skip("needs Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=browser_path())


@pytest.fixture
def page(browser):
    """Fails on any script error, dialog, or request that is not for a file."""
    page, faults = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda r: r.url.startswith("file:") or faults.append(r.url))
    yield page
    page.close()
    assert not faults


@pytest.fixture(scope="module")
def site(published, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site") / "published"
    shutil.copytree(published, folder, ignore=shutil.ignore_patterns("*.html"))
    write_site(folder)
    return folder

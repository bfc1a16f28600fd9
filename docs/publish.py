"""Replaces the published results with this checkout's, and makes their pages and the PDF."""

import shutil
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from docs.published_site import COLLECTIONS, write_site
from hcp.storage.files import PUBLISHED, ROOT

BROWSERS = ("chromium", "chromium-browser", "google-chrome")


def browser_path() -> str | None:
    return next(filter(None, map(shutil.which, BROWSERS)), None)


def copy_results(source: Path, target: Path) -> None:
    """The project's own tables and figures, without any study of a user's."""
    for name in ("paper", *COLLECTIONS):
        own = [path.stem for path in (ROOT / "config" / name).glob("*.yaml")] or ["*"]
        patterns = [form.format(stem) for stem in own for form in ("{}.parquet", "figures/{}.*")]
        shutil.rmtree(target / name, ignore_errors=True)
        (target / name / "figures").mkdir(parents=True)
        for pattern in ("corpus.json", *patterns):
            for path in (source / name).glob(pattern):
                shutil.copy(path, target / path.relative_to(source))


def print_article(page: Page, folder: Path) -> None:
    page.goto((folder / "index.html").as_uri())
    # A link to a file beside the page would hold this machine's path.
    page.evaluate("""document.querySelectorAll("a:not([href^='https:'])")
        .forEach((link) => link.removeAttribute("href"))""")
    page.pdf(path=folder / "article.pdf", prefer_css_page_size=True, outline=True, tagged=True)


if __name__ == "__main__":
    if not browser_path():
        raise SystemExit("Printing the article needs Chromium or Chrome on the PATH.")
    copy_results(ROOT / "results", PUBLISHED)
    write_site(PUBLISHED)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=browser_path())
        print_article(browser.new_page(), PUBLISHED)

"""Trains what it is given the names of, and publishes those tables in place of the present ones.

Then it makes every published answer, figure and page again from the tables. With no name, that is
all it does.
"""

import argparse
import functools
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml
from playwright.sync_api import Page, sync_playwright

from docs import resolving
from docs.published_site import COLLECTIONS, write_site
from hcp.analysis.verdicts import judge_tables
from hcp.data.corpus import extract
from hcp.errors import HcpError
from hcp.report.figures import experiment
from hcp.report.figures.captions import CAPTIONS, FORMS
from hcp.report.figures.files import write_figure
from hcp.report.study_files import write_study
from hcp.settings import Settings
from hcp.storage.files import PUBLISHED, ROOT
from hcp.storage.hashes import commit
from hcp.storage.tables import read_table, write_table
from hcp.studies.cells import cells_of
from hcp.studies.published import Published
from hcp.studies.spec import Application, Study
from hcp.studies.study_file import read_study
from hcp.validation import require_known

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
RESULTS = ROOT / "results"
FILES = [path for name in COLLECTIONS for path in sorted(ROOT.glob(f"config/{name}/*.yaml"))]


def browser_path() -> str | None:
    return next(filter(None, map(shutil.which, BROWSERS)), None)


def run_and_copy(names: list[str], data_dir: str | None = None) -> None:
    """Bring these up to date, and publish their tables. A name is `paper`, a study's, or `all`."""
    tables = {file.stem: f"{file.parent.name}/{file.stem}.parquet" for file in FILES}
    require_known("name", names, ["all", "paper", *tables])
    made_at = commit()
    if not made_at.isalnum():
        raise HcpError("Published tables name their commit, so commit your changes first.")
    chosen = [table for name, table in tables.items() if name in names or "all" in names]
    with_paper = "paper" in names or "all" in names
    targets = [f"results/{table}" for table in chosen] + (["all"] if with_paper else [])
    config = ["--config", "device=cpu"]  # whose numbers others can repeat exactly
    if data_dir:
        config.append(f"data_dir={Path(data_dir).absolute()}")
    subprocess.run([sys.executable, "-m", "hcp", "run", *targets, *config], cwd=ROOT, check=True)
    for table in chosen:  # in which each cell names its commit already
        shutil.copy(RESULTS / table, PUBLISHED / table)
    if with_paper:
        shutil.copy(RESULTS / "paper/corpus.json", PUBLISHED / "paper")
        made = {path.name: read_table(path) for path in RESULTS.glob("paper/*.parquet")}
        made["margins.parquet"] = resolving.record(extract(Settings()).text), {}
        for name, (rows, stored) in made.items():
            write_table(PUBLISHED / "paper" / name, rows, stored | {"commit": made_at})


def restate_paper(folder: Path) -> None:
    """Judge the claims and draw the figures again."""
    tables = {path.stem: read_table(path)[0] for path in folder.glob("*.parquet")}
    path = folder / "claims.parquet"
    write_table(path, judge_tables(tables["loss"], tables["recall"]), read_table(path)[1])
    tables["claims"] = read_table(path)[0]
    settings = Settings()
    text = extract(settings).text
    for name in CAPTIONS:
        draw = functools.partial(experiment.draw, name, tables, text, settings)
        write_figure(draw, _figure_files(folder, name), settings)


def restate_study(file: Path) -> None:
    """Answer a study's question and draw its figure again, as its file now words them."""
    name, folder = file.stem, PUBLISHED / file.parent.name
    form = Application if file.parent.name == "applications" else Study
    study = read_study(yaml.safe_load(file.read_text("utf-8")), form)
    published = Published(name)
    if [cell.work for cell in cells_of(study, {})] != [cell.work for cell in published.cells]:
        raise HcpError(f"{file.name} now trains other cells. Run `make publish ONLY={name}`.")
    cells = list(map(published.finished, published.cells))
    with tempfile.TemporaryDirectory() as scratch:
        paths = folder / f"{name}.parquet", Path(scratch, "summary.csv")
        write_study(study, cells, {}, *paths, _figure_files(folder, name), Settings())


def remove_withdrawn(site: Path) -> None:
    """Remove the table and the figures of each study that no longer has a file."""
    kept = {(file.parent.name, file.stem) for file in FILES}
    for table in site.glob("*/*.parquet"):
        collection = table.parent.name
        if collection in COLLECTIONS and (collection, table.stem) not in kept:
            for path in (table, *_figure_files(table.parent, table.stem)):
                path.unlink(missing_ok=True)


def _figure_files(folder: Path, name: str) -> list[Path]:
    return [folder / "figures" / f"{name}.{form}" for form in FORMS]


def print_article(page: Page, folder: Path) -> None:
    page.goto((folder / "index.html").as_uri())
    # A link to a file beside the page would hold this machine's path.
    page.evaluate("""document.querySelectorAll("a:not([href^='https:'], [href^='#'])")
        .forEach((link) => link.removeAttribute("href"))""")
    page.pdf(path=folder / "article.pdf", prefer_css_page_size=True, outline=True, tagged=True)


def publish(names: list[str], data_dir: str | None) -> None:
    if not browser_path():
        raise HcpError("Printing the article needs Chromium or Chrome on the PATH.")
    if names:
        run_and_copy(names, data_dir)
    remove_withdrawn(PUBLISHED)
    restate_paper(PUBLISHED / "paper")
    for file in FILES:
        restate_study(file)
    write_site(PUBLISHED)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=browser_path())
        print_article(browser.new_page(), PUBLISHED)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--data-dir", help="A folder with local copies of the data sets.")
    arguments = parser.parse_args()
    try:
        publish(arguments.names, arguments.data_dir)
    except HcpError as error:
        raise SystemExit(str(error)) from None

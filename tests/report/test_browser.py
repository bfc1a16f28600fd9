"""The pages in Chromium. The site is built from today's templates and the published tables."""

import base64
import io
import json
import re
import runpy
import shutil
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

from docs.published_site import write_site
from hcp.report.replication import replication_page
from hcp.report.studies import studies_page
from hcp.settings import Settings
from hcp.storage.tables import read_table, write_table
from tests.workflow.project import REPOSITORY, TINY

PUBLISH = runpy.run_path(REPOSITORY / "docs" / "publish.py")
CHROMIUM = PUBLISH["browser_path"]()
PAGES = ["index.html", "paper/report.html", "studies/report.html", "applications/report.html"]
A4_TEXT_WIDTH = 642  # pixels, within the margins
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on PATH")
AWKWARD = (
    "a: {{ 7*7 }} $x$ 'it' \"#\" `ls`\n</script><script>alert(1)</script>\t<b>שלום 東京 🐋</b>"
)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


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


def content_of(address):
    if address.startswith("data:"):
        return base64.b64decode(address.partition(",")[2])
    return Path(unquote(urlsplit(address).path)).read_bytes()


@pytest.mark.parametrize("name", PAGES)
def test_every_link_leads_somewhere_and_every_figure_has_its_words_and_files(page, site, name):
    page.goto((site / name).as_uri())
    links = page.evaluate("[...document.links].map(link => link.href)")
    assert {(site / other).as_uri() for other in PAGES} <= set(links)
    for link in (link for link in links if not link.startswith("https:")):
        content, anchor = content_of(link), urlsplit(link).fragment
        assert content
        assert not anchor or f'id="{anchor}"'.encode() in content

    assert page.locator("figure").count() >= 5
    for figure in page.locator("figure").all():
        assert len(figure.locator("img").get_attribute("alt")) > 20
        assert len(figure.locator("figcaption").text_content()) > 50
        svg, csv = (content_of(a.evaluate("a => a.href")) for a in figure.locator("a").all())
        assert b"<svg" in svg
        assert len(pd.read_csv(io.BytesIO(csv))) > 2


def cells_out_of_sight(page):
    return page.evaluate("""[...document.querySelectorAll("td, th, img, pre")].filter((cell) =>
        cell.getBoundingClientRect().right > innerWidth + 1
        || cell.scrollWidth > cell.clientWidth + 1
    ).map((cell) => cell.textContent)""")


@pytest.mark.parametrize("name", PAGES)
def test_nothing_is_lost_on_a_narrow_screen_or_in_print(page, site, name):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto((site / name).as_uri())
    page.evaluate("document.querySelectorAll('details').forEach((part) => (part.open = true))")
    assert not cells_out_of_sight(page)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    for address, shown in page.evaluate("[...document.images].map(i => [i.currentSrc, i.width])"):
        svg = content_of(address).decode()
        scale = shown / float(re.search(r'width="([\d.]+)pt"', svg)[1])
        sizes = re.findall(r"font(?:-size)?: (?:\d+ )?([\d.]+)px", svg)
        assert min(map(float, sizes)) * scale >= 9

    page.set_viewport_size({"width": A4_TEXT_WIDTH, "height": 800})
    page.emulate_media(media="print")
    assert not cells_out_of_sight(page)


def test_a_comparisons_wide_table_breaks_no_word(page, published, tmp_path):
    row = {"method": "regular", "seeds": 5, "passes": 600, "memorised": 5}
    row |= {"passes_to_perfect": 134.0, "gflop_to_perfect": 0.0123, "final_distance": 412.0}
    row |= {"final_loss": 1234.0, "learning_rate": 0.003, "sigmoid_offset": 2.0}
    row |= {"optimiser": "momentum", "at_edge": False}
    folder = shutil.copytree(published / "studies", tmp_path / "studies")
    table, stored = read_table(folder / "ends.parquet")
    write_table(folder / "ends.parquet", table, stored | {"summary": [row]})
    page.set_content(studies_page("studies", [folder / "ends.parquet"], smoke=False))
    lines = page.evaluate(r"""[...document.querySelectorAll(".wide :is(th, td)")].flatMap((cell) =>
        [...cell.textContent.matchAll(/\w+/g)].map((word) => {
            const range = new Range();
            range.setStart(cell.firstChild, word.index);
            range.setEnd(cell.firstChild, word.index + word[0].length);
            return [word[0], range.getClientRects().length];
        }))""")
    assert ["memorised", 1] in lines
    assert not [word for word, count in lines if count > 1]


def test_pages_follow_a_dark_theme(page, site):
    page.goto((site / "index.html").as_uri())
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 20, 20)")


def test_the_published_pages_are_todays_and_stay_small(site, published):
    def without_provenance(path):
        return re.sub(r'<dl id="provenance".*?</dl>|H4sI[^<]*', "", path.read_text(), flags=re.S)

    for name in PAGES:
        is_current = without_provenance(site / name) == without_provenance(published / name)
        assert is_current, "Run docs/publish.py."
    assert sum(path.stat().st_size for path in published.rglob("*")) < 24e6


def test_the_article_prints_without_any_path_of_this_machine(page, site):
    (site / "article.pdf").unlink()
    PUBLISH["print_article"](page, site)
    pdf = (site / "article.pdf").read_bytes()
    assert b"arxiv.org" in pdf
    assert b"file:" not in pdf


def test_the_article_follows_other_results(site, tmp_path):
    other = shutil.copytree(site, tmp_path / "other")
    table, stored = read_table(other / "studies/baselines.parquet")
    stored |= {"outcomes": ["fair"], "answer": "Yes, it is."}
    write_table(other / "studies/baselines.parquet", table, stored)
    write_site(other)
    for name in PAGES[:2]:
        assert "Tuning did not make that baseline reliable." in (other / name).read_text()
    assert "Yes, it is." in (other / "index.html").read_text()


def test_the_papers_report_shows_the_tables_and_the_recalls(page, site):
    claims = read_table(site / "paper/claims.parquet")[0]
    recall = read_table(site / "paper/recall.parquet")[0]
    page.goto((site / "paper/report.html").as_uri())
    assert page.locator(".verdict").all_text_contents() == claims.verdict.tolist()
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 8

    perfect = "model == 'clones' and seed == 0 and feedback == 'argmax' and edit_distance == 0"
    first = recall.query(perfect).iloc[0]
    page.get_by_text(f"First perfect: sweep {first.iteration}").click()
    expect(page.locator("#score")).to_contain_text(f"sweep {first.iteration}: edit distance 0.")
    assert page.locator("#timeline .perfect").count() == len(recall.query(perfect))
    assert page.locator("#prompted mark").count() == first.prompt_errors > 0

    page.select_option("#model", "regular")
    page.select_option("#seed", "3")
    page.locator("#sweep").fill("40")
    chosen = "model == 'regular' and seed == 3 and iteration == 40 and feedback == 'argmax'"
    (row,) = recall.query(chosen).itertuples()
    expect(page.locator("#score")).to_contain_text(f"sweep 40: edit distance {row.edit_distance}.")
    assert page.locator("#recalled").text_content() == row.text
    wrong, missing = (page.locator(f"#{side} mark").count() for side in ("recalled", "original"))
    assert max(wrong, missing) <= row.edit_distance <= wrong + missing


def check_a_users_report(page, path, name):
    """The page stands alone, shows the user's words as text, and replicates nothing."""
    page.goto(path.as_uri())
    addresses = page.evaluate("[...document.links].map(link => link.getAttribute('href'))")
    assert all(address.startswith(("#", "data:", "https:")) for address in addresses)
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    expect(page.locator("#score")).to_contain_text("After sweep")
    assert page.locator("#original").text_content() == AWKWARD
    assert f"characters of {name}" in page.text_content("#summary")
    assert AWKWARD[:10] in page.text_content("#departures")
    assert "replicated" not in page.inner_text("main").lower()
    assert page.locator("main b, main i").count() == 0


def test_a_users_text_stays_text_and_nothing_is_called_replicated(page, published, tmp_path):
    name = "<i>{x} $y$ é.txt"
    report = replication_page(published / "paper", AWKWARD, Settings(corpus=name, start=AWKWARD))
    (tmp_path / "report.html").write_text(report, "utf-8")
    check_a_users_report(page, tmp_path / "report.html", name)


@pytest.mark.slow
def test_a_users_text_stays_text_through_the_whole_workflow(page, project):
    name = "<i>{x} $y$ é.txt"
    (project.folder / name).write_bytes(f"Skipped. {AWKWARD} Cut.".encode())
    tiny = TINY | {"seeds": 5, "models": ["clones"], "iterations": 20, "batch_seeds": True}
    (project.folder / "tiny.json").write_text(json.dumps(tiny))
    output = project.run(corpus=name, start=AWKWARD[:30], length=len(AWKWARD))
    assert "missing from" not in output
    assert f"only {len(AWKWARD)} characters" in (project.results / "logs/corpus.log").read_text()

    alone = Path(shutil.copy(project.results / "report.html", project.folder))
    check_a_users_report(page, alone, name)
    assert f"the first {len(AWKWARD)} characters" in page.text_content("#summary")


@pytest.mark.parametrize("collection", ["studies", "applications"])
def test_the_pages_give_each_stored_answer(page, site, collection):
    page.goto((site / collection / "report.html").as_uri())
    tables = sorted((site / collection).glob("*.parquet"))
    assert len(tables) == len(list(REPOSITORY.glob(f"config/{collection}/*.yaml")))
    answers = {table.stem: read_table(table)[1]["answer"] for table in tables}
    for name, answer in answers.items():
        assert page.locator(f"#{name} .lead").all_text_contents() == answer.splitlines()
    original = page.get_by_label("The original")
    assert original.count() == (collection == "applications")

    page.goto((site / "index.html").as_uri())
    assert set(answers.values()) <= set(page.locator(".answer strong").all_text_contents())

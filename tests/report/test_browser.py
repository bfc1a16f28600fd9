"""The pages in Chromium. The site is built from today's templates and the published tables."""

import base64
import io
import json
import re
import shutil
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pandas as pd
import pytest
from playwright.sync_api import expect

from hcp.report.replication import replication_page
from hcp.report.studies import studies_page
from hcp.settings import Settings
from hcp.storage.tables import read_table, write_table
from tests.workflow.project import REPOSITORY, TINY, copy_checkout
from tests.workflow.test_runs import sh

PAGES = ["index.html", "paper/report.html", "studies/report.html", "applications/report.html"]
A4_TEXT_WIDTH = 642  # pixels, within the margins
AWKWARD = (
    "a: {{ 7*7 }} $x$ 'it' \"#\" `ls`\n</script><script>alert(1)</script>\t<b>שלום 東京 🐋</b>"
)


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

    assert page.locator("figure:has(img)").count() >= 5
    for figure in page.locator("figure:has(img)").all():
        assert len(figure.locator("img").get_attribute("alt")) > 20
        assert len(figure.locator("figcaption").text_content()) > 50
        svg, csv = (content_of(a.evaluate("a => a.href")) for a in figure.locator("a").all())
        assert b"<svg" in svg
        numbers = pd.read_csv(io.BytesIO(csv))
        assert len(numbers) > 2
        assert not {"x", "y", "value"} & set(numbers)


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
    headings = page.locator("td").evaluate_all(
        "all => all.map(cell => getComputedStyle(cell, '::before').content)"
    )
    assert all(re.match(r'"\w', heading) for heading in headings)
    for address, shown in page.evaluate("[...document.images].map(i => [i.currentSrc, i.width])"):
        svg = content_of(address).decode()
        scale = shown / float(re.search(r'width="([\d.]+)pt"', svg)[1])
        sizes = re.findall(r"font(?:-size)?: (?:\d+ )?([\d.]+)px", svg)
        assert min(map(float, sizes)) * scale >= 9

    page.set_viewport_size({"width": A4_TEXT_WIDTH, "height": 800})
    page.emulate_media(media="print")
    assert not cells_out_of_sight(page)


def test_a_wide_table_breaks_no_word(page, published, tmp_path):
    row = {"method": "regular", "seeds": 5, "passes": 600, "memorised": 5}
    row |= {"passes_to_perfect": 134.0, "gflop_to_perfect": 0.0123, "final_distance": 412.0}
    row |= {"final_loss": 1234.0, "learning_rate": 0.003, "sigmoid_offset": 2.0}
    row |= {"optimiser": "momentum", "at_edge": False}
    folder = shutil.copytree(published / "studies", tmp_path / "studies")
    table, stored = read_table(folder / "ends.parquet")
    write_table(folder / "ends.parquet", table, stored | {"summary": [row]})
    page.set_content(studies_page("studies", sorted(folder.glob("*.parquet")), smoke=False))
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
        assert is_current, "Run `make publish ONLY=`."
    assert sum(path.stat().st_size for path in published.rglob("*")) < 24e6


def test_every_command_on_a_page_runs_in_a_fresh_clone(page, site, tmp_path):
    """They take from minutes to hours, so they are planned, or run at a tiny size."""
    lines = set()
    for name in PAGES:
        page.goto((site / name).as_uri())
        shown = "\n".join(page.locator("pre.commands, code").all_text_contents()).splitlines()
        lines |= {line for line in shown if re.match("make|hcp|snakemake", line)}
    targets = [word for line in lines if line.startswith("hcp run") for word in line.split()[2:]]
    assert len(targets) > 20
    clone = copy_checkout(tmp_path / "clone")
    sh("hcp", "run", "--dry-run", *targets, cwd=clone, PYTHONPATH=str(clone))
    for line in (line for line in lines if not line.startswith("hcp run")):
        if line.startswith("make"):
            line = line.partition("&&")[0] + " --dry-run"
        elif "--help" not in line:
            line += " --length 20 --passes 2 --seeds 1 --learning-rate 1"
        sh("bash", "-ec", line, cwd=clone, PYTHONPATH=str(clone))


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

    clone = copy_checkout(project.folder / "clone")
    shutil.copy(project.folder / name, clone)
    sh("bash", "-ec", page.text_content(".commands").split("\n", 1)[1], cwd=clone)
    (again,) = clone.glob("results/*/recall.parquet")
    assert read_table(again)[0].equals(read_table(project.results / "recall.parquet")[0])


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


def test_each_case_has_its_own_table_without_empty_columns(page, site):
    page.goto((site / "studies/report.html").as_uri())
    summary = pd.DataFrame(read_table(site / "studies/depth.parquet")[1]["summary"])
    tables = page.locator("#table-depth table").all()
    for table, (case, rows) in zip(tables, summary.groupby("Case", sort=False), strict=True):
        filled = rows.drop(columns="Case").replace("", None).dropna(axis=1, how="all")
        assert table.locator("caption").text_content() == case
        assert table.locator("th").all_text_contents() == list(filled)
        assert table.locator("td:nth-child(2)").all_text_contents() == list(rows.Reach)

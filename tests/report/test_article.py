"""The article against its tables, and the publishing of those tables."""

import re
import shutil

import numpy as np
import pytest
import yaml
from playwright.sync_api import expect

from docs import publish, resolving
from docs.published_site import finding, write_site
from hcp.data.corpus import extract
from hcp.errors import HcpError
from hcp.settings import Settings
from hcp.storage.tables import read_table, write_table
from hcp.studies.results import conclude
from tests.studies.examples import SHIPPED, shipped
from tests.workflow.project import REPOSITORY


def swap(column, one, other):
    return lambda rows: rows.assign(**{column: rows[column].replace({one: other, other: one})})


def put(condition, **values):
    return lambda rows: rows.assign(
        **{key: rows[key].mask(rows.condition == condition, value) for key, value in values.items()}
    )


@pytest.mark.parametrize(
    ("name", "change", "sentence"),
    [
        ("seeds", lambda rows: rows.assign(distance=400), "The result replicates"),
        ("seeds", lambda rows: rows.assign(upswings=12), "Its finer points"),
        ("baselines", lambda rows: rows.assign(final_distance=9), "can do it too"),
        ("why", lambda rows: rows.assign(learned_in_time=True), "work by averaging"),
        ("order", put("regular with Adam", correlation=0), "There is an order"),
        ("propagation", lambda rows: rows.assign(delay_masked=1.0), "stays undecided"),
        ("depth", swap("condition", "8 clones", "BPTT"), "Eight clones reach"),
        ("long_term", swap("condition", "16 clones", "frozen feedback"), "memory goes further"),
        ("ends", swap("condition", "restart", "drop out"), "if they restart"),
        ("melody", put("BPTT", test=0.3), "only BPTT plays"),
    ],
)
def test_the_build_fails_at_a_sentence_that_other_data_do_not_support(
    published, tmp_path, name, change, sentence
):
    site = shutil.copytree(published, tmp_path / "site")
    path = site / SHIPPED[name].parent.name / f"{name}.parquet"
    rows, stored = read_table(path)
    write_table(path, change(rows), stored | conclude(change(rows), shipped(name)))
    with pytest.raises(HcpError, match=f"no longer support this sentence: .*{sentence}"):
        write_site(site)


def test_the_numbers_follow_the_tables(published, tmp_path):
    site = shutil.copytree(published, tmp_path / "site")
    rows, stored = read_table(site / "paper/checks.parquet")
    write_table(site / "paper/checks.parquet", rows[(rows.seed == 0) & (rows.distance > 0)], stored)
    assert "exactly in 30 of 30 runs, and regular training in 0 of 31." in finding(site)


def test_the_sliders_margins_are_those_of_todays_code(published):
    stored = read_table(published / "paper/margins.parquet")[0].query("sweep <= 2")
    again = resolving.record(extract(Settings()).text, iterations=2)
    assert again.position.tolist() == stored.position.tolist()
    np.testing.assert_allclose(again.margin, stored.margin, atol=1e-4)


def test_nothing_is_published_from_a_changed_checkout_or_for_a_changed_study(monkeypatch, tmp_path):
    monkeypatch.setattr(publish, "commit", lambda: "3a7e534, with changes")
    with pytest.raises(HcpError, match="commit your changes first"):
        publish.run_and_copy(["ends"])
    changed = tmp_path / "ends.yaml"
    changed.write_text(SHIPPED["ends"].read_text().replace("clones: 50", "clones: 49"))
    with pytest.raises(HcpError, match="now trains other cells"):
        publish.restate_study(changed)


def test_the_article_prints_without_any_path_of_this_machine(page, site):
    (site / "article.pdf").unlink()
    publish.print_article(page, site)
    pdf = (site / "article.pdf").read_bytes()
    assert b"arxiv.org" in pdf
    assert b"file:" not in pdf


def test_the_slider_shows_each_sweeps_conflicts_and_recall(page, site):
    margins = read_table(site / "paper/margins.parquet")[0]
    recalls = read_table(site / "paper/recall.parquet")[0]
    recalls = recalls.query("model == 'clones' and seed == 0 and feedback == 'argmax'")
    page.goto((site / "index.html").as_uri())
    for sweep in (1, 14, 100):
        page.get_by_label("Move through the sweeps").fill(str(sweep))
        expect(page.locator("#shown")).to_have_text(str(sweep))
        own = margins[margins.sweep == sweep]
        marks = page.locator("#open span").evaluate_all("all => all.map(one => one.dataset.open)")
        coloured = [position for position, mark in enumerate(marks) if mark != "0"]
        assert coloured == own.position[own.margin < 2].tolist()
        assert page.locator(".resolved").last.inner_text() == str(
            sum(own.margin[own.level > 4] >= 2)
        )
        right, astray = page.text_content("#right"), page.text_content("#astray")
        recall = recalls.iloc[sweep - 1]
        assert right + astray == recall.text.translate(str.maketrans("\r\n", "¬¶"))
        assert (not astray) == (recall.edit_distance == 0)


def test_without_scripts_the_slider_is_a_still_figure_that_names_its_run(browser, page, site):
    still = browser.new_page(java_script_enabled=False)
    for one in (still, page):
        one.goto((site / "index.html").as_uri())
    assert not still.get_by_label("Move through the sweeps").is_visible()
    sweep = still.inner_text("#shown")
    assert re.search(rf"Seed 0 .* after sweep {sweep}\.", still.inner_text("#figure-resolving"))
    for value in ("100", sweep):
        page.get_by_label("Move through the sweeps").fill(value)
    for part in (".pair", ".levels"):
        assert page.inner_html(part) == still.inner_html(part)
    still.close()


def test_the_article_numbers_its_figures_as_they_come_and_agrees_with_the_citation(page, site):
    page.goto((site / "index.html").as_uri())
    figures = page.locator("figure").evaluate_all("all => all.map(one => '#' + one.id)")
    links = page.locator("a", has_text=re.compile(r"Figure\s\d")).all()
    assert len(links) >= 8
    for link in links:
        assert int(link.inner_text().split()[1]) == figures.index(link.get_attribute("href")) + 1
    citation = yaml.safe_load((REPOSITORY / "CITATION.cff").read_text())
    author = citation["authors"][0]["name"]
    cited = f"{author}, {citation['title']}, version {citation['version']}."
    assert cited in page.inner_text("#rerun")


def test_a_study_without_a_file_is_no_longer_published(published, tmp_path, monkeypatch):
    site = shutil.copytree(published, tmp_path / "site")
    monkeypatch.setattr(publish, "FILES", [file for file in publish.FILES if file.stem != "ends"])
    publish.remove_withdrawn(site)
    before, after = (
        {path.relative_to(top) for path in top.rglob("*")} for top in (published, site)
    )
    assert before - after == {path for path in before if path.name.startswith("ends.")}

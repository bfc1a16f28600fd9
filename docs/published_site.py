"""The published results as one site: the overall conclusion, the article, and three reports."""

import math
import tomllib
from pathlib import Path
from typing import Any

from hcp.analysis.claims import CLAIMS
from hcp.analysis.estimates import out_of
from hcp.analysis.verdicts import WORDS
from hcp.data.corpus import extract
from hcp.report.figures.captions import CAPTIONS
from hcp.report.page import picture, render
from hcp.report.replication import replication_page
from hcp.report.studies import section, studies_page
from hcp.settings import Settings
from hcp.storage.files import write_bytes
from hcp.storage.tables import read_table
from hcp.studies.rules import Fact, having, is_one_step
from hcp.studies.wording import fill

TEMPLATE = Path(__file__).with_name("article.html")
SENTENCES = tomllib.loads(Path(__file__).with_name("conclusion.toml").read_text("utf-8"))
COLLECTIONS = ("studies", "applications")


def conclusion(published: Path) -> str:
    """What the studies say together."""
    studies = _outcomes(published / "studies")
    if set(studies["order"]) == {"own"}:
        order = "always"
    elif "own" in studies["order"]:
        order = "sometimes"
    else:
        order = "never"
    runs, _ = read_table(published / "studies/seeds.parquet")
    tasks = _outcomes_of_tasks(published)
    facts: dict[str, Fact] = {
        "clones": out_of(runs.distance[runs.model == "clones"] == 0),
        "regular": out_of(runs.distance[runs.model == "regular"] == 0),
        "tried": len(tasks),
        **{name: having(tasks, name) for name in ("ahead", "equivalent", "behind", "undecided")},
    }
    sentences = [
        SENTENCES["result"],
        SENTENCES["baselines"][studies["baselines"][0]],
        SENTENCES["order"][order],
        SENTENCES["depth"][studies["depth"][0]],
        *SENTENCES["tasks"],
    ]
    return fill(sentences, facts)


def advice(published: Path) -> str:
    """When to use clones."""
    table, _ = read_table(published / "studies/baselines.parquet")
    updates = table[is_one_step(table)].groupby(["model", "condition"]).updates_to_perfect.median()
    ratio = updates["regular"].min() / updates["clones"].min()
    if ratio == math.inf:
        saving = "only_clones"
    elif ratio > 1:
        saving = "fewer"
    else:
        saving = "no_fewer"
    ahead = having(_outcomes_of_tasks(published), "ahead")
    elsewhere = "ahead" if ahead else "never_ahead"
    sentences = [SENTENCES["updates"][saving], SENTENCES["elsewhere"][elsewhere]]
    return fill(sentences, {"ratio": f"{ratio:.0f}", "ahead": ahead})


def _outcomes(folder: Path) -> dict[str, list[str]]:
    """For each study in a folder, the outcome of each of its cases."""
    return {path.stem: read_table(path)[1]["outcomes"] for path in _in_order(folder)}


def _outcomes_of_tasks(published: Path) -> dict[str, str]:
    return {name: cases[0] for name, cases in _outcomes(published / "applications").items()}


def _in_order(folder: Path) -> list[Path]:
    """A folder's tables, by their studies' positions."""
    return sorted(
        folder.glob("*.parquet"), key=lambda path: read_table(path)[1]["study"]["position"]
    )


def write_site(folder: Path) -> None:
    """Write the pages, from the tables and figures in `paper`, `studies` and `applications`."""
    paper = folder / "paper"
    settings = Settings()
    found = conclusion(folder)
    text = extract(settings).text
    pages = {paper / "report.html": replication_page(paper, text, settings, "../", found)}
    sections: dict[str, Any] = {}
    for name in COLLECTIONS:
        tables = _in_order(folder / name)
        pages[folder / name / "report.html"] = studies_page(name, tables, smoke=False, root="../")
        sections[name] = {path.stem: section(path, folder) for path in tables}

    figures = {k: picture(paper / f"figures/{k}.svg", own, folder) for k, own in CAPTIONS.items()}
    rules = [
        {
            "Claim": f"{name.split()[0]}. {WORDS[name]['statement']}",
            "Main rule": WORDS[name]["main"],
            "Weaker rule": WORDS[name]["weaker"],
        }
        for name in CLAIMS
    ]
    pages[folder / "index.html"] = render(
        TEMPLATE,
        "",
        conclusion=found,
        advice=advice(folder),
        figures=figures,
        rules=rules,
        provenance={"Device": "; ".join(sections["studies"]["seeds"]["devices"])},
        **sections,
    )
    for path, page in pages.items():
        write_bytes(path, page.encode())

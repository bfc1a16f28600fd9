"""The published results as one site: the overall conclusion, the article, and three reports."""

import math
import tomllib
from pathlib import Path
from typing import Any

import pandas as pd

from hcp.analysis.claims import CLAIMS
from hcp.analysis.estimates import number, out_of
from hcp.analysis.verdicts import WORDS
from hcp.data.corpus import extract
from hcp.report.figures.captions import CAPTIONS
from hcp.report.page import picture, render
from hcp.report.replication import replication_page
from hcp.report.studies import section, studies_page
from hcp.settings import Settings
from hcp.storage.files import write_bytes
from hcp.storage.tables import read_table
from hcp.studies.rules import Fact, is_one_step, is_reliable
from hcp.studies.wording import fill

TEMPLATE = Path(__file__).with_name("article.html")
SENTENCES = tomllib.loads(Path(__file__).with_name("conclusion.toml").read_text("utf-8"))
COLLECTIONS = ("studies", "applications")


def conclusion(published: Path) -> str:
    """What the studies say together."""
    sentences = [SENTENCES["result"]]
    for name in ("baselines", "why", "order", "propagation", "depth", "long_term"):
        stored = read_table(published / f"studies/{name}.parquet")[1]
        outcomes = ", ".join(sorted(set(stored["outcomes"])))
        sentences.append(SENTENCES[name].get(outcomes, stored["answer"]))
    facts = _of_recall(published) | _of_reach(published) | _of_tasks(published)
    return fill([*sentences, *SENTENCES["tasks"]], facts)


def _of_recall(published: Path) -> dict[str, Fact]:
    """All runs with the paper's settings, and those of tuned regular training."""
    runs = pd.concat([_rows(published, "studies/seeds"), _rows(published, "paper/checks")])
    paper = Settings()
    tuned = _rows(published, "studies/baselines")
    regular = tuned[(tuned.model == "regular") & is_one_step(tuned)]
    short, long = (regular[regular.budget == budget] for budget in ("sweeps", "passes"))
    return {
        "clones": out_of(runs.distance[runs.model == "clones"] == 0),
        "regular": out_of(runs.distance[runs.model == "regular"] == 0),
        "passes": number(paper.iterations * (int(paper.length) - 1)),
        "sweeps": paper.iterations,
        "tuned_short": out_of(short.final_distance == 0),
        "tuned_long": out_of(long.final_distance == 0),
        "more_passes": number(long.passes.max()),
    }


def _of_reach(published: Path) -> dict[str, Fact]:
    """Each kind of training from its best start, and the clones' cue from all."""
    depth = pd.DataFrame(read_table(published / "studies/depth.parquet")[1]["summary"])
    reaches = pd.to_numeric(depth.Reach.str.replace(",", ""), errors="coerce")
    cue = _rows(published, "studies/long_term")
    longest = cue[(cue.condition == "16 clones") & (cue.test_gap == cue.test_gap.max())]
    return {
        "clones_depth": number(reaches[depth.Training == "8 clones"].max()),
        "bptt_depth": number(reaches[depth.Training == "BPTT"].max()),
        "fixed_depth": number(reaches[depth.Training.str.endswith("output layer")].max()),
        "gap": number(cue.test_gap.max()),
        "cue_seeds": out_of(longest.solved),
    }


def _of_tasks(published: Path) -> dict[str, Fact]:
    """The tasks on which clones clearly differ from regular training, and those for BPTT."""
    summaries = {
        path.stem: read_table(path)[1]["summary"] for path in _in_order(published / "applications")
    }

    def where(rival: str, standing: str) -> list[str]:
        return [
            task
            for task, rows in summaries.items()
            for row in rows
            if row["Method"].startswith(rival) and row["Against the reference"] == standing
        ]

    facts: dict[str, Fact] = {"tried": len(summaries)}
    for rival in ("regular", "BPTT"):
        facts[f"beat_{rival.lower()}"] = where(rival, "worse")
        facts[f"behind_{rival.lower()}"] = where(rival, "better")
    return facts


def advice(published: Path) -> str:
    """When to use clones, and how many."""
    table = _rows(published, "studies/baselines")
    updates = table[is_one_step(table)].groupby(["model", "condition"]).updates_to_perfect.median()
    ratio = updates["regular"].min() / updates["clones"].min()
    if ratio == math.inf:
        saving = "only_clones"
    elif ratio > 1:
        saving = "fewer"
    else:
        saving = "no_fewer"

    why = _rows(published, "studies/why").groupby("condition")
    loads, learns = why.load.first(), why.learned_in_time.agg(is_reliable)
    safe = loads[loads < loads[~learns].min()].max()
    paper = Settings()
    facts: dict[str, Fact] = {
        "ratio": f"{ratio:.0f}",
        "safe": number(safe),
        "unsafe": number(loads[loads > loads[learns].max()].min()),
        "characters": int(safe * (1 - paper.momentum) / paper.learning_rate),
    }
    return fill([SENTENCES["updates"][saving], SENTENCES["choosing"]["load"]], facts)


def _rows(published: Path, name: str) -> pd.DataFrame:
    return read_table(published / f"{name}.parquet")[0]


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

"""The published results as one site: the article, and three reports.

The article's sentences are written by hand, in `article/`. It takes its numbers from the tables,
and wraps each sentence that states an outcome in `holds`, with what the data must show for it.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
from markupsafe import Markup

from docs import resolving
from hcp.analysis import claims
from hcp.analysis.estimates import out_of
from hcp.analysis.verdicts import WORDS, table_of
from hcp.data.corpus import extract
from hcp.errors import HcpError
from hcp.report.figures.captions import CAPTIONS
from hcp.report.page import picture, render
from hcp.report.replication import replication_page
from hcp.report.studies import section, studies_page
from hcp.settings import Settings
from hcp.storage.files import write_bytes
from hcp.storage.tables import read_table
from hcp.studies.rules import is_reliable

TEMPLATES = Path(__file__).with_name("article")
COLLECTIONS = ("studies", "applications")


class Source:
    """One published study, as the article quotes it."""

    def __init__(self, path: Path, site: Path) -> None:
        rows = read_table(path)[0]
        self.rows = rows[rows.family != "trainer"]  # here a trainer is a control, and no method
        self.has_controls = "control" in rows and rows.control.notna().any()
        self.section = section(path, site)
        self.report = f"{path.parent.name}/report.html"
        self.outcomes: list[str] = self.section["outcomes"]  # of its cases

    def of(self, condition: str, **values: Any) -> pd.DataFrame:
        """The runs of one condition, with these values."""
        wanted = pd.Series(values | {"condition": condition})
        rows = self.rows[(self.rows[wanted.index] == wanted).all(axis=1)]
        if rows.empty:
            raise LookupError(f"{self.section['name']} has no runs with {wanted.to_dict()}.")
        return rows

    def column(self, heading: str, *labels: str, case: str = "") -> list[str]:
        """A column of the summary: of some conditions or all, in the cases that contain `case`."""
        cells = [
            row[heading]
            for row in self.section["summary"]
            if (not labels or next(iter(row.values())) in labels)
            and case in row.get("Case", row.get("level", ""))
        ]
        if not cells:
            raise LookupError(f"{self.section['name']} has no row for {labels} and {case!r}.")
        return cells

    def cell(self, heading: str, label: str, case: str = "") -> str:
        (cell,) = self.column(heading, label, case=case)
        return cell


def holds(*conditions: object, caller: Callable[[], Markup]) -> Markup:
    """The sentence within a `call` block, if all its conditions are true."""
    sentence = caller()
    if not all(conditions):
        raise HcpError(f"The data no longer support this sentence: {sentence.striptags()}")
    return sentence


def all_are(values: list[str], wanted: str) -> bool:
    return set(values) == {wanted}


def lowest(cell: str) -> float:
    """The lower end of the interval in a summary's cell."""
    return float(cell.partition("(")[2].split()[0])


def _quotable(site: Path) -> dict[str, Any]:
    """All that the article's templates may quote, with each study under its name."""
    studies = {
        path.stem: Source(path, site) for name in COLLECTIONS for path in tables_of(site, name)
    }
    checks = read_table(site / "paper/checks.parquet")[0]
    runs = pd.concat([checks, studies["seeds"].rows])
    return studies | {
        "holds": holds,
        "all_are": all_are,
        "lowest": lowest,
        "out_of": out_of,
        "most": is_reliable,
        "paper": Settings(),
        "exact": {model: rows.distance == 0 for model, rows in runs.groupby("model")},
    }


def finding(site: Path) -> str:
    """What the studies say together, as the abstract and the README give it."""
    return Markup(render(TEMPLATES / "finding.html", None, **_quotable(site))).striptags()


def _article(site: Path, text: str) -> str:
    quotable = _quotable(site)
    seeds = quotable["seeds"]
    paper = site / "paper"
    margins, recall = (read_table(paper / f"{name}.parquet")[0] for name in ("margins", "recall"))
    judged = table_of(claims.runs_in_study(seeds.rows)).to_dict("records")
    sources = [one for one in quotable.values() if isinstance(one, Source)]
    devices = {device for source in sources for device in source.section["devices"]}
    return render(
        TEMPLATES / "article.html",
        "",
        text=text,
        levels=read_table(paper / "conflicts.parquet")[0].level,
        claims=dict(zip(claims.CLAIMS, judged, strict=True)),
        uncontrolled=[
            path.stem for path in tables_of(site, "studies") if not quotable[path.stem].has_controls
        ],
        terms=WORDS["terms"],
        figures={k: picture(paper / f"figures/{k}.svg", own, site) for k, own in CAPTIONS.items()},
        resolving=resolving.view(text, margins, recall),
        provenance={"Device": "; ".join(sorted(devices))},
        **quotable,
    )


def tables_of(site: Path, collection: str) -> list[Path]:
    """A collection's tables, by their studies' positions."""
    paths = (site / collection).glob("*.parquet")
    return sorted(paths, key=lambda path: read_table(path)[1]["study"]["position"])


def write_site(site: Path) -> None:
    """Write the pages, from the tables and figures in `paper`, `studies` and `applications`."""
    settings = Settings()
    text = extract(settings).text
    pages = {
        "index.html": _article(site, text),
        "paper/report.html": replication_page(site / "paper", text, settings, "../"),
    }
    for name in COLLECTIONS:
        pages[f"{name}/report.html"] = studies_page(name, tables_of(site, name), False, root="../")
    for name, page in pages.items():
        write_bytes(site / name, page.encode())

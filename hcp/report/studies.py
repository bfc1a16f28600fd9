"""The report of the studies, or of the applications."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from hcp.report.figures.captions import Caption
from hcp.report.page import picture, render
from hcp.storage.tables import read_table
from hcp.studies.results import labelled
from hcp.studies.spec import Study, study_of
from hcp.studies.wording import as_cells, fill, listing

TEMPLATE = Path(__file__).with_name("studies.html")
_DRAWN_AS = {
    "points": "A dot is a seed, and a bar is their median with its 95% interval.",
    "curves": "Lines are medians of the seeds, with 95% intervals.",
    "shares": "Lines are means of the seeds, with 95% intervals.",
}


def studies_page(title: str, tables: Sequence[Path], smoke: bool, root: str | None = None) -> str:
    """One page, with a section for each of these studies' tables."""
    sections = [section(path) for path in tables]
    devices = sorted({device for own in sections for device in own["devices"]})
    provenance = {"Device": "; ".join(devices)}
    return render(
        TEMPLATE, root, title=title, sections=sections, smoke=smoke, provenance=provenance
    )


def section(path: Path, linked_from: Path | None = None) -> dict[str, Any]:
    """All that a page says of one study."""
    table, stored = read_table(path)
    study = study_of(stored["study"])
    figure = path.parent / "figures" / f"{path.stem}.svg"
    commits = [cell.get("commit") for cell in stored["settings"]]
    return stored | {
        "name": path.stem,
        "summary": as_cells(stored["summary"]),
        "details": [own | {"summary": as_cells(own["summary"])} for own in stored["details"]],
        "seeds": table.groupby("condition").seed.nunique().max(),
        "commits": sorted(set(filter(None, commits))),
        "all_name_commits": all(commits),
        "tuning": _tuning(table, study),
        "sounds": _sounds(table),
        "picture": picture(figure, _caption(study), linked_from),
    }


def _caption(study: Study) -> Caption:
    if not study.panels:
        subject = study.caption or study.question
        drawn_as = fill(study.traits.caption, {})
    else:
        labels = dict.fromkeys(panel["label"] for panel in study.panels if panel["label"])
        subject = study.caption or f"For each condition: {listing(labels or ['its results'])}."
        first = study.panels[0]
        drawn_as = _DRAWN_AS["shares" if first.get("share") else first.get("kind", "points")]
    has_controls = any("control" in own.get("options", {}) for own in study.conditions.values())
    if has_controls and study.kind not in ("load", "verdicts"):
        drawn_as += " Controls are grey."
    return Caption(f"A chart. {subject.partition('. ')[0]}", f"{subject} {drawn_as}")


def _tuning(table: pd.DataFrame, study: Study) -> list[dict[str, str]]:
    """The table of what tuning chose for each condition."""
    tuned = labelled(table[table.chosen != "{}"], list(study.vary), study)
    rows = []
    for row in tuned.drop_duplicates("condition").to_dict("records"):
        choice = ", ".join(f"{key} {value}" for key, value in json.loads(row["chosen"]).items())
        rows.append(
            {
                "Condition": row["condition"],
                "Tuning chose": choice,
                "At the edge of what was tried": "yes" if row["at_edge"] else "no",
            }
        )
    return rows


def _sounds(table: pd.DataFrame) -> dict[str, bytes]:
    """The original sound and each network's playback, as WAV files, if the task is a sound."""
    rows = table.reindex(columns=["condition", "wav", "original_wav"]).dropna()
    if rows.empty:
        return {}
    playbacks = dict(zip(rows.condition, rows.wav, strict=True))
    return {"The original": rows.original_wav.iloc[0]} | playbacks

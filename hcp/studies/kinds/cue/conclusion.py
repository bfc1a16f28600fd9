"""The largest gap up to which most seeds solve every gap."""

import pandas as pd

from hcp.analysis.intervals import MOST
from hcp.analysis.phrases import counted, listing, out_of
from hcp.studies import reach
from hcp.studies.finding import Detail, Finding, Summary
from hcp.studies.spec import Study


def conclude(table: pd.DataFrame, study: Study) -> Finding:
    reaches, largest = reach.reaches(table, "gap"), table.gap.max()
    summary = reach.as_summary(reaches, "Longest gap reliably held by")
    trained = table[(table.gap == largest) & table.latch.ne(True)]
    works = (trained.groupby(["condition", "initialisation"]).solved.mean() >= MOST).any()
    control = f"{'Some' if works else 'No'} trained method reliably solves a gap of {largest}."
    details = [Detail("How many seeds solve each gap?", control, _by_gap(table))]

    best = reaches.max(axis=1)
    furthest = listing(f"{reach.as_text(gap)} with {label}" for label, gap in best.items())
    clause = f"the longest gap that is held is {furthest}"
    one_step = (table.model == "clones") & table.through_time.ne(True) & (table.depth == 1)
    if not one_step.any():
        return Finding(summary, clause, details=details)

    by_start = reaches.loc[table.condition[one_step].unique()].max()
    at_largest = table[one_step & (table.gap == largest)].groupby(["condition", "initialisation"])
    facts = {
        "seeds": out_of(max((own for _, own in at_largest.solved), key=sum)),
        "largest": counted(largest, "step"),
        "first": counted(int(by_start.iloc[0]), "step"),
        "best": counted(int(by_start.max()), "step"),
        "best_start": reach.start_name(by_start.idxmax()),
    }
    held = by_start == largest
    outcome = "always" if held.all() else "sometimes" if held.any() else "never"
    outcome = outcome if works else "broken"
    return Finding(summary, clause, outcome, facts, details)


def _by_gap(table: pd.DataFrame) -> Summary:
    return [
        {"Training": f"{label}, from {reach.start_name(start)}"}
        | {f"Gap {gap!s}": out_of(own) for gap, own in rows.groupby("gap").solved}
        for (start, label), rows in table.groupby(["initialisation", "condition"], sort=False)
    ]

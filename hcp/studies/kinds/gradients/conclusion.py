"""Whether the norm at the longest lag lies clearly below 0.01."""

import pandas as pd

from hcp.analysis import intervals
from hcp.analysis.intervals import MOST
from hcp.analysis.phrases import interval, listing, out_of
from hcp.studies.comparison import by_condition, having
from hcp.studies.finding import Finding
from hcp.studies.spec import Study

VANISHED = -2


def conclude(table: pd.DataFrame, study: Study) -> Finding:
    lag, summary, outcomes, unlearned = table.lag.max(), [], {}, []
    for label, rows in by_condition(table[table.lag == lag]).items():
        before, after = (rows[rows.stage == stage] for stage in ("before", "after"))
        norm = intervals.median(after.log_norm.to_numpy())
        clear = "vanishes" if norm.high < VANISHED else "does not vanish"
        outcomes[label] = "undecided" if norm.low < VANISHED <= norm.high else clear
        unlearned += [label] * int((after.share_perfect > 0).mean() < MOST)
        summary.append(
            {
                "Condition": label,
                "Seeds ever perfect": out_of(after.share_perfect),
                f"log10 of the norm at lag {lag}, before": interval(
                    intervals.median(before.log_norm.to_numpy())
                ),
                "After training": interval(norm),
                "Outcome": outcomes[label],
            }
        )

    vanishing, lasting = having(outcomes, "vanishes"), having(outcomes, "does not vanish")
    if len(outcomes) in (len(vanishing), len(lasting)):
        outcome = "always" if vanishing else "never"
    else:
        explained = vanishing == unlearned and len(vanishing + lasting) == len(outcomes)
        outcome = "unlearned" if explained else "mixed"
    facts = {"vanishing": listing(vanishing), "lasting": listing(lasting), "lag": str(lag)}
    clause = "after training they vanish within {lag} steps for {vanishing}, and last for {lasting}"
    return Finding(summary, clause.format_map(facts), outcome, facts)

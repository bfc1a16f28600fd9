"""How often the test in `verify` errs, on honest runs and on runs with a fault."""

from typing import Any

import numpy as np

import hcp
from benchmarks.markdown import row, table
from hcp.analysis import curves, verify
from hcp.data.corpus import extract
from hcp.settings import Settings
from hcp.storage.files import PUBLISHED
from hcp.storage.tables import read_table

Summed = dict[str, np.ndarray]  # for each model, [seed, sweep]
FAULTS: dict[str, dict[str, Any]] = {
    "No momentum": {"momentum": 0},
    "No offset": {"sigmoid_offset": 0},
    "A third of the rate": {"learning_rate": 1 / 3},
}
# A run that fails on its first sweep fails as a whole, so these give a lower limit.
FAULTY_SEEDS, FAULTY_SWEEPS = range(3000, 3020), 1
SIZES, DRAWS = (5, 10), 500


def errors() -> None:
    reference = verify.summed_by_model(read_table(PUBLISHED / "studies/seeds.parquet")[0])
    paper = curves.losses(read_table(PUBLISHED / "paper/loss.parquet")[0])
    honest = {model: np.vstack([own, paper[model].sum(axis=2)]) for model, own in reference.items()}
    table("Runs that pass", *(f"With {size} seeds" for size in SIZES))
    row("Honest", *(_passing(honest, None, size) for size in SIZES))
    for name, fault in FAULTS.items():
        faulty = {model: _trained(model, fault) for model in reference}
        row(name, *(_passing(faulty, reference, size) for size in SIZES))


def _trained(model: str, fault: dict[str, Any]) -> np.ndarray:
    text = extract(Settings()).text
    runs = [hcp.train(text, model, n, iterations=FAULTY_SWEEPS, **fault) for n in FAULTY_SEEDS]
    return np.array([run.loss.sum(axis=1) for run in runs])


def _passing(runs: Summed, reference: Summed | None, size: int) -> str:
    """Of random sets of seeds. Without a reference, each is tested against 30 of the others."""
    random, passed = np.random.default_rng(0), 0
    for _ in range(DRAWS):
        order = random.permutation(len(runs["clones"]))
        drawn = {model: own[order[:size]] for model, own in runs.items()}
        others = reference or {model: own[order[size:][:30]] for model, own in runs.items()}
        passed += bool(verify.compare(drawn, others).agrees.all())
    return f"{passed / DRAWS:.1%}"

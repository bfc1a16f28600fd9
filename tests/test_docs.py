"""Runs every command and program in the manual, in a copy of the checkout with tiny defaults."""

import re
import runpy
import shlex
import shutil
import subprocess
import sys

import numpy as np
import pytest
import yaml

from hcp.data.readers.sound import Sound
from tests.workflow.project import ENVIRONMENT, REPOSITORY, copy_checkout
from tests.workflow.test_runs import sh

MANUAL = runpy.run_path(REPOSITORY / "docs" / "generate.py")
# These take minutes, or need a cluster or conda. Other tests run them, so here they are planned.
PLANNED = re.compile(
    r"^make|^pip |verify|snakemake studies|applications|--profile|--use-conda|smoke"
)
# Whole runs of the workflow, which `make test` only plans, and `make test-slow` runs.
WORKFLOW = re.compile(r"^(snakemake|hcp run) (?!train)")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.M)


@pytest.fixture
def checkout(tmp_path):
    folder = copy_checkout(tmp_path / "checkout")
    tiny = {"seeds": 1, "iterations": 1, "hidden": 4, "figure_dpi": 30, "models": ["clones"]}
    (folder / "config/config.yaml").write_text(yaml.safe_dump(tiny))
    (folder / "my.txt").write_text("It was the best of times, " + "the whale swam to the sea. " * 9)
    (folder / "sales.csv").write_text(
        "year,units\n" + "".join(f"{1990 + n},{n % 3}\n" for n in range(30))
    )
    (folder / "tune.wav").write_bytes(Sound(500, np.sin(np.arange(100)) / 2).wav())
    (folder / "tagged.conll").write_text("the O\nsea B-place\n\n" * 10)
    np.savez(folder / "strokes.npz", sequences=np.arange(40).reshape(10, 2, 2), labels=[0, 1] * 5)
    return folder


@pytest.mark.parametrize("whole", [False, pytest.param(True, marks=pytest.mark.slow)])
@pytest.mark.parametrize("page", MANUAL["PAGES"], ids=lambda page: page.name)
def test_every_command_runs(page, whole, checkout):
    for line in "".join(blocks(page, "sh")).splitlines():
        if line.startswith("source .venv"):  # the tests' own environment is on the path already
            continue
        if line.startswith("hcp compare"):  # the manual's smaller one is run as it stands
            if not whole:
                continue
            line += " --length 20 --passes 2 --seeds 1 --learning-rate 1"
        if PLANNED.search(line) or (WORKFLOW.search(line) and not whole):
            program, *arguments = shlex.split(line, comments=True)
            plan = {"pip": ["uv", "pip", *arguments, "--python", sys.executable, "--no-deps"]}
            line = shlex.join([*plan.get(program, [program, *arguments]), "--dry-run"])
            line = line if shutil.which("conda") else line.replace("--use-conda", "")
            line += " --slurm-status-command squeue" * ("slurm" in line and program != "make")
        sh("bash", "-ec", line, cwd=checkout, PYTHONPATH=str(checkout))
    for program in blocks(page, "python"):
        sh(sys.executable, "-c", program, cwd=checkout)


def pages_with(language):
    return [page for page in MANUAL["PAGES"] if blocks(page, language)]


def slow_if_it_runs_studies(page):
    return pytest.param(
        page, marks=[pytest.mark.slow] if page.name in ("studies.md", "trainers.md") else []
    )


@pytest.mark.parametrize(
    "page", list(map(slow_if_it_runs_studies, pages_with("console"))), ids=lambda page: page.name
)
def test_every_command_prints_what_the_manual_shows(page, tmp_path):
    shutil.copytree(REPOSITORY / "examples", tmp_path / "examples")
    (tmp_path / "config/studies").mkdir(parents=True)
    for study in blocks(page, "yaml"):
        (tmp_path / "config/studies/size.yaml").write_text(study)
    if page.name == "trainers.md":
        (tmp_path / "counts.py").write_text(blocks(page, "py")[0])
    for example in re.split(r"^\$ ", "".join(blocks(page, "console")), flags=re.M)[1:]:
        command, _, shown = example.partition("\n")
        done = subprocess.run(
            ["bash", "-c", command], cwd=tmp_path, env=ENVIRONMENT, text=True, check=False,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
        )  # fmt: skip
        assert bool(done.returncode) == ("hcp: " in shown), done.stdout
        pattern = ".*".join(
            r"\s+".join(map(re.escape, part.split())) for part in shown.split("...")
        )
        assert re.fullmatch(pattern, done.stdout.strip(), re.DOTALL), done.stdout


@pytest.mark.parametrize("page", pages_with("pycon"), ids=lambda page: page.name)
def test_every_python_session_prints_what_the_manual_shows(page, tmp_path):
    program = f"""
import doctest, sys
class Both:
    def __getattr__(self, name): return getattr(sys.stdout, name)
sys.stderr = Both()
page = {str(page)!r}
failed, tried = doctest.testfile(page, False, optionflags=doctest.ELLIPSIS, encoding="utf-8")
sys.exit(failed or not tried)
"""
    sh(sys.executable, "-c", program, cwd=tmp_path)


def test_the_generated_tables_are_up_to_date():
    for path, text in MANUAL["generated"]().items():
        assert path.read_text("utf-8") == text, "Run docs/generate.py."


def test_every_link_leads_somewhere():
    for page in MANUAL["PAGES"]:
        for path, anchor in re.findall(
            r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")
        ):
            target = page.parent / path if path else page
            assert target.exists()
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
                assert anchor in [
                    re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings
                ]


def test_the_recipe_for_a_task_fits_and_applies(tmp_path):
    recipe = (REPOSITORY / "docs/extending.md").read_text().split("## Adding a task")[1]
    module, entry = re.findall(r"^```py\n(.*?)^```", recipe, re.DOTALL | re.M)
    checkout = copy_checkout(tmp_path / "checkout")
    (checkout / "hcp/tasks/parity.py").write_text(module)
    with (checkout / "hcp/tasks/registry.py").open("a") as registry:
        registry.write(entry)
    rows = [f"{number:06b}" for number in np.random.default_rng(0).permutation(64)]
    (checkout / "bits.txt").write_text("\n".join(rows))
    hcp = [sys.executable, "-m", "hcp"]
    sh(*hcp, "fit", "parity", "bits.txt", cwd=checkout)
    answers = re.findall("[01]", sh(*hcp, "apply", "bits.npz", "bits.txt", cwd=checkout))
    assert answers == [str(row.count("1") % 2) for row in rows]

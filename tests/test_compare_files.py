"""`hcp compare` loses no edit, and leaves nothing running."""

import subprocess
import sys

from hcp.storage.locks import lock
from tests.workflow.project import ENVIRONMENT, TEXT, wait_for

COMPARE = [sys.executable, "-m", "hcp", "compare", "a.txt", "-o", "out", "--seeds=1"]
COMPARE += ["--hidden=8", "--sigmoid-offset=0", "--learning-rate=1", "--device=cpu"]


def test_an_edited_summary_and_report_are_kept(tmp_path):
    (tmp_path / "a.txt").write_text(TEXT)
    command = [*COMPARE, "--iterations=2"]
    subprocess.run(command, cwd=tmp_path, env=ENVIRONMENT, check=True)
    summary = (tmp_path / "out/summary.csv").read_text()
    for name in ("summary.csv", "report.html"):
        (tmp_path / "out" / name).write_text("mine")
    subprocess.run(command, cwd=tmp_path, env=ENVIRONMENT, check=True)
    kept = {path.name: path.read_text() for path in tmp_path.rglob("*.kept*")}
    assert kept == {"summary.kept.csv": "mine", "report.kept.html": "mine"}
    assert (tmp_path / "out/summary.csv").read_text() == summary


def test_killing_it_ends_its_workflow(tmp_path):
    (tmp_path / "a.txt").write_text(TEXT)
    with subprocess.Popen(
        [*COMPARE, "--iterations=900000"], cwd=tmp_path, env=ENVIRONMENT, stderr=subprocess.PIPE
    ) as process:
        wait_for(lambda: list(tmp_path.rglob("*.unfinished")))
        process.kill()
        process.communicate(timeout=20)  # returns only when the jobs, too, have let go of the pipe
    with lock(tmp_path / "out/workflow/results/studies/.lock", wait=False) as held:
        assert held

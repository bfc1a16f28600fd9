import os
import signal
import subprocess

import numpy as np
import pytest

import hcp
from hcp.backends import devices
from hcp.storage.locks import lock
from tests.workflow.project import TEXT, rules_in, trained_in, wait_for

ONE = {"seeds": 1, "models": "[clones]", "iterations": 40}
WEIGHTS = "results/tiny/weights/clones-0.npz"


def is_unbroken(project):
    run = hcp.load(project.folder / WEIGHTS)
    whole = hcp.train(TEXT, iterations=40, hidden=8, prompt=3, recall=True, device="cpu")
    return np.array_equal(run.loss, whole.loss) and run.recalls == whole.recalls


def wait_until_held(project):
    checkpoint = project.results / "checkpoints/clones-0.npz"
    wait_for(lambda: checkpoint.exists() and len(hcp.load(checkpoint).loss) == 3)


def job_of(driver):
    listing = subprocess.check_output(
        ["pgrep", "-P", str(driver.pid), "-f", "launch.py"], text=True
    )
    return int(listing)


KILLS = {
    "ctrl-c": lambda driver: os.killpg(driver.pid, signal.SIGINT),
    "kill -9 of everything": lambda driver: os.killpg(driver.pid, signal.SIGKILL),
    "kill -9 of snakemake": lambda driver: driver.kill(),
    "time limit": lambda driver: os.kill(job_of(driver), signal.SIGTERM),
}


@pytest.mark.parametrize(
    ("kill", "snakefile", "options"),
    [
        ("ctrl-c", "Snakefile", []),
        ("kill -9 of everything", "workflow/Snakefile", ["--forceall"]),
        ("kill -9 of snakemake", "Snakefile", []),
        ("time limit", "Snakefile", []),
    ],
)
def test_the_same_command_continues_to_the_same_bits(project, kill, snakefile, options):
    project.hold_training()
    project.snakefile = snakefile
    with project.started(WEIGHTS, *options, **ONE) as driver:
        wait_until_held(project)
        KILLS[kill](driver)
        driver.communicate(timeout=60)  # returns only when the job, too, has let go of the pipe
    assert driver.returncode != 0
    assert not (project.folder / WEIGHTS).exists()

    assert "continuing after sweep 3" in project.run(WEIGHTS, *options, **ONE)
    assert is_unbroken(project)
    assert not project.kept()


def test_a_stage_that_reads_a_setting_unseen_fails(project):
    project.edit(
        "hcp/pipeline/stages/encode.py",
        "    text = ",
        "    getattr(job.settings, 'clip')\n    text = ",
    )
    assert "not given `clip`" in project.run("encode", fails=True)


def test_a_full_disk_keeps_the_last_checkpoint_and_a_damaged_one_starts_again(project):
    project.run(WEIGHTS, **ONE | {"iterations": 3})
    checkpoint = project.results / "checkpoints/clones-0.npz"
    largest = checkpoint.stat().st_size + 1000
    limit = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({largest},) * 2); "
    project.edit("hcp/pipeline/stages/launch.py", "os._exit(main())", limit + "os._exit(main())")
    output = project.run(WEIGHTS, fails=True, **ONE)
    assert "Error in train: Cannot write results/tiny/checkpoints/clones-0.npz" in output
    assert not list(project.results.rglob("*.partial"))

    project.edit("hcp/pipeline/stages/launch.py", limit, "")
    assert "continuing after sweep 3" in project.run(WEIGHTS, **ONE)
    assert is_unbroken(project)

    content = bytearray(checkpoint.read_bytes())
    content[len(content) // 2] ^= 1
    checkpoint.write_bytes(content)
    (project.folder / WEIGHTS).unlink()
    assert trained_in(project.run(WEIGHTS, **ONE)) == ["clones, seed 0"]
    assert is_unbroken(project)


def test_a_second_run_in_the_same_folder_is_refused(finished):
    (finished.results / "report.html").unlink()
    with lock(finished.results / ".lock", wait=False):
        output = finished.run(fails=True)
        finished.run("corpus", name="another")
    assert "Another run is working in results/tiny" in output
    assert not rules_in(output)


def test_divergence_fails_the_job_and_enters_no_table(project):
    output = project.run(fails=True, learning_rate="1e38", sigmoid_offset=0, **ONE)
    assert "not finite" in output
    assert "Traceback" not in output
    assert "Traceback" in (project.results / "logs/train-clones-0.log").read_text()
    assert not (project.results / "loss.parquet").exists()


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"hiden": 3}, "Unknown setting `hiden`. Did you mean `hidden`?"),
        ({"name": "../out"}, "`name`"),
        ({"start": "ace"}, "several matches"),
        ({"weights": "results/tiny/weights/clones-1.npz"}, "would replace its input"),
        ({"corpus": "moby-dick", "length": 200000, "depth": "full"}, "GB of memory"),
        pytest.param(
            {"device": "gpu"},
            "device=cpu",
            marks=pytest.mark.skipif(not devices.obstacle(), reason="tests having no GPU"),
        ),
    ],
)
def test_bad_input_stops_in_one_line_before_any_job(project, settings, words):
    output = project.run(fails=True, **settings)
    (message,) = [line for line in output.splitlines() if line.startswith("hcp: ")]
    assert words in message
    assert "Traceback" not in output
    assert not rules_in(output)
    assert not project.results.exists()


def test_a_job_uses_no_more_threads_than_its_rule(project):
    count = "os.write(1, f\"threads {os.environ['OPENBLAS_NUM_THREADS']} {cores()}\".encode())"
    count = f"import os; from hcp.backends.devices import cores; {count}"
    project.edit("hcp/pipeline/stages/train.py", "\nlog = ", f"\n{count}\nlog = ")
    assert "threads 1 1" in project.run(WEIGHTS, models="[clones]")

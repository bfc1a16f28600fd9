import os
import re
import shlex
import shutil
import subprocess
from types import SimpleNamespace

import pytest
import yaml
from snakemake_executor_plugin_slurm import ExecutorSettings
from snakemake_executor_plugin_slurm.submit_string import get_submit_command
from snakemake_executor_plugin_slurm.utils import set_gres_string

from hcp.errors import HcpError
from hcp.pipeline.plan import Plan
from hcp.settings import Settings
from tests.workflow.project import REPOSITORY, SUBMIT, TEXT, wait_for
from tests.workflow.slurm import cluster

PROFILES = REPOSITORY / "workflow" / "profiles"


def test_the_generic_profile_gives_the_same_tables(project):
    (project.folder / "submit").write_text(SUBMIT)
    (project.folder / "submit").chmod(0o755)
    phrase = 'it\'s "a: {b}" $c #é '
    (project.folder / "text.txt").write_bytes(f"Skipped. {phrase}{TEXT}".encode())
    local = project.copy(project.folder.with_name("local"))
    settings = {"seeds": "[1]", "start": phrase, "device": "auto"}
    local.run("train", "recall", **settings | {"device": "cpu"})

    submit = "./submit {threads} {resources.mem_mb} {resources.runtime}"
    options = ["--profile", PROFILES / "generic", "--cluster-generic-submit-cmd", submit]
    project.run("train", "recall", *options, "--seconds-between-status-checks=1", **settings)
    assert re.fullmatch(r"(1 \d{3} \d\n){2}", (project.folder / "submitted").read_text())
    for name in ("loss", "recall"):
        assert project.table(name).equals(local.table(name))


def test_resources_grow_with_the_job_and_on_a_retry():
    small, large = (Plan(Settings(length=n), [], conda=False, gpus=0) for n in (500, 20_000))
    assert small.threads("clones", None) < large.threads("clones", None)
    assert (
        small.minutes("clones", 1, 1)
        < small.minutes("clones", 1, 2)
        < large.minutes("clones", 1, 1)
    )
    first, retry = (small.memory_mb(small.size("clones"), attempt) for attempt in (1, 2))
    assert first < retry
    assert first < large.memory_mb(large.size("clones"), 1)


def test_a_gpu_cluster_without_cupy_is_refused_before_any_job(monkeypatch):
    monkeypatch.setattr("hcp.backends.devices.has_cupy", lambda: False)
    with pytest.raises(HcpError, match="make setup CUDA=cuda12"):
        Plan(Settings(), [], conda=False, gpus=1).check({"train"}, local=False)
    Plan(Settings(), [], conda=True, gpus=1).check({"train"}, local=False)


@pytest.mark.parametrize("own", [[], ["--set-resources=train_model:slurm_partition=a100"]])
def test_the_gpu_profile_asks_for_one_card_a_model_from_a_host_without_one(project, own):
    options = [
        "--profile",
        PROFILES / "slurm-gpu",
        "--slurm-status-command=squeue",
        "--executor=dryrun",
    ]
    output = project.run("train", *own, *options, device="auto")
    lines = re.findall(r"^rule train_model:.*?resources: (.*?)$", output, re.DOTALL | re.MULTILINE)
    assert len(lines) == 2

    class Resources(dict):
        __getattr__ = dict.get

    resources = Resources((k, int(v)) for k, v in re.findall(r"(\w+)=(\d+)(?:,|$)", lines[0]))
    names = ("run_uuid", "slurm_logfile", "comment_str", "account", "partition", "workdir")
    job = SimpleNamespace(resources=resources, threads=1)
    command = shlex.split(get_submit_command(job, dict.fromkeys(names, ""), ExecutorSettings()))
    assert set_gres_string(job).split() == ["--gpus=1"]
    assert not [word for word in command if word.startswith("--ntasks")]


def jobs_running(inside):
    return subprocess.check_output([*inside, "squeue", "-h", "-tR,CG", "-o%i"], text=True).split()


@pytest.mark.slurm
def test_the_smoke_run_survives_a_cancelled_job_on_a_real_slurm(project):
    assert os.geteuid() == 0, "Starting Slurm needs root."
    assert shutil.which("slurmctld"), "Install slurm-wlm, munge and iproute2."
    smoke = yaml.safe_load((REPOSITORY / "config/smoke.yaml").read_text())
    (project.folder / "tiny.json").write_text(yaml.safe_dump(smoke | {"name": "tiny"}))
    local = project.copy(project.folder.with_name("local"))
    local.run("statistics", device="cpu")

    project.hold_training()
    options = ["--profile", PROFILES / "slurm", "--slurm-status-command=squeue"]
    options += ["--slurm-init-seconds-before-status-checks=2", "--slurm-keep-successful-logs"]
    with cluster() as inside:
        project.snakemake = [*inside, *project.snakemake]
        with project.started(*options) as driver:
            wait_for(lambda: len(list(project.results.glob("checkpoints/*.npz"))) == 2, 300)
            cancelled = jobs_running(inside)[0]
            subprocess.run([*inside, "scancel", cancelled], check=True)
            wait_for(lambda: cancelled not in jobs_running(inside))
            (project.folder / "hold").unlink()
            output = driver.communicate(timeout=900)[0]
    assert driver.returncode == 0, output
    logs = [path.read_text() for path in project.results.glob("logs/train-*.log")]
    assert sum("continuing after sweep" in log for log in logs) == 1
    for name in ("loss", "recall", "claims"):
        assert project.table(name).equals(local.table(name))

"""Real Snakemake runs on a tiny corpus, in a folder of their own."""

import contextlib
import json
import multiprocessing
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

REPOSITORY = Path(__file__).parents[2]
TEXT = "ace act, ace art;\nact ace, art act.\n"
TINY = {"name": "tiny", "corpus": "text.txt", "seeds": 2, "iterations": 3, "hidden": 8}
TINY |= {"prompt": 3, "device": "cpu", "figure_dpi": 30}
SUBMIT = """#!/bin/sh
echo "$1 $2 $3" >> submitted
sh "$4" > /dev/null 2>> job-errors &
echo $!
"""
ENVIRONMENT = os.environ | {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
}

# Snakemake's imports take most of a small run's time, so runs fork from a process that has them.
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["snakemake.cli", "snakemake_executor_plugin_slurm", "pandas"])


def forked_snakemake(arguments, folder, environment, log):
    from snakemake.cli import main

    os.chdir(folder)
    os.environ.update(environment)
    with Path(log).open("ab") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    sys.argv = ["snakemake", *arguments]
    main(arguments)


def copy_checkout(target):
    target.mkdir(exist_ok=True)
    for path in REPOSITORY.iterdir():
        if path.is_file():
            shutil.copy2(path, target)
    for name in ("hcp", "workflow", "profiles", "config", "envs", "examples", "results/published"):
        shutil.copytree(REPOSITORY / name, target / name)
    return target


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


class Project:
    def __init__(self, folder):
        self.folder, self.results, self.checkout = folder, folder / "results" / "tiny", REPOSITORY
        self.snakefile = "Snakefile"  # within the checkout, unless it is absolute
        self.environment, self.snakemake = ENVIRONMENT, [sys.executable, "-m", "snakemake"]

    @classmethod
    def create(cls, folder):
        folder.mkdir()
        (folder / "text.txt").write_text(TEXT)
        (folder / "tiny.json").write_text(json.dumps(TINY))
        return cls(folder)

    def copy(self, folder):
        return Project(shutil.copytree(self.folder, folder))

    def edit(self, path, old, new):
        """Change the source, in a checkout of this project's own."""
        if self.checkout == REPOSITORY:
            self.checkout = copy_checkout(self.folder / "checkout")
        source = self.checkout / path
        assert old in source.read_text()
        source.write_text(source.read_text().replace(old, new, 1))

    def arguments(self, *arguments, cores=2, **settings):
        words = [*arguments, "--snakefile", self.checkout / self.snakefile]
        words += [f"--cores={cores}", "--configfile", "tiny.json"]
        if settings:
            words += ["--config", *(f"{key}={value}" for key, value in settings.items())]
        return list(map(str, words))

    @contextlib.contextmanager
    def started(self, *arguments, **settings):
        command = [*self.snakemake, *self.arguments(*arguments, **settings)]
        with subprocess.Popen(
            command, cwd=self.folder, env=self.environment, encoding="utf-8", process_group=0,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process:  # fmt: skip
            try:
                yield process
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)

    def run(self, *arguments, fails=False, **settings):
        words = self.arguments(*arguments, **settings)
        with tempfile.NamedTemporaryFile() as log:
            given = words, self.folder, dict(self.environment), log.name
            process = FORKS.Process(target=forked_snakemake, args=given)
            process.start()
            process.join(timeout=900)
            process.kill()
            output = log.read().decode()
        assert process.exitcode is not None, output
        assert bool(process.exitcode) == fails, output
        return output

    def plan(self, *arguments, **settings):
        return rules_in(self.run(*arguments, "--dry-run", **settings))

    def hold_training(self):
        """Make training stop and wait after its third sweep, while the file `hold` exists."""
        waiting = "\n        while len(one.loss) == 3 and Path('hold').exists(): time.sleep(0.05)"
        stage, saving = "hcp/pipeline/stages/train.py", "checkpoints[one.seed].save(one)"
        self.edit(stage, "SAVE_INTERVAL = 4.0", "import time; SAVE_INTERVAL = 0")
        self.edit(stage, saving, saving + waiting)
        (self.folder / "hold").touch()

    def as_module(self, *lines):
        """Run it as a part of another workflow, which gives the rules other names."""
        self.snakefile = self.folder / "parent.smk"
        module = ["module hcp:", f"snakefile: {str(self.checkout / 'workflow/Snakefile')!r}"]
        using = "\nuse rule * from hcp as hcp_*\nonstart:\n    print('The parent starts.')\n"
        self.snakefile.write_text("\n    ".join([*module, "config: config", *lines]) + using)

    def kept(self):
        return {path.name: path.read_bytes() for path in self.folder.rglob("*.kept*")}

    def table(self, name):
        return pd.read_parquet(self.results / f"{name}.parquet")


def rules_in(output):
    return set(re.findall(r"^(?:local)?rule (\w+):", output, re.MULTILINE)) - {"default", "all"}


def trained_in(output):
    # A job's line can land in the middle of one of Snakemake's.
    return sorted(re.findall(r"((?:clones|regular), seed [\d, ]+): training on", output))

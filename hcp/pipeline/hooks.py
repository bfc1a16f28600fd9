"""All that hcp needs of Snakemake beyond its documented interface. Imports no NumPy.

That interface has no call before a file is deleted, and none that runs for a `module`, for
`--touch` or for `--delete-all-output`. It also does not say how Snakemake was started. So this one
file reads and wraps its internals, for the versions that `tests/workflow` has run on.
"""

import contextlib
import logging
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import snakemake.io
import snakemake.logging
from packaging.version import Version
from snakemake.settings.types import DeploymentMethod, Quietness, RerunTrigger
from snakemake_interface_logger_plugins.common import LogEvent

from hcp.errors import HcpError
from hcp.pipeline import receipts
from hcp.pipeline.checkpoints import checkpoints_of, unfinished_mark
from hcp.pipeline.command import BRIEF
from hcp.pipeline.folders import claim_folder, folder_of
from hcp.pipeline.plan import Plan, read_settings
from hcp.pipeline.requests import Request
from hcp.storage.ownership import holds, keep_aside, report_kept

FIRST_UNTESTED = "9.28"
# A user who edits these stages' outputs means to train on them, and there are settings for that.
_SETTING_FOR = {"corpus": "corpus", "initialise": "weights"}
_WORTH_SHOWING = ("Nothing to be done", "Creating conda environment")


@contextlib.contextmanager
def one_line_errors() -> Iterator[None]:
    """End Snakemake with the message of an `HcpError`, in place of a traceback."""
    try:
        yield
    except HcpError as error:
        sys.exit(f"hcp: {error}")


def plan_for(workflow: Any, config: Mapping[str, Any]) -> Plan:
    """The plan, from the config and from how Snakemake was started."""
    if Version(snakemake.__version__) >= Version(FIRST_UNTESTED):
        raise HcpError(
            f"Snakemake {snakemake.__version__} is too new for this hcp to guard your files. "
            f"Upgrade hcp, or install 'snakemake<{FIRST_UNTESTED}'."
        )
    started = workflow.config_settings
    # A module has a config of its own, which need not be the command line's.
    given = config if workflow.modifier.skip_configfile else started.overwrite_config
    typed = dict(argument.split("=", 1) for argument in started.config_args or ())
    typed = {key: text for key, text in typed.items() if _is_passed_on(key, started, config)}
    conda = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
    return Plan(*read_settings(config, typed, list(given)), conda, _gpus_of_profile(workflow))


def _is_passed_on(key: str, started: Any, config: Mapping[str, Any]) -> bool:
    return config.get(key) == started.overwrite_config.get(key)


def _gpus_of_profile(workflow: Any) -> int | None:
    """How many cards a cluster's training job gets, if the user or the profile says.

    A user's `--set-resources` or `--config` replaces the whole of a profile's, so our profiles say
    it under `set-scatter`, which nothing else here uses.
    """
    given = workflow.resource_settings.overwrite_resources.get("train_model", {})
    of_profile = workflow.resource_settings.overwrite_scatter.get("gpus")
    return int(given["gpu"].value) if "gpu" in given else of_profile


def local_cores(workflow: Any) -> int | None:
    """The cores that the jobs share, or None on a cluster."""
    is_local = workflow.is_main_process and workflow.local_exec
    return workflow.resource_settings.cores if is_local else None


class Planned(NamedTuple):
    """What we know of one of our jobs in Snakemake's graph."""

    request: Request
    inputs: list[Path]
    outputs: list[Path]

    @property
    def checkpoints(self) -> list[Path]:
        return checkpoints_of(self.request.stage, self.inputs, self.outputs)


class Hooks:
    """Adds hcp's steps to a workflow. Its jobs are those with this function as their `launcher`."""

    def __init__(self, workflow: Any, plan: Plan, launcher: Callable[..., Any]) -> None:
        self.workflow, self.plan, self.launcher = workflow, plan, launcher
        self.is_module = not workflow.modifier.is_main_snakefile()
        self.executing = False
        self.jobs: dict[Any, Planned] = {}
        self.planned: list[Planned] = []  # of a real run, those that were done before too
        self.outputs: set[Path] = set()
        self.kept: dict[Path, Path] = {}

        self._execute, workflow.execute = workflow.execute, self.execute
        self._build_dag, workflow._build_dag = workflow._build_dag, self.build_dag
        self._remove, snakemake.io.remove = snakemake.io.remove, self.remove

    def execute(self, *arguments: Any, **options: Any) -> None:
        """Run the jobs, and then say what came of them."""
        self.executing = True
        output = self.workflow.output_settings
        wants_all = output.dryrun or output.verbose or output.printshellcmds or output.debug_dag
        if BRIEF in os.environ and self.workflow.is_main_process and not wants_all:
            _be_brief(self.workflow.local_exec)
        try:
            self._execute(*arguments, **options)
            if Quietness.ALL not in (output.quiet or ()):
                _print_results(self.planned)
        finally:
            self._report_kept()

    def build_dag(self) -> None:
        """Find the jobs, add those that are stale, and prepare for them."""
        workflow, dag = self.workflow, self.workflow.dag
        forced_files = set(dag.forcefiles)  # Snakemake adds those of interrupted jobs
        self._build_dag()
        for job in dag.jobs:
            if job.rule.params.get("launcher") is self.launcher:
                inputs, outputs = list(map(Path, job.input)), list(map(Path, job.output))
                self.jobs[job] = Planned(Request.decoded(job.params.request), inputs, outputs)
                self.outputs.update(outputs)
        if not workflow.is_main_process:
            return

        receipts.start_afresh()
        forced = self._forced_by_user(forced_files)
        if due := [job for job in self.jobs if job in forced or self._is_stale(job)]:
            dag.forcefiles.update(path for job in due for path in job.output)
            workflow.async_run(dag.update_needrun())
        self._clean, dag.clean = dag.clean, self.clean
        if self.executing and not workflow.dryrun:
            with one_line_errors():
                self._begin([job for job in dag.needrun_jobs() if job in self.jobs], forced)

    async def remove(self, file: str, *arguments: Any, **options: Any) -> None:
        """Delete a file as Snakemake asks, unless it is an output that is the user's."""
        path = Path(file)
        if path in self.outputs and (kept := keep_aside(path, folder_of(path))):
            self.kept[kept] = path
        await self._remove(file, *arguments, **options)

    async def clean(self, only_temp: bool = False, dryrun: bool = False) -> None:
        """Delete the outputs, for `--delete-all-output`, and the checkpoints behind them."""
        if not only_temp and not dryrun:
            with one_line_errors():
                _claim_folders([path for path in self.outputs if path.parent.exists()])
            for checkpoint in (path for job in self.jobs.values() for path in job.checkpoints):
                checkpoint.unlink(missing_ok=True)
        await self._clean(only_temp=only_temp, dryrun=dryrun)
        self._report_kept()

    def _forced_by_user(self, files: set[str]) -> set[Any]:
        """The forced jobs. A target also forces those below it of the stage that it `forces`."""
        dag, forced = self.workflow.dag, set()
        for job in dag.jobs:
            if job.rule in dag.forcerules or not files.isdisjoint(job.output):
                forced.add(job)
                if stage := job.rule.params.get("forces"):
                    below = self.jobs.keys() & dag.bfs(dag.dependencies, job)
                    forced.update(one for one in below if self.jobs[one].request.stage == stage)
        return forced

    def _is_stale(self, job: Any) -> bool:
        request, _, outputs = self.jobs[job]
        counts = RerunTrigger.PARAMS in self.workflow.rerun_triggers
        return any(receipts.is_stale(path, request if counts else None) for path in outputs)

    def _begin(self, to_run: list[Any], forced: set[Any]) -> None:
        """Before the first job: refuse what cannot work, lock the folders, and forget as asked."""
        workflow, jobs = self.workflow, [self.jobs[job] for job in to_run]
        _refuse_edited_inputs(jobs)
        if workflow.touch:
            _claim_folders([path for job in jobs for path in job.outputs if path.exists()])
            for job in jobs:
                receipts.accept(*job)
            return

        self.plan.check({job.request.stage for job in jobs}, workflow.local_exec)
        sources = {source for job in self.jobs.values() for source in job.request.sources}
        written = [Path(path) for job in to_run for path in [*job.output, *job.log]]
        _refuse_to_replace(written, [*sources, *map(os.fspath, workflow.configfiles)])
        _claim_folders(written)
        for job in forced.intersection(to_run):
            for checkpoint in self.jobs[job].checkpoints:
                if not unfinished_mark(checkpoint).exists():  # an interrupted run goes on
                    checkpoint.unlink(missing_ok=True)
        if not self.is_module:
            workflow.config_settings.config_args = [self.plan.packed()]
        self.planned = list(self.jobs.values())

    def _report_kept(self) -> None:
        for kept, path in self.kept.items():
            report_kept(path, kept)


def _be_brief(is_local: bool) -> None:
    """Show only Snakemake's progress and its warnings. Its log file still gets everything.

    A job on this machine prints its own error. Of one on a cluster, only Snakemake can tell.
    """

    def is_shown(record: logging.LogRecord) -> bool:
        event = getattr(record, "event", None)
        if record.levelno < logging.WARNING:
            return event == LogEvent.PROGRESS or record.getMessage().startswith(_WORTH_SHOWING)
        repeats_job = event == LogEvent.JOB_ERROR or record.getMessage().startswith("RuleException")
        return not (is_local and repeats_job)

    for handler in snakemake.logging.logger.handlers:
        if handler.name == "DefaultStreamHandler":
            handler.addFilter(is_shown)


def _claim_folders(paths: list[Path]) -> None:
    for folder in set(map(folder_of, paths)):
        claim_folder(folder.resolve())


def _refuse_edited_inputs(jobs: list[Planned]) -> None:
    for request, _, outputs in jobs:
        if request.stage in _SETTING_FOR and receipts.is_edited(outputs[0]):
            raise HcpError(
                f"{outputs[0]} was edited. Move it out of the results. To train with it, give it "
                f"as `{_SETTING_FOR[request.stage]}`."
            )


def _refuse_to_replace(written: list[Path], sources: list[str]) -> None:
    for source in sources:
        if any(holds(path, Path(source)) for path in written):
            raise HcpError(f"The run would replace its input {source}. Move that out of results/.")


def _print_results(jobs: list[Planned]) -> None:
    made = [job for job in jobs if all(map(Path.exists, job.outputs))]
    for request, _, outputs in made:
        if request.stage == "study":
            table, rows, summary, answer, *_ = outputs
            print(
                f"{answer.read_text('utf-8')}Files: {table}, {rows}, {summary}\n", file=sys.stderr
            )
    for request, _, outputs in made:
        if request.stage in ("report", "studies_report"):
            print(f"The report is {outputs[0]}", file=sys.stderr)

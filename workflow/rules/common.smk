"""Settings, and the glue between Snakemake and `hcp.pipeline.plan`."""

import gc
import sys

gc.freeze()  # searching Snakemake's imports for garbage would take longer than all our planning
sys.path.insert(0, str(Path(workflow.snakefile).parents[2]))

from hcp.data import book
from hcp.pipeline.folders import DOWNLOADS
from hcp.pipeline.hooks import Hooks, local_cores, one_line_errors, plan_for
from hcp.pipeline.plan import corpus_files
from hcp.pipeline.requests import request
from hcp.pipeline.study_plan import TRAINER_MB, Studies
from hcp.report.figures.captions import CAPTIONS
from hcp.tasks.sources import SOURCES

with one_line_errors():
    plan = plan_for(workflow, config)
    settings = plan.settings
    studies = Studies(settings, plan.given)

RESULTS = plan.results
# A job reruns when its `request` changes: the settings it reads, or the code it imports.
STAGE = (
    "exec {params.launcher:q} --request {params.request:q} "
    "--log {log:q} --input {input:q} --output {output:q}"
)
# Slurm refuses --ntasks-per-gpu beside --cpus-per-task. Without it, a job has one task.
CARDS = {"gpu": 1, "tasks_per_gpu": 0} if plan.device == "gpu" else {"gpu": 0}


wildcard_constraints:
    model="clones|regular|ngram",
    seed=r"\d+",
    collection="studies|applications",
    study=r"(?!report\.)[\w-]+",
    condition=r"[\w-]+",


def launcher(wildcards, threads):
    """How a job's command starts. Since it takes `threads`, a change in it reruns nothing."""
    return plan.launcher()


Hooks(workflow, plan, launcher)


def reads(stage, **options):
    """A rule's request. Its wildcards become options too."""

    def make(wildcards):
        own = {key: int(value) if key == "seed" else value for key, value in wildcards.items()}
        return request(stage, settings, **options, **own)

    return make


def job_seeds(wildcards):
    return plan.seeds if plan.batched else [int(wildcards.seed)]


def training_threads(wildcards):
    return plan.threads(wildcards.model, local_cores(workflow))


def own_weights(wildcards):
    with one_line_errors():
        return plan.own_weights(wildcards.seed)


def condition_memory(wildcards, attempt):
    if studies.has_trainer(wildcards):
        return attempt * TRAINER_MB
    return plan.memory_mb(studies.size(wildcards), attempt)


def study_conditions(wildcards):
    with one_line_errors():
        jobs = dict.fromkeys(studies.jobs(wildcards))
    (table,) = rules.study_condition.output
    return [table.format(collection=wildcards.collection, study=s, condition=c) for s, c in jobs]


def study_sections(wildcards):
    with one_line_errors():
        names = studies.names(wildcards.collection)
    section = [rules.study.output.table, *rules.study.output.figure]
    return [path for name in names for path in expand(section, **wildcards, study=name)]

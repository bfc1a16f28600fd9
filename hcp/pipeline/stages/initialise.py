"""Draws one seed's initial weights, or takes them from the user's file."""

from hcp.engine.weights import initialise
from hcp.pipeline.stages import Job
from hcp.storage.archive import read_arrays, write_arrays
from hcp.training.starting import read_weights


def run(job: Job) -> None:
    encoded, *own = job.inputs
    vocabulary = "".join(read_arrays(encoded, "vocabulary")[0]["vocabulary"])
    seed, settings = job.options["seed"], job.settings
    if own:
        weights = read_weights(own[0], vocabulary, settings)
    else:
        weights = initialise(len(vocabulary), settings, seed)
    recorded = settings.select("text", "weights")
    recorded |= {"hidden": settings.hidden, "feedback": settings.feedback}
    recorded |= {"initialisation": settings.initialisation, "drive": settings.drive}
    write_arrays(job.outputs[0], weights, {"seed": seed, "settings": recorded})

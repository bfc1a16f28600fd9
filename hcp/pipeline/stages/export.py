"""Turns one finished checkpoint into a weights file."""

import dataclasses

from hcp.errors import HcpError
from hcp.pipeline.checkpoints import checkpoint_of
from hcp.pipeline.stages import Job
from hcp.training.run import Run


def run(job: Job) -> None:
    marker = job.inputs[0]  # the others are what it was trained from
    try:
        finished = Run.from_file(checkpoint_of(marker))
    except HcpError:
        marker.unlink()
        raise HcpError(
            "The checkpoint was lost after training. Run the same command again."
        ) from None
    dataclasses.replace(finished, settings=job.settings).write(job.outputs[0])

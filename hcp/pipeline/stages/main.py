"""Runs one job: its log, its errors, and its end if the workflow is killed."""

import argparse
import contextlib
import importlib
import io
import json
import logging
import sys
from pathlib import Path

from hcp.errors import HcpError
from hcp.pipeline import receipts
from hcp.pipeline.requests import Request
from hcp.pipeline.stages import Job
from hcp.settings import OnlySettings
from hcp.storage.hashes import file_digest
from hcp.storage.locks import end_with_parent

log = logging.getLogger("hcp")


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("--context", type=json.loads)
    parser.add_argument("--request", type=Request.decoded)
    parser.add_argument("--log", type=Path)
    parser.add_argument("--input", type=Path, nargs="*")
    parser.add_argument("--output", type=Path, nargs="*")
    arguments = parser.parse_args()

    end_with_parent()
    if isinstance(sys.stdout, io.TextIOWrapper):  # so that what a trainer prints is seen at once
        sys.stdout.reconfigure(line_buffering=True)
    logging.raiseExceptions = False  # on a full disk, the cause still reaches the console
    log.setLevel(logging.INFO)
    console = logging.StreamHandler()
    log.addHandler(console)
    try:
        log.addHandler(logging.FileHandler(arguments.log, encoding="utf-8", errors="replace"))
        _run(arguments)
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        cause = str(error) if isinstance(error, HcpError) else f"{type(error).__name__}: {error}"
        with contextlib.suppress(OSError):
            stage = arguments.request.stage
            line = " ".join(cause.splitlines())
            print(f"Error in {stage}: {line} (log: {arguments.log.absolute()})", file=sys.stderr)
        log.removeHandler(console)  # the traceback goes only to the log
        log.exception("The job failed.")
        return 1
    return 0


def _run(arguments: argparse.Namespace) -> None:
    request: Request = arguments.request
    read = [*arguments.input, *map(Path, request.sources)]
    job = Job(
        inputs=arguments.input,
        outputs=arguments.output,
        settings=OnlySettings(request.settings | arguments.context),
        modules=request.modules,
        options=request.options,
        digests={str(path): file_digest(path) for path in read},
    )
    with receipts.issuing(job, request):
        importlib.import_module(f"{__package__}.{request.stage}").run(job)

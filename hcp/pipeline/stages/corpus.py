"""Cuts out the training text, and notes what it is."""

import logging

from hcp.data.corpus import check_trainable, describe, extract
from hcp.data.symbols import checksum
from hcp.pipeline.stages import Job
from hcp.storage.files import stamp, write_bytes

log = logging.getLogger(__name__)


def run(job: Job) -> None:
    text_path, record_path = job.outputs
    corpus = extract(job.settings, *(path.read_bytes() for path in job.inputs))
    check_trainable(len(corpus.text))
    log.info("%s", describe(corpus, job.settings))
    record = {
        "length": len(corpus.text),
        "symbols": len(set(corpus.text)),
        "truncated": corpus.truncated,
        "sha256": checksum(corpus.text),
        "settings": job.settings.select("text") | {"prompt": job.settings.prompt},
    }
    write_bytes(text_path, corpus.text.encode())
    write_bytes(record_path, stamp(record).encode())

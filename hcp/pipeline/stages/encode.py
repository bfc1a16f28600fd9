"""Numbers the text's symbols."""

import numpy as np

from hcp.data.symbols import encode, one_hot, vocabulary_of
from hcp.pipeline.stages import Job, read_corpus
from hcp.storage.archive import write_arrays


def run(job: Job) -> None:
    text = read_corpus(job.inputs[0])
    vocabulary = vocabulary_of(text)
    symbols = encode(text, vocabulary)
    arrays = {
        "vocabulary": np.array(list(vocabulary)),
        "symbols": symbols,
        "one_hot": one_hot(symbols, len(vocabulary)),
    }
    write_arrays(job.outputs[0], arrays, {"settings": job.settings.select("text")}, compress=True)

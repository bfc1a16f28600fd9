"""One model, trained from one seed: what it learned and how the learning went."""

import dataclasses
import functools
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from hcp.backends.cpu import CpuBackend
from hcp.data.symbols import BOUNDARY, Text, as_text, checksum, decode, encode, vocabulary_of
from hcp.engine.inference import FEEDBACKS, Recall
from hcp.engine.network import Network
from hcp.engine.ngram import TextNgram
from hcp.engine.weights import Weights, initialise, shapes
from hcp.errors import HcpError
from hcp.settings import Settings
from hcp.training.model import Model, check_weights
from hcp.validation import of_type, whole_number

MAX_MADE = 10_000_000  # symbols in a recall or a sample


@dataclass(frozen=True, eq=False)
class Run(Model):
    """A model of one text, with the record of its training. An n-gram's weights are its `text`."""

    model: str
    seed: int
    vocabulary: Text = field(repr=False)
    prompt: Text  # the training text's first symbols
    length: int  # of the training text
    device: str
    loss: np.ndarray = field(repr=False)  # [iteration, history], in nats
    predictions: np.ndarray = field(repr=False)  # [iteration, feedback, position - 1], or empty
    sha256: str = field(default="", repr=False)  # of the training text; hcp 0.1.0 stored none
    dtype: str | None = field(default=None, repr=False)  # if it was trained on an array
    memorised: bool = field(default=False, repr=False)  # by `memorise`, whose sweeps are short
    progress: dict[str, Any] | None = field(default=None, repr=False)  # if that is unfinished
    # If it was trained on separate sequences: how many, and whether each was a whole file. Its
    # prompt is then empty, and its length that of the longest, with the boundary at both ends.
    sequences: int = field(default=0, repr=False)
    whole_files: bool = field(default=False, repr=False)

    @classmethod
    def untrained(
        cls,
        text: Text,
        model: str,
        settings: Settings,
        seed: int,
        weights: Weights | None = None,
        vocabulary: Text = None,
    ) -> Self:
        vocabulary = vocabulary or vocabulary_of(text)
        return cls(
            model=model,
            seed=seed,
            settings=settings,
            vocabulary=vocabulary,
            prompt=text[: settings.prompt],
            length=len(text),
            device="",
            weights=weights or initialise(len(vocabulary), settings, seed),
            loss=np.zeros((0, len(text) - 1), np.float32),
            predictions=np.zeros((0, len(FEEDBACKS), len(text) - 1), np.int16),
            sha256=checksum(text),
        )

    def separately(self, sequences: list[Text]) -> Self:
        """This untrained run of `joined` sequences, as one that keeps them apart."""
        steps = max(map(len, sequences)) + 1
        return dataclasses.replace(
            self,
            sequences=len(sequences),
            prompt=sequences[0][:0],
            length=steps + 1,
            loss=self.loss[:, :steps],
            predictions=self.predictions[:, :, :steps],
        )

    @property
    def boundary(self) -> int | None:
        """The number of the symbol that comes before and after each separate sequence."""
        return len(self.vocabulary) - 1 if self.sequences else None

    @functools.cached_property
    def ngram(self) -> TextNgram:
        """The counts, if the model is an n-gram."""
        return TextNgram(self.weights["text"], len(self.vocabulary), self.settings.order)

    def recall(
        self, prompt: Any = None, length: int | None = None, feedback: str = "argmax"
    ) -> Any:
        """The prompt and its continuation. By default, the training text's start and length."""
        given = self.numbers_of(self.prompt if prompt is None else prompt, "prompt")
        length = whole_number("length", self.length if length is None else length, 1, MAX_MADE)
        if of_type("feedback", feedback, str, "argmax or soft") not in FEEDBACKS:
            raise HcpError(f"`feedback` should be argmax or soft, not {feedback!r}.")
        predicted = self.predict(given, length + 1, soft=feedback == "soft")[-1]
        return self.sequence_of(np.append(given, predicted[len(given) - 1 :]))[:length]

    def predict(self, given: np.ndarray, length: int, soft: bool = True) -> np.ndarray:
        """The numbers that recall predicts from position 1 on, given these: [feedback, step]."""
        if self.model == "ngram":
            return np.tile(self.ngram.predictions(given, length), (len(FEEDBACKS), 1))
        network = Network(CpuBackend(), [self.weights], self.settings)
        return np.asarray(Recall(network, given, length, soft)()[0])

    def numbers_of(self, sequence: Any, name: str) -> np.ndarray:
        """What the network reads for a user's sequence: its numbers, after any boundary."""
        text = as_text(sequence, name)
        if self.sequences:
            return encode([BOUNDARY, *text], self.vocabulary)
        if not text:
            raise HcpError(f"The {name} is empty.")
        return encode(text, self.vocabulary)

    def sequence_of(self, numbers: np.ndarray) -> Any:
        """The reverse of `numbers_of`, as the kind of sequence that was trained on."""
        text = decode(numbers, self.vocabulary)
        if self.sequences:
            text = text[1 : [*text, BOUNDARY].index(BOUNDARY, 1)]
            text = "".join(text) if isinstance(self.prompt, str) else text
        return np.array(text, self.dtype) if self.dtype else text

    def text_of(self, predicted: np.ndarray) -> Any:
        """The run's own prompt, and the predictions that follow it."""
        given = encode(self.prompt, self.vocabulary)
        return self.sequence_of(np.append(given, predicted[len(given) - 1 :]))

    def loss_columns(self) -> dict[str, np.ndarray]:
        iteration, history = np.indices(self.loss.shape, np.int32).reshape(2, -1)
        return {"iteration": iteration + 1, "history": history, "loss": self.loss.ravel()}

    @property
    def recalls(self) -> list[Any]:
        """The `argmax` recall after each sweep, if training was asked for them."""
        return [self.text_of(predicted) for predicted in self.predictions[:, 0]]

    def stored_settings(self) -> dict[str, Any]:
        stored = self.settings.select("text", "training")
        if self.settings.weights:
            stored |= self.settings.select("weights")
        if self.sequences:
            stored["batch"] = self.settings.batch
        return stored

    def facts(self) -> dict[str, Any]:
        method = "memorise" if self.memorised else "train"
        symbols = [symbol for symbol in self.vocabulary if symbol is not BOUNDARY]
        if self.sequences:
            data = f"{self.sequences:,} separate sequences, of {len(symbols):,} different symbols"
        elif isinstance(self.vocabulary, str):
            data = f"{self.length:,} characters, {len(symbols):,} of them different"
        else:
            data = f"{self.length:,} symbols, {len(symbols):,} of them different"
        return {
            "model": f"{self.model}, from `hcp {method}`",
            "trained on": data,
            "vocabulary": repr(self.vocabulary),
            "prompt": repr(self.prompt),
            "sha256": self.sha256 or None,
            "seed": self.seed,
            "sweeps": f"{len(self.loss):,} of {self.settings.iterations:,}",
            "summed loss of the last sweep": f"{self.loss[-1].sum(dtype=float):.4g}",
            "device": self.device,
        }

    def check(self) -> None:
        symbols = len(self.vocabulary)
        if self.model == "ngram":
            check_weights(self.weights, {"text": (self.length,)})
        else:
            check_weights(self.weights, shapes(symbols, self.settings.hidden, symbols))
        if bool(self.sequences) != (self.vocabulary[-1] is BOUNDARY):
            raise ValueError("its vocabulary does not fit its kind of sequences")
        if not (self.prompt or self.sequences) or not set(self.prompt) <= set(self.vocabulary):
            raise ValueError("its prompt does not fit its vocabulary")
        if not all(np.isfinite(array).all() for array in self.memory):
            raise ValueError("its optimiser's state is not finite")
        if (
            self.loss.ndim != 2
            or not self.loss.size
            or self.predictions.shape[1:] != (len(FEEDBACKS), self.length - 1)
        ):
            raise ValueError("its `loss` or `predictions` have the wrong shape")
        for numbers in (self.predictions, self.weights.get("text", np.zeros(0, int))):
            if numbers.dtype.kind != "i" or ((numbers < 0) | (numbers >= symbols)).any():
                raise ValueError("it holds symbols that are not in its vocabulary")

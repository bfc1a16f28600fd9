"""One model, trained from one seed: what it learned and how the learning went."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from hcp.arguments import of_type, whole_number
from hcp.backends.cpu import CpuBackend
from hcp.data.symbols import Text, as_text, checksum, decode, encode, vocabulary_of
from hcp.engine.inference import FEEDBACKS, Recall
from hcp.engine.network import Network
from hcp.engine.ngram import TextNgram
from hcp.engine.weights import Weights, initialise, shapes
from hcp.errors import HcpError
from hcp.settings import MAX_LENGTH, Settings
from hcp.training.model import Model, check_weights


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

    @classmethod
    def untrained(
        cls, text: Text, model: str, settings: Settings, seed: int, weights: Weights | None = None
    ) -> Self:
        vocabulary = vocabulary_of(text)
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

    def recall(
        self, prompt: Any = None, length: int | None = None, feedback: str = "argmax"
    ) -> Any:
        """The prompt and its continuation. By default, the training text's start and length."""
        prompt = self.prompt if prompt is None else as_text(prompt, "prompt")
        length = whole_number(
            "length", self.length if length is None else length, 1, 50 * MAX_LENGTH
        )
        if not prompt:
            raise HcpError("The prompt is empty.")
        if of_type("feedback", feedback, str, "argmax or soft") not in FEEDBACKS:
            raise HcpError(f"`feedback` should be argmax or soft, not {feedback!r}.")
        predicted = self.predict(prompt, max(length, 2))[FEEDBACKS.index(feedback)]
        return self.text_of(predicted, prompt)[:length]

    def predict(self, prompt: Text, length: int) -> np.ndarray:
        """The predicted symbol numbers from position 1 on, in the prompt too: [feedback, step]."""
        given = encode(prompt, self.vocabulary)
        if self.model == "ngram":
            ngram = TextNgram(self.weights["text"], len(self.vocabulary), self.settings.order)
            return np.tile(ngram.predictions(given, length), (len(FEEDBACKS), 1))
        network = Network(CpuBackend(), [self.weights], self.settings)
        return np.asarray(Recall(network, given, length)()[0])

    def text_of(self, predicted: np.ndarray, prompt: Text = None) -> Any:
        """The prompt and what follows it, as the kind of sequence that was trained on."""
        given = encode(prompt or self.prompt, self.vocabulary)
        text = decode(np.append(given, predicted[len(given) - 1 :]), self.vocabulary)
        return np.array(text, self.dtype) if self.dtype else text

    def loss_columns(self) -> dict[str, np.ndarray]:
        iteration, history = np.indices(self.loss.shape, np.int32).reshape(2, -1)
        return {"iteration": iteration + 1, "history": history, "loss": self.loss.ravel()}

    @property
    def recalls(self) -> list[Any]:
        """The `argmax` recall after each sweep, if training was asked for them."""
        return [self.text_of(predicted) for predicted in self.predictions[:, 0]]

    def stored_settings(self) -> dict[str, Any]:
        start = self.settings.select("weights") if self.settings.weights else {}
        return self.settings.select("text", "training") | start

    def facts(self) -> dict[str, Any]:
        method = "memorise" if self.memorised else "train"
        unit = "characters" if isinstance(self.vocabulary, str) else "symbols"
        return {
            "model": f"{self.model}, from `hcp {method}`",
            "trained on": f"{self.length:,} {unit}, {len(self.vocabulary):,} of them different",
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
        if not self.prompt or not set(self.prompt) <= set(self.vocabulary):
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

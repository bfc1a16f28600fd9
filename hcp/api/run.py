"""A run as users get it: with its tables and figures, whose libraries load only when asked for."""

import re
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from hcp.data.conflicts import conflict_levels
from hcp.data.corpus import check
from hcp.data.symbols import as_separate, as_text, decode, encode, joined
from hcp.errors import HcpError
from hcp.settings import MAX_SEED
from hcp.training import inspection
from hcp.training import run as trained
from hcp.validation import convert, plain, whole_number

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame


@dataclass(frozen=True, eq=False)
class Run(trained.Run):
    """One model, trained from one seed: what it learned and how the learning went."""

    @classmethod
    def of(cls, run: trained.Run, **changes: Any) -> Self:
        """The same run as this class, with any changes."""
        return cls(**{part.name: getattr(run, part.name) for part in fields(run)} | changes)

    def probabilities(self, sequence: Any) -> np.ndarray:
        """[position, symbol], by `vocabulary`. Row i is for what follows position i."""
        return inspection.probabilities(self, self._read(sequence, shortest=1))[self._first :]

    def score(self, sequence: Any) -> float:
        """The mean loss of the predictions along a sequence, in nats.

        A run of separate sequences also predicts the first symbol and the end, and takes a list.
        """
        if not self.sequences:
            return float(inspection.losses(self, self._read(sequence, shortest=2)).mean())
        items = plain(sequence)
        one_kind = str if isinstance(self.prompt, str) else list
        is_several = isinstance(items, list) and items and isinstance(items[0], one_kind)
        text = joined(as_separate(items if is_several else [items], "sequence"))
        return float(inspection.losses(self, encode(text, self.vocabulary)).mean())

    def sample(
        self, prompt: Any = None, length: int = 200, temperature: float = 1.0, seed: int = 0
    ) -> Any:
        """The prompt, and symbols that are drawn after it. At temperature 0 this is `recall`.

        A run of separate sequences needs no prompt, and may end its sample before `length`.
        """
        given = self.numbers_of(self.prompt if prompt is None else prompt, "prompt")
        length = whole_number("length", length, 1, trained.MAX_MADE)
        temperature = convert("temperature", temperature, float, ge=0)
        seed = whole_number("seed", seed, 0, MAX_SEED)
        if temperature == 0:
            return self.recall(prompt, length)
        numbers = inspection.continued(self, given, self._first + length, temperature, seed)
        return self.sequence_of(np.array(numbers))

    def inspect(self, sequence: Any) -> "DataFrame":
        """A row for each prediction, when the true sequence is fed from a zero state."""
        from pandas import DataFrame

        read = self._read(sequence, shortest=2)
        if re.search("[\ud800-\udfff]", "".join(map(str, self.vocabulary))):
            raise HcpError("A symbol has a lone surrogate, which no table or figure can hold.")
        predicted, loss = (column[self._first :] for column in inspection.predictions(self, read))
        numbers = read[self._first :]
        named = {"symbol": numbers[:-1], "target": numbers[1:], "predicted": predicted}
        columns = {key: list(decode(values, self.vocabulary)) for key, values in named.items()}
        scores = {"loss": loss, "correct": predicted == numbers[1:]}
        levels = {"level": conflict_levels(numbers)[:-1]}
        return DataFrame({"position": np.arange(len(loss))} | columns | scores | levels)

    def states(self, sequence: Any) -> np.ndarray:
        """The hidden state after reading each symbol from a zero state: [position, hidden]."""
        return inspection.hidden_states(self, self._read(sequence, shortest=1))[self._first :]

    def to_frame(self) -> "DataFrame":
        """The loss, with a row for each `iteration` (from 1) and `history` (from 0)."""
        from pandas import DataFrame

        return DataFrame(self.loss_columns())

    def plot(self, sequence: Any = None) -> "Figure":
        """The learning curves. With a sequence, its `inspect` table as coloured text."""
        from hcp.report.figures import loss, text

        if sequence is not None:
            return text.inspection(self.inspect(sequence))
        return loss.one_run(self.loss, by_history=not self.memorised)

    @property
    def _first(self) -> int:
        """Where a sequence's own symbols start among those that the network reads."""
        return 1 if self.sequences else 0

    def _read(self, sequence: Any, shortest: int) -> np.ndarray:
        check(as_text(sequence), shortest, "sequence")
        return self.numbers_of(sequence, "sequence")

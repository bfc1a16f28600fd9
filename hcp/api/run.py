"""A run as users get it: with its tables and figures, whose libraries load only when asked for."""

import re
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from hcp.data.conflicts import conflict_levels
from hcp.data.corpus import check
from hcp.data.symbols import as_text, decode, encode
from hcp.errors import HcpError
from hcp.training import inspection
from hcp.training import run as trained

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

    def inspect(self, sequence: Any) -> "DataFrame":
        """A row for each prediction, when the true sequence is fed from a zero state."""
        from pandas import DataFrame

        numbers = self._numbers(sequence, shortest=2)
        if re.search("[\ud800-\udfff]", "".join(map(str, self.vocabulary))):
            raise HcpError("A symbol has a lone surrogate, which no table or figure can hold.")
        predicted, loss = inspection.predictions(self, numbers)
        named = {"symbol": numbers[:-1], "target": numbers[1:], "predicted": predicted}
        columns = {key: list(decode(values, self.vocabulary)) for key, values in named.items()}
        scores = {"loss": loss, "correct": predicted == numbers[1:]}
        levels = {"level": conflict_levels(numbers)[:-1]}
        return DataFrame({"position": np.arange(len(loss))} | columns | scores | levels)

    def states(self, sequence: Any) -> np.ndarray:
        """The hidden state after reading each symbol from a zero state: [position, hidden]."""
        return inspection.hidden_states(self, self._numbers(sequence, shortest=1))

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

    def _numbers(self, sequence: Any, shortest: int) -> np.ndarray:
        text = as_text(sequence)
        check(text, shortest, "sequence")
        return encode(text, self.vocabulary)

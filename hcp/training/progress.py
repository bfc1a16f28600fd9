"""Tells how far training has come: a bar on a terminal or in a notebook, and else log lines."""

import logging
import os
import sys
import time
from collections.abc import Callable
from typing import Any

log = logging.getLogger(__name__)
LINE_INTERVAL, BAR_INTERVAL = 5.0, 0.2  # seconds


def duration(seconds: float) -> str:
    for unit, size in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{seconds:.0f} s"


def _wants_a_bar() -> bool:
    watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    quiet = logging.getLogger("hcp").level > logging.INFO or os.environ.get("TQDM_DISABLE")
    return watched and not quiet


class Progress:
    def __init__(
        self, label: str, unit: str, done: int, total: int | None, status: Callable[[], str]
    ) -> None:
        self.label = label
        self.unit = unit
        self.first = done
        self.total = total
        self.status = status
        self.wants_a_bar = _wants_a_bar()
        self.bar: Any = None
        self.started = time.monotonic()
        self.shown = 0.0  # when progress was last shown, in seconds from the start

    def show(self, done: int, last: bool) -> None:
        """Update the bar or log a line, if it is time to."""
        elapsed = time.monotonic() - self.started
        if self.wants_a_bar:
            if elapsed - self.shown >= BAR_INTERVAL or (last and self.bar is not None):
                self._draw(done, elapsed)
        else:
            first_or_last = done == self.first + 1 or last
            if elapsed - self.shown >= LINE_INTERVAL or (self.total and first_or_last):
                self._log(done, elapsed)

    def close(self) -> None:
        if self.bar is not None:
            self.bar.close()

    def _draw(self, done: int, elapsed: float) -> None:
        self.shown = elapsed
        if self.bar is None:  # work that ends at once gets no bar, and need not import one
            from tqdm import tqdm

            self.bar = tqdm(None, self.label, self.total, unit=self.unit, initial=self.first)
            self.bar.start_t -= elapsed
        self.bar.n = done
        self.bar.set_postfix_str(self.status())

    def _log(self, done: int, elapsed: float) -> None:
        self.shown = elapsed
        place = f"{self.label}: {self.unit} {done}"
        if self.total:
            left = duration(elapsed / (done - self.first) * (self.total - done))
            log.info("%s/%d, %s, %s left", place, self.total, self.status(), left)
        else:
            log.info("%s, %s, after %s", place, self.status(), duration(elapsed))

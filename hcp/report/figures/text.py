"""The text, coloured by conflict level, and beside that by a run's loss."""

import functools
import itertools
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.colors import ListedColormap
from matplotlib.patches import Rectangle
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import AffineDeltaTransform

from hcp.report.figures.style import Drawing, keep, styled, width

MAX_ROWS = 40
ASPECT = 2.1  # the height of a cell, whose width is 1
_FONT = font_manager.FontProperties(family="DejaVu Sans Mono")
_ESCAPES = {"\n": "\\n", "\r": "\\r", "\t": "\\t"}
_LEVEL_BOUNDS = (1, 2, 3, 4, 5, 7, 10, 15, 25, 50)
_LOSS_BOUNDS = (0.01, 0.03, 0.1, 0.3, 1, 3)


def label(symbol: str) -> str:
    """The symbol itself if the font can show it alone, else an escape or its code point."""
    drawn = font_manager.get_font(font_manager.findfont(_FONT)).get_char_index(ord(symbol))
    if drawn and symbol.isprintable() and not unicodedata.category(symbol).startswith("M"):
        return symbol
    return _ESCAPES.get(symbol, f"{ord(symbol):04X}")


class _Page:
    """Symbols on a grid, a cell a letter. A symbol that is no character is followed by a gap."""

    def __init__(self, symbols: Sequence[Any], columns: int) -> None:
        self.columns = columns
        self.count = len(symbols)
        are_characters = all(isinstance(symbol, str) and len(symbol) == 1 for symbol in symbols)
        gap = 0 if are_characters else 1
        self.cells: list[tuple[int, int, int, str]] = []  # row, column, position and letter
        row = column = 0
        for position, symbol in enumerate(symbols):
            letters = str(symbol)[:columns] or " "
            if column + len(letters) > columns:
                row, column = row + 1, 0
            if row == MAX_ROWS:
                break
            self.cells += [(row, column + n, position, letter) for n, letter in enumerate(letters)]
            column = columns if symbol == "\n" else column + len(letters) + gap
        last_row, _, last_position, _ = self.cells[-1]
        self.rows = last_row + 1
        self.shown = last_position + 1  # symbols that fit

    def height(self, share_of_width: float) -> float:
        return self.rows * ASPECT * share_of_width * width() / self.columns

    def paint(
        self, axes: Axes, classes: np.ndarray, names: list[str], title: str, colours: str
    ) -> None:
        """Draw the symbols, each on the colour of its class. Class 0 is grey."""
        grid = np.full((self.rows, self.columns), np.nan)
        for row, column, position, _ in self.cells:
            grid[row, column] = classes[position]
        shades = mpl.colormaps[colours](np.linspace(0.1, 0.7, len(names)))
        shades[0] = (0.94, 0.94, 0.94, 1)
        mesh = axes.pcolormesh(
            np.arange(self.columns + 1),
            -ASPECT * np.arange(self.rows + 1),
            grid,
            cmap=ListedColormap(shades),
            vmin=-0.5,
            vmax=len(names) - 0.5,
            edgecolors="white",
            linewidth=0.3,
        )
        corners = defaultdict(list)
        to_scale = AffineDeltaTransform(axes.transData)  # type: ignore[arg-type]
        for row, column, _, letter in self.cells:
            if letter != " ":
                corners[letter].append((column, -ASPECT * (row + 1)))
        for letter in corners:  # each outline is stored once
            glyphs = PathCollection(
                [_glyph(letter)],
                offsets=corners[letter],
                offset_transform=axes.transData,
                transform=to_scale,
                facecolors="black",
                linewidths=0,
            )
            axes.add_collection(glyphs, autolim=False)
        axes.set(aspect=1, xlim=(0, self.columns), ylim=(-ASPECT * self.rows, 0))
        axes.set_axis_off()
        bar = axes.figure.colorbar(
            mesh, ax=axes, location="bottom", shrink=0.95, aspect=45, pad=0.02
        )
        bar.set_ticks(range(len(names)), labels=names, fontsize="small")
        bar.set_label(title)

    def paint_levels(self, axes: Axes, levels: np.ndarray, title: str) -> None:
        deepest = levels.max()
        bounds = [0, *(bound for bound in _LEVEL_BOUNDS if bound <= deepest), deepest + 1]
        names = [
            str(low) if high == low + 1 else f"{low}\N{EN DASH}{high - 1}"
            for low, high in itertools.pairwise(bounds)
        ]
        self.paint(axes, np.digitize(levels, bounds[1:]), names, title, "YlOrRd")


def draw(text: str, levels: np.ndarray) -> Drawing:
    """The text, with each character on the colour of its conflict level."""
    page = _Page(text, int(10.9 * width()))
    figure = Drawing(1.2 + page.height(1))
    axes = figure.subplots()
    page.paint_levels(axes, levels, "Conflict level")
    points = list(map(ord, text[: page.shown]))
    keep(axes, position=range(page.shown), code_point=points, level=levels[: page.shown])
    if page.shown < page.count:
        axes.set_title(f"The first {page.shown:,} of {page.count:,} characters")
    return figure


@styled({"figure.figsize": (10, 10)})
def inspection(table: pd.DataFrame) -> Drawing:
    """The table of `Run.inspect` as coloured text. A long one starts near its first error."""
    wrong = table.position[~table.correct].to_numpy()
    count = len(table)
    if len(wrong) and wrong[0] >= _Page(table.symbol.tolist(), 50).shown:
        table = table.iloc[max(0, wrong[0] - 20) :]
    page = _Page(table.symbol.tolist(), 50)
    figure = Drawing(1.3 + page.height(1 / 2))
    left, right = figure.subplots(1, 2)
    names = [f"<{bound:g}" for bound in _LOSS_BOUNDS] + ["more"]
    classes = np.digitize(table.loss, _LOSS_BOUNDS)
    page.paint(left, classes, names, "Loss in predicting the next symbol (nats)", "Blues")
    levels = table.level.to_numpy()
    page.paint_levels(right, levels, "Conflict level: context that still leaves it open")
    correct = table.correct.to_numpy()
    for axes, (row, column, position, _) in itertools.product((left, right), page.cells):
        if not correct[position]:
            corner = (column, -ASPECT * (row + 1))
            axes.add_patch(Rectangle(corner, 1, ASPECT, fill=False, linewidth=1.2, clip_on=False))
    left.set_title(f"Wrong predictions, framed: {len(wrong):,} of {count:,}")
    if page.shown < count:
        first = table.position.iloc[0]
        right.set_title(f"Positions {first:,} to {first + page.shown - 1:,} are shown")
    return figure


@functools.cache
def _glyph(symbol: str) -> Path:
    """An outline that fits a cell. A longer label is set small, two letters a line."""
    name = label(symbol)
    if len(name) == 1:
        return TextPath((0.08, 0.6), name.replace("$", r"\$"), size=1.4, prop=_FONT)
    pairs = [name[start : start + 2] for start in range(0, len(name), 2)]
    top = 0.45 + 0.32 * len(pairs)
    lines = [
        TextPath((0.07, top - 0.64 * n), p, size=0.72, prop=_FONT) for n, p in enumerate(pairs)
    ]
    return Path.make_compound_path(*lines)

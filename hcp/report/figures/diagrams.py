"""Diagrams of the method and of the network."""

from matplotlib.axes import Axes
from matplotlib.patches import FancyBboxPatch, Rectangle

from hcp.report.figures.style import GREY, Drawing, keep, panels, width
from hcp.settings import Settings

_TEXT = "Call me Ishmael."
_READ = 3  # characters that each clone has read
_STARTS = (0, 1, 2, None, 14)  # of the clones that are shown. None stands for those left out.
_INPUT, _HIDDEN, _OUTPUT = GREY, "C0", "C2"


def method() -> Drawing:
    """Clones that read one text from different starting points, and share one update."""
    figure, (axes,) = panels(1, height=2.5 if width() > 5 else 2.1)
    for row, start in enumerate(_STARTS):
        name = "\N{VERTICAL ELLIPSIS}" if start is None else f"Clone {start}"
        axes.text(-0.3, row, name, ha="right", va="center")
        if start is None:
            continue
        places = [(start + step) % len(_TEXT) for step in range(_READ + 1)]
        for place, letter in enumerate(_TEXT):
            colour = "black" if place in places else "#999999"
            axes.text(place + 0.5, row, letter, ha="center", va="center", color=colour)
        for place in places[:-1]:
            axes.add_patch(Rectangle((place, row - 0.38), 1, 0.76, color=("C0", 0.25), lw=0))
        axes.add_patch(Rectangle((places[-1], row - 0.38), 1, 0.76, fill=False, color="C1", lw=1.5))
        keep(axes, clone=start, position=places, role=["read"] * _READ + ["predicted"])

    right = len(_TEXT) + 0.7
    below = len(_STARTS) + 0.3
    for row, start in enumerate(_STARTS):
        if start is not None:
            axes.plot([right - 0.5, right], [row, row], color=GREY, linewidth=1)
    axes.plot([right, right], [0, below], color=GREY, linewidth=1)
    arrow = {"arrowstyle": "-|>", "color": GREY, "shrinkA": 0}
    axes.annotate("", (right - 1.3, below), (right, below), arrowprops=arrow)
    update = "Mean gradient: one update of the shared weights"
    if width() <= 5:
        update = update.replace(" of ", "\nof ")
    axes.text(right - 1.5, below, update, ha="right", va="center")
    axes.set(xlim=(-0.3, right + 0.2), ylim=(below + 0.6, -0.6))
    axes.set_axis_off()
    return figure


def network(symbols: int, settings: Settings) -> Drawing:
    """The network's layers and feedback, as the settings have them."""
    figure, (axes,) = panels(1, height=3)
    axes.set(xlim=(0, 10), ylim=(-0.15, 4.1))
    axes.set_axis_off()
    activation = "tanh"
    if settings.activation == "sigmoid":
        activation = f"sigmoid with offset {settings.sigmoid_offset:g}"
    _box(axes, 5, 2.1, 5.6, f"Hidden layer h: {settings.hidden} units\n{activation}", _HIDDEN)
    _box(axes, 5, 3.5, 5.6, f"Next character y: {symbols} units\nsoftmax", _OUTPUT)
    _arrow(axes, (5, 2.5), (5, 3.1))
    _box(axes, 2.1, 0.7, 2.6, f"Character x\n{symbols}, one-hot", _INPUT)
    _arrow(axes, (2.2, 1.1), (4.1, 1.7))

    inputs = symbols
    if settings.feedback in ("both", "hidden"):
        inputs += settings.hidden
        _box(axes, 5, 0.7, 2.6, f"Previous h\n{settings.hidden}", _HIDDEN)
        _arrow(axes, (5, 1.1), (5, 1.7))
        _loop(axes, [(2.15, 2.1), (0.3, 2.1), (0.3, 0), (5, 0), (5, 0.3)], _HIDDEN)
    if settings.feedback in ("both", "output"):
        inputs += symbols
        _box(axes, 7.9, 0.7, 2.6, f"Previous y\n{symbols}", _OUTPUT)
        _arrow(axes, (7.8, 1.1), (5.9, 1.7))
        _loop(axes, [(7.85, 3.5), (9.9, 3.5), (9.9, 0.7), (9.3, 0.7)], _OUTPUT)
    sentences = [f"The hidden layer has {inputs} inputs."]
    if settings.feedback != "none":
        sentences.append("Dashed lines delay by one step.")
    gap = " " if width() > 5 else "\n"
    axes.set_title(gap.join(sentences))
    keep(axes, layer=["input", "hidden", "output"], units=[inputs, settings.hidden, symbols])
    return figure


def _box(axes: Axes, x: float, y: float, width: float, text: str, colour: str) -> None:
    corner = (x - width / 2, y - 0.35)
    box = FancyBboxPatch(corner, width, 0.7, "round,pad=0.04", ec=colour, fc=(colour, 0.12))
    axes.add_patch(box)
    axes.text(x, y, text, ha="center", va="center")


def _arrow(
    axes: Axes, start: tuple[float, float], end: tuple[float, float], colour: str = "black"
) -> None:
    style = {"arrowstyle": "-|>", "color": colour, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", end, start, arrowprops=style)


def _loop(axes: Axes, points: list[tuple[float, float]], colour: str) -> None:
    """A dashed line through the points, which ends in an arrow."""
    axes.plot(*zip(*points[:-1], strict=True), color=colour, linestyle="--", linewidth=1.2)
    _arrow(axes, points[-2], points[-1], colour)

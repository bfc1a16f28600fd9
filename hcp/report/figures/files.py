"""A figure's files: pictures, a narrow picture for small screens, and its numbers."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import matplotlib as mpl
import pandas as pd
from matplotlib.figure import Figure

from hcp.errors import HcpError
from hcp.report.figures.style import Drawing, styled
from hcp.settings import Settings
from hcp.storage.files import replacing, write_bytes
from hcp.storage.tables import as_csv

NARROW = (3.6, 3)  # inches. Each figure takes this width, and chooses its own height.
_TITLE = "A figure from hcp"
_TIMELESS: dict[str, Any] = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}}


def write_figure(draw: Callable[[], Drawing], paths: Sequence[Path], settings: Settings) -> None:
    """Write a figure to each path, in the form that its suffix names."""
    look = _look(settings)
    with styled(look):
        figure = draw()
    for path in paths:
        if path.suffix == ".csv":
            numbers = as_csv(pd.concat(figure.numbers, ignore_index=True), float_format="%.6g")
            write_bytes(path, numbers.encode())
        elif path.name.endswith(".narrow.svg"):
            with styled(look | {"figure.figsize": NARROW}):
                save(draw(), path, settings.figure_dpi)
        else:
            save(figure, path, settings.figure_dpi)


def _look(settings: Settings) -> dict[str, Any]:
    """The user's changes to matplotlib's settings: a style file, and a width."""
    look: Any = {}
    if settings.figure_style:
        for line in Path(settings.figure_style).read_text("utf-8").splitlines():
            key = line.partition("#")[0].partition(":")[0].strip()
            if key and key not in mpl.rcParams:
                raise HcpError(f"{settings.figure_style} has `{key}`, which matplotlib lacks.")
        look |= mpl.rc_params_from_file(settings.figure_style, True, use_default_template=False)
    if settings.figure_width:
        look["figure.figsize"] = (settings.figure_width, 3)
    return look


def is_figure(path: Path) -> bool:
    """Whether this file is one that `save` wrote."""
    with path.open("rb") as file:
        return _TITLE.encode() in file.read(2000)


def save(figure: Figure, path: Path, dpi: int) -> None:
    """Save as PNG, SVG or PDF, by the suffix. The same data give the same bytes."""
    metadata = {"Title": _TITLE} | _TIMELESS.get(path.suffix, {})
    with replacing(path) as file:
        figure.savefig(file, format=path.suffix[1:], dpi=dpi, metadata=metadata)

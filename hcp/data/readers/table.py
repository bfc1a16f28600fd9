"""A table of text, as people save it: its separator, its heading and the rows below that."""

import csv
import itertools
import re
import unicodedata
from typing import NamedTuple

import pandas as pd

from hcp.data.readers import numbers
from hcp.data.readers.numbers import holds_numbers, is_missing, is_number, sample_of
from hcp.errors import HcpError

_COMMENT = r"\s*(?:#(?![A-Z/]+\d?[!?]?\s*(?:[,;\t]|$))|//|% |```)"  # but #N/A is a cell
_SURELY_COMMENT = r"(?:#+|//|%|```)(?:\s|$)"  # whereas #12 may begin a row of data


class Table(NamedTuple):
    rows: pd.DataFrame  # below the heading and without comments, by line number
    lines: pd.Series  # all but the heading and empty ones: each must be accounted for
    point_is_usual: bool = True  # whether 1.234 is taken as it stands


def read_table(text: str, wanted: str | None) -> Table:
    """Split a file's text. Of several possible headings, one with the `wanted` name counts."""
    lines = pd.Series(dict(enumerate(_plain(text).split("\n"), 1)), dtype=object).str.strip(" ")
    separator = _separator(lines[(lines != "") & ~lines.str.match(_SURELY_COMMENT)])
    cells = _split(lines, separator)
    lines, data = lines[cells.index], _data_cells(cells)
    labelled = lines.str.contains(separator, regex=False) & (0 not in data)  # first comes free text
    comment = lines.str.match(_SURELY_COMMENT) | (lines.str.match(_COMMENT) & ~labelled)
    body = _body(data.sum(axis=1).mask(comment, 0))
    heading = _heading(cells[~body.cummax()], data[~body.cummax()], comment, wanted)
    written = str(lines.get(heading, ""))
    rows = cells[~comment & (lines != written)].loc[heading:]  # joined files repeat their heading
    names = list(map(str, cells.loc[heading])) if heading and not comment[heading] else []
    width = _width(cells[body & ~comment & data.any(axis=1)], names, separator)
    names = names or re.split(f"{re.escape(separator)} *", written.lstrip("#/% "))
    names = [name or str(n) for n, name in enumerate((names + [""] * width)[:width], 1)]
    rows = rows.iloc[:, :width].set_axis(names, axis=1)
    return Table(rows, lines.drop(heading, errors="ignore"), separator in ", \0")


def fold(name: str) -> str:
    """A name in a form that ignores its case, its accents' form and its outer spaces."""
    return unicodedata.normalize("NFKC", name).strip().casefold()


def _plain(text: str) -> str:
    """With plain digits and spaces for full-width ones. A footnote's ² does not become a 2."""
    changed = [c for c in set(text) if unicodedata.category(c) not in ("No", "Po")]
    plain = {ord(c): unicodedata.normalize("NFKC", c) for c in [*changed, "\uff0e", "\uff05"]}
    return text.translate(plain).replace("\u2212", "-")


def _separator(lines: pd.Series) -> str:
    """The first that most lines have, and that leaves a column of numbers."""
    sample = sample_of(lines)
    sample = sample.where(sample.str.count('"') % 2 == 0, sample.str.replace('"', ""))
    unquoted = sample.str.replace(r'"[^"]*"', "x", regex=True)
    heading = "".join(lines[~is_number(lines).cummax()].tail(1))
    for separator in "\t;|, ":
        within_numbers = heading and separator not in heading and holds_numbers(sample)  # as in 1,5
        if unquoted.str.contains(separator, regex=False).mean() > 0.5 and not within_numbers:
            cells = _split(sample, separator)
            if any(holds_numbers(_usual(cells[n])) for n in cells):
                return separator
    return "\0"  # one column


def _split(lines: pd.Series, separator: str) -> pd.DataFrame:
    """The cells of each row that has any, by the row's first line."""
    texts = (lines + "\n").tolist()
    reader = csv.reader(texts, delimiter=separator, skipinitialspace=True)
    rows, line = {}, 1
    try:
        for row in reader:
            if reader.line_num > line:  # a stray quotation mark would swallow the next rows
                next(csv.reader(texts[line - 1 : reader.line_num], reader.dialect, strict=True))
            if len(row) > 10_000:
                raise HcpError(f"Line {line} has over 10,000 cells. Write one value a row.")
            if "".join(row).strip():
                rows[line] = [cell.strip() for cell in row]
            line = reader.line_num + 1
    except csv.Error:
        raise HcpError(f"A cell in line {line} does not end. Close its quotation mark.") from None
    columns = itertools.zip_longest(*rows.values(), fillvalue="")
    return pd.DataFrame(dict(enumerate(columns)), list(rows), dtype=object)


def _usual(column: pd.Series) -> pd.Series:
    """Some cells from the lower half of those that are not missing, and so below any titles."""
    sample = sample_of(column)
    known = sample[~is_missing(sample)]
    return known.iloc[len(known) // 2 :]


def _data_cells(cells: pd.DataFrame) -> pd.DataFrame:
    """For each column of numbers or dates, whether a cell is like its usual ones."""
    data = {}
    for n in cells:
        usual = _usual(cells[n])
        if holds_numbers(usual):
            codes = usual.str.match("[A-Z]").mean() > 0.5  # else XYZ40 is a name, and no money
            data[n] = is_number(cells[n]) & (codes | ~cells[n].str.match("[A-Z]"))
        elif usual.str.contains(r"\d\W+\d|\d{4}|-\d\d").mean() > 0.5:
            data[n] = cells[n].str.contains(r"\d\d|\d\W\d") & ~cells[n].str.match(_COMMENT)
    if not any(holds_numbers(_usual(cells[n])) for n in data):
        raise HcpError("No column holds numbers. Write one value a row, such as 12.5.")
    return pd.DataFrame(data).astype(bool)


def _body(amounts: pd.Series) -> pd.Series:
    """Marks the rows from the first run of those with the usual amount of data to the last."""
    full = amounts >= amounts[amounts > 0].median()
    in_a_run = full & (full.rolling(3, 1, center=True).sum() > 1)  # one alone may be a title
    return numbers.from_first_to_last(in_a_run if in_a_run.any() else amounts > 0)


def _heading(above: pd.DataFrame, data: pd.DataFrame, comment: pd.Series, name: str | None) -> int:
    """The last line with the most words over the data, or 0 if no line has mostly words."""
    lettered = above[data.columns].map(lambda cell: any(map(str.isalpha, cell))).astype(bool)
    words = lettered & ~data & ~above[data.columns].apply(is_missing).astype(bool)
    scores = words.sum(axis=1) - data.sum(axis=1)
    scores = scores.mask(comment & (scores > 0), 0.5)  # a comment serves only if nothing else does
    if name and not (name.isdigit() and int(name) <= above.shape[1]):
        scores[above.map(fold).eq(fold(name)).any(axis=1)] = above.shape[1] + 1
    return numbers.first_line(scores[::-1] == scores.max()) if scores.max() > 0 else 0


def _width(rows: pd.DataFrame, heading: list[str], separator: str) -> int:
    """The number of columns. A cell too many or, between spaces, too few would shift a value."""
    widths = ((rows != "") * [n + 1 for n in range(rows.shape[1])]).max(axis=1)
    width = max((n for n, name in enumerate(heading, 1) if name), default=int(widths.median()))
    odd = (widths > width) | ((separator == " ") & (widths > 1) & (widths < widths.median()))
    if odd.any():
        raise HcpError(
            f"Line {odd.idxmax()} has more or fewer cells than the others. Put quotation marks "
            "around a cell that holds the separator, and write NA in an empty one."
        )
    return width

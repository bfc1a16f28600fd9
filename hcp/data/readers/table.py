"""A table of text, as people save it: its separator, its heading and the rows below that."""

import csv
import statistics
from typing import NamedTuple

import pandas as pd

from hcp.data.readers.cells import kind, sample_of, usual_kind
from hcp.errors import HcpError

# A comment has a space after its mark, or else it is one cell, and no error such as #N/A.
_COMMENT = r"(?:#+|//|%)(?: |$)|(?:#|//|```)(?![A-Z/]+\d?[!?]?$)[^,;|\t]*$"
_PLAIN = str.maketrans("\u2212\xa0\u2009\u202f", "-   ")  # a typographer's minus and spaces
_PLAIN |= {wide: wide - 0xFEE0 for wide in range(0xFF0D, 0xFF1A)}  # full-width digits


class Table(NamedTuple):
    rows: pd.DataFrame  # below the heading and without comments, by line
    lines: pd.Series  # all but the heading and empty ones: each must be accounted for
    point_is_usual: bool = True  # whether 1.234 is taken as it stands


def read_table(text: str, wanted: str | None) -> Table:
    """Split a file's text. Of several possible headings, one with the `wanted` name counts."""
    lines = pd.Series(text.translate(_PLAIN).split("\n"), dtype=object).str.strip(" ")
    lines.index += 1
    is_comment = lines.str.match(_COMMENT)
    separator = _separator(lines[(lines != "") & ~is_comment])
    rows = _split(lines.mask(is_comment, ""), separator)
    first = usual_kind(pd.Series([row[0] for row in rows.values()], dtype=object))
    width = statistics.median_high([len(row) for row in rows.values()] or [1])
    heading = _heading(rows, first, width, wanted)
    names = rows.pop(heading, [""] * width)
    below = {line: row for line, row in rows.items() if line > heading and row != names}
    for line, row in below.items():
        absent = len(names) - len(row)
        if (absent < 0 or (absent > 0 and separator == " ")) and _is_data(row, first):
            raise HcpError(
                f"Line {line} has more or fewer cells than the others. Put quotation marks "
                "around a cell that holds the separator, and write NA in an empty one."
            )
        below[line] = row[: len(names)] + [""] * absent
    frame = pd.DataFrame(list(below.values()), list(below), distinct(names), dtype=object)
    return Table(frame, lines[is_comment | lines.index.isin(rows)], separator in ", \0")


def distinct(names: list[str]) -> list[str]:
    """The columns' names. One without a name of its own is known by its number."""
    return [name if name and names.count(name) == 1 else str(n) for n, name in enumerate(names, 1)]


def _separator(lines: pd.Series) -> str:
    """The first that cuts most lines and leaves numbers, unless it only cuts numbers like 1,5."""
    sample = sample_of(lines).str.replace(r'"[^"]*"', "0", regex=True).str.replace('"', "")
    words = "".join(line for line in lines.head(10) if kind(line) == "word")
    for separator in "\t;|, ":
        cut = sample[sample.str.contains(separator, regex=False)].str.split(separator)
        numbers = sum(kind(cell.strip()) == "number" for row in cut for cell in row)
        within_numbers = words and separator not in words and usual_kind(sample) == "number"
        if len(cut) > len(sample) / 2 and numbers > len(cut) / 10 and not within_numbers:
            return separator
    return "\0"  # one column


def _split(lines: pd.Series, separator: str) -> dict[int, list[str]]:
    """By its first line, each row's cells up to the last that is not empty."""
    reader = csv.reader(lines + "\n", delimiter=separator, skipinitialspace=True, strict=True)
    rows, line = {}, 1
    try:
        for row in reader:
            if len(row) > 10_000:
                raise HcpError(f"Line {line} has over 10,000 cells. Write one value a row.")
            while row and not row[-1].strip():
                row.pop()
            rows[line] = [cell.strip() for cell in row]
            line = reader.line_num + 1
    except csv.Error:
        raise HcpError(f"Line {line} has a stray quotation mark. Remove or close it.") from None
    return {line: row for line, row in rows.items() if row}


def _is_data(row: list[str], first: str) -> bool:
    """Whether it has a number, and does not begin with a word where the `first` column has none."""
    kinds = [kind(cell) for cell in row]
    return "number" in kinds and (kinds[0] != "word" or first == "word")


def _heading(rows: dict[int, list[str]], first: str, width: int, wanted: str | None) -> int:
    """The last line with the most words above the data, or 0 if none has mostly words."""
    candidates, run = [(False, 0, 0)], 0
    for line, row in rows.items():
        run = run + 1 if _is_data(row, first) else 0
        if run == 2:  # one alone may be a title
            break
        words = sum(kind(cell) == "word" for cell in row)
        named = wanted is not None and wanted.casefold() in map(str.casefold, row)
        if not run and (named or 2 * words > len(row) - row.count("")):
            candidates.append((named, min(words, width), line))
    return max(candidates)[-1]

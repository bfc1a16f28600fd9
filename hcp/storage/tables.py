"""Tables on disk: Parquet files with a JSON record under the metadata key `hcp`, and CSV."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from hcp.errors import HcpError
from hcp.storage.files import replacing, stamp, unstamp

_FORMULA = re.compile(r"\s*[=+\-@].", re.DOTALL)  # a sign alone is text to a spreadsheet too
_NUMBER = re.compile(r"[+-]?\d*\.?\d+(e[+-]?\d+)?")


def write_table(path: Path, frame: pd.DataFrame | pa.Table, metadata: Mapping[str, Any]) -> None:
    table = frame if isinstance(frame, pa.Table) else pa.Table.from_pandas(frame, None, False)
    table = table.replace_schema_metadata({"hcp": stamp(metadata)})
    reals = [field.name for field in table.schema if pa.types.is_floating(field.type)]
    others = [name for name in table.column_names if name not in reals]
    with replacing(path) as file:
        pq.write_table(
            table, file, compression="zstd", use_dictionary=others, use_byte_stream_split=reals
        )


def read_table(path: Path) -> tuple[pd.DataFrame, dict[str, Any]]:
    try:
        with path.open("rb") as file:
            table = pq.ParquetFile(file).read()
        metadata = unstamp((table.schema.metadata or {})[b"hcp"], path)
    except (OSError, KeyError, ValueError) as error:
        raise HcpError(f"{path} is missing, damaged, or not written by hcp ({error}).") from error
    return table.to_pandas(), metadata


def as_csv(frame: pd.DataFrame, **options: Any) -> str:
    """The table without its index, safe to open in a spreadsheet. `options` go to pandas."""
    safe = frame.copy()
    for name in frame.columns:
        if frame[name].dtype.kind == "O":
            safe[name] = frame[name].astype(object).map(_never_a_formula)
    return safe.rename(columns=_never_a_formula).to_csv(index=False, **options)


def _never_a_formula(cell: Any) -> Any:
    """A spreadsheet shows a cell as text if it starts with an apostrophe."""
    if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell

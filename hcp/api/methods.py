"""`hcp.compare` and `hcp.study`. They import pandas and matplotlib only when they are called."""

import contextlib
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hcp.data.corpus import check, check_trainable
from hcp.data.symbols import as_text, encode, vocabulary_of
from hcp.parsing import parse_for
from hcp.studies.compare import COMPARED_KEYS, SEEDS
from hcp.validation import convert, path_of

if TYPE_CHECKING:
    import pandas as pd

_FIRST_STAND_IN = 0x4E00  # the first of 20,000 characters that reading a file leaves as they are


def compare(
    sequence: Any,
    output: Any = None,
    methods: Mapping[str, Any] | None = None,
    seeds: int = SEEDS,
    *,
    passes: int | None = None,
    vary: Mapping[str, Sequence[Any]] | None = None,
    hold_out: float | None = None,
    cores: int | None = None,
    force: bool = False,
    **settings: Any,
) -> "pd.DataFrame":
    """Compare clones, regular training, BPTT and your `methods` on a string, list or array.

    Returns the summary. The folder `output`, if there is one, gets the report and every run's row.
    `methods` has a name for each trainer, which is a function or is named as in "my.py:train".
    `hold_out` is the share at the sequence's end that is scored, and not trained on.
    The training settings are keywords, and apply to hcp's own methods.
    """
    from hcp.api import studies

    parsed = parse_for(
        "compare", [*COMPARED_KEYS, "length", "device"], {"length": "all", **settings}
    )
    text = as_text(sequence)
    text = text if parsed.length == "all" else text[: parsed.length]
    check(text, parsed.prompt + 2, "sequence")
    check_trainable(len(text))
    numbers = encode(text, vocabulary_of(text))
    stand_ins = "".join(chr(_FIRST_STAND_IN + number) for number in numbers)
    with _folder(output) as folder:
        found = studies.compare(
            stand_ins,
            "the sequence",
            settings,
            output=folder,
            methods=methods,
            seeds=seeds,
            passes=passes,
            vary=vary,
            hold_out=hold_out,
            cores=cores,
            force=convert("force", force, bool),
        )
    return _summary(found)


def study(
    name: str,
    output: Any = None,
    methods: Mapping[str, Any] | None = None,
    seeds: int | None = None,
    *,
    passes: int | None = None,
    rerun: str | Sequence[str] = (),
    only: Mapping[str, Any] | None = None,
    cores: int | None = None,
    force: bool = False,
    data_dir: Any = None,
) -> "pd.DataFrame":
    """Run your `methods` in a published study, beside its rows, and return the summary.

    `rerun` names conditions of ours to train again. If their rows differ, that is an error.
    `only` keeps some values of what the study varies, and `seeds` its first so many seeds.
    """
    from hcp.api import studies

    with _folder(output) as folder:
        found = studies.study(
            name,
            output=folder,
            methods=methods,
            rerun=rerun,
            only=only,
            seeds=seeds,
            passes=passes,
            cores=cores,
            force=convert("force", force, bool),
            data_dir=convert("data_dir", data_dir, str | None),
        )
    return _summary(found)


@contextlib.contextmanager
def _folder(output: Any) -> Iterator[Path]:
    """The user's folder, or a temporary one."""
    if output is not None:
        yield path_of(output)
    else:
        with tempfile.TemporaryDirectory() as folder:
            yield Path(folder)


def _summary(found: Mapping[str, Any]) -> "pd.DataFrame":
    import pandas as pd

    summary = pd.DataFrame(found["summary"])
    summary.attrs["answer"] = found["answer"]
    return summary

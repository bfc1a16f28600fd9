"""Symbols as numbers. A vocabulary has a sequence's different symbols, in sorted order."""

import hashlib
import itertools
import json
from typing import Any, TypeAlias

import numpy as np

from hcp.errors import HcpError
from hcp.settings import MAX_LENGTH, MAX_SEPARATE, MAX_SYMBOLS
from hcp.validation import plain

Text: TypeAlias = Any  # a str of characters, or a list of integers or of strings
BOUNDARY = None  # the symbol that comes before and after each separate sequence


def as_text(sequence: Any, name: str = "sequence") -> Text:
    """A user's string, list, tuple or array as a `Text`."""
    text = list(sequence) if isinstance(sequence, range) else plain(sequence)
    kinds = set(map(type, text)) if isinstance(text, list) else {None}
    if isinstance(text, str) or kinds <= {int} or kinds == {str}:
        return text
    raise HcpError(
        f"`{name}` should be a string, or a flat list or array of integers or of strings."
    )


def as_separate(sequences: Any, name: str) -> list[Text]:
    """A user's list of sequences, checked. They are all strings, or all lists of one kind."""
    listed = plain(sequences)
    if not isinstance(listed, list) or not listed:
        raise HcpError(f"With `separate`, `{name}` should be a list of one or more sequences.")
    texts = [as_text(one, f"{name}[{n}]") for n, one in enumerate(listed)]
    symbols = set(itertools.chain.from_iterable(texts))
    if len(set(map(type, texts))) > 1 or len(set(map(type, symbols))) != 1:
        raise HcpError(f"The sequences in `{name}` should have symbols, all of the same kind.")
    lengths = list(map(len, texts))
    if max(lengths) > MAX_LENGTH or sum(lengths) + len(texts) > MAX_SEPARATE:
        raise HcpError(
            f"The sequences are over the limit of {MAX_LENGTH:,} symbols each, or of "
            f"{MAX_SEPARATE:,} in all."
        )
    if len(symbols) > MAX_SYMBOLS:
        raise HcpError(f"The sequences are over the limit of {MAX_SYMBOLS:,} different symbols.")
    return texts


def joined(sequences: list[Text]) -> list[Any]:
    """Separate sequences as one text, with a boundary before each of them and after the last."""
    return [*(symbol for one in sequences for symbol in (BOUNDARY, *one)), BOUNDARY]


def vocabulary_of(text: Text) -> Text:
    """The different symbols, in sorted order. Any boundary comes last."""
    if not isinstance(text, str) and text[0] is BOUNDARY:
        return [*sorted(set(text) - {BOUNDARY}), BOUNDARY]
    symbols = sorted(set(text))
    return "".join(symbols) if isinstance(text, str) else symbols


def encode(text: Text, vocabulary: Text) -> np.ndarray:
    numbers = {symbol: number for number, symbol in enumerate(vocabulary)}
    try:
        return np.array([numbers[symbol] for symbol in text], np.int32)
    except KeyError as error:
        raise HcpError(f"Unknown symbol {error}: it is not in the training text.") from None


def decode(numbers: np.ndarray, vocabulary: Text) -> Text:
    symbols = [vocabulary[number] for number in numbers.tolist()]
    return "".join(symbols) if isinstance(vocabulary, str) else symbols


def one_hot(numbers: np.ndarray, symbols: int) -> np.ndarray:
    matrix = np.zeros((len(numbers), symbols), bool)
    matrix[np.arange(len(numbers)), numbers] = True
    return matrix


def checksum(text: Text) -> str:
    written = text if isinstance(text, str) else json.dumps(text)
    return hashlib.sha256(written.encode(errors="surrogatepass")).hexdigest()

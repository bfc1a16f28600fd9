"""Symbols as numbers. A vocabulary has a sequence's different symbols, in sorted order."""

import hashlib
import json
from typing import Any, TypeAlias

import numpy as np

from hcp.arguments import plain
from hcp.errors import HcpError

Text: TypeAlias = Any  # a str of characters, or a list of integers or of strings


def as_text(sequence: Any, name: str = "sequence") -> Text:
    """A user's string, list, tuple or array as a `Text`."""
    text = list(sequence) if isinstance(sequence, range) else plain(sequence)
    kinds = set(map(type, text)) if isinstance(text, list) else {None}
    if isinstance(text, str) or kinds <= {int} or kinds == {str}:
        return text
    raise HcpError(
        f"`{name}` should be a string, or a flat list or array of integers or of strings."
    )


def vocabulary_of(text: Text) -> Text:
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

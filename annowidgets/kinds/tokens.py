"""Cutting many texts into numbered tokens at once."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from annowidgets.kinds.ragged import lengths, offsets
from annowidgets.models.arrays import IntArray

UNSPACED = (
    "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Tibetan, Burmese, Khmer
    "\u3005-\u3007\u3040-\u30ff\u31f0-\u31ff\uff66-\uff9f"  # kana
    "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"  # Han
)
"""Scripts written without spaces, where each character counts as a word."""

_SPACE, _LETTER, _SINGLE, _DROPPED = range(4)
_IS_UNSPACED = re.compile(f"[{UNSPACED}]").match


class Tokens(NamedTuple):
    ids: IntArray
    """All texts' tokens end to end; equal tokens have equal ids."""
    sizes: IntArray
    vocabulary: Any
    """An Arrow array of the tokens' bytes, by id."""
    encoding: str

    def words(self) -> list[str]:
        return [word.decode(self.encoding, "surrogatepass") for word in self.vocabulary.to_pylist()]


@cache
def _role(point: int, punctuation: bool) -> int:
    char = chr(point)
    if char.isspace():
        return _SPACE
    if _IS_UNSPACED(char) and not unicodedata.category(char).startswith("P"):
        return _SINGLE
    if char.isalnum() or char == "_":
        return _LETTER
    return _SINGLE if punctuation else _LETTER if char == "'" else _DROPPED


@cache
def _byte_roles(punctuation: bool) -> bytes:
    return bytes(_role(point, punctuation) for point in range(256))


def code_points(text: str) -> tuple[NDArray[np.unsignedinteger[Any]], str]:
    """One integer a character, in a byte where they all fit; and that encoding's name."""
    try:
        return np.frombuffer(text.encode("latin-1"), dtype=np.uint8), "latin-1"
    except UnicodeEncodeError:
        return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype="<u4"), "utf-32-le"


def number_pieces(points: NDArray[Any], bounds: IntArray) -> tuple[IntArray, Any]:
    """An id for each `points[bounds[i]:bounds[i + 1]]`, and the distinct pieces."""
    buffers = [None, pa.py_buffer(bounds.astype(np.int64) * points.itemsize), pa.py_buffer(points)]
    encoded = pa.Array.from_buffers(pa.large_binary(), len(bounds) - 1, buffers).dictionary_encode()
    return encoded.indices.to_numpy(), encoded.dictionary


def _roles(points: NDArray[Any], punctuation: bool) -> NDArray[np.uint8]:
    if points.itemsize == 1:
        return np.frombuffer(points.tobytes().translate(_byte_roles(punctuation)), dtype=np.uint8)
    table = np.zeros(max(256, int(points.max()) + 1), dtype=np.uint8)
    table[:256] = np.frombuffer(_byte_roles(punctuation), dtype=np.uint8)
    wide = np.unique(points[points > 255])
    table[wide] = [_role(point, punctuation) for point in wide.tolist()]
    return table.take(points)


def tokenize(texts: Sequence[str], punctuation: bool) -> Tokens:
    """Lower-cased words. Punctuation marks are tokens of their own, or else dropped (bar apostrophes)."""
    lowered = [text.lower() for text in texts]
    points, encoding = code_points(" ".join(lowered))
    roles, text_starts = _roles(points, punctuation), offsets(lengths(lowered) + 1)
    if not punctuation and len(dropped := np.flatnonzero(roles == _DROPPED)):
        kept = roles != _DROPPED
        points, roles = points[kept], roles[kept]
        text_starts -= np.searchsorted(dropped, text_starts)
    inside, letter = roles != _SPACE, roles == _LETTER
    opens = inside.copy()
    opens[1:] &= ~(letter[1:] & letter[:-1])
    bounds = np.append(np.flatnonzero(opens[inside]), np.count_nonzero(inside))
    ids, vocabulary = number_pieces(points[inside], bounds)
    return Tokens(ids, np.diff(np.searchsorted(np.flatnonzero(opens), text_starts)), vocabulary, encoding)


def as_strings(ids: IntArray, sizes: IntArray) -> list[Any]:
    """Each text with one character a token, which is what RapidFuzz compares fastest."""
    bounds = offsets(sizes).tolist()
    fits = not len(ids) or ids.max() <= 0x10FFFF
    joined = ids.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass") if fits else ids.tolist()
    return [joined[start:end] for start, end in pairwise(bounds)]


@cache
def _word_pattern() -> re.Pattern[str]:
    single = f"[{UNSPACED}]"
    return re.compile(rf"[^\w'\s{UNSPACED}]*(?:{single}|(?:[^\W{UNSPACED}]|')[^\s{UNSPACED}]*)")


def split_words(text: str) -> list[str]:
    """The text cut before each word that `tokenize` finds without punctuation; spaces follow their word."""
    starts = [match.start() for match in _word_pattern().finditer(text)]
    cuts = [0, *starts[1:], None]
    return [(text + " ")[start:end] for start, end in pairwise(cuts)] if starts else []

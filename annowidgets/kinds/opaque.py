"""Any Python objects, compared by the user's own function."""

from collections.abc import Sequence
from typing import Any

from annowidgets.errors import InputError
from annowidgets.kinds.base import Kind, Source, ignores_source
from annowidgets.models.core.arrays import FloatArray, IntArray

_NEEDS_FUNCTION = "Labels of kind 'object' have no distance of their own; pass distance=, a function of two."


class Opaque(Kind):
    """Labels are kept exactly as given, and shown by their `repr`.

    Examples
    --------
    >>> import annowidgets as aw
    >>> aw.kinds.Opaque().to_text({"pitch": 440})
    "{'pitch': 440}"
    """

    name = "object"
    metrics = ()
    renderer = "object"
    cell_type = "python object"
    na_can_be_label = True

    @ignores_source
    def parse(self, raw: Any, source: Source | None = None) -> Any:
        return raw

    def metric(self, name: str | None) -> str:
        raise InputError(_NEEDS_FUNCTION)

    def pair_distances(
        self, labels: Sequence[Any], left: IntArray, right: IntArray, metric: str | None = None
    ) -> FloatArray:
        raise InputError(_NEEDS_FUNCTION)

    def key(self, label: Any) -> str:
        """By content, because a `repr` may hold an address or leave parts out."""
        try:
            return _spelling(label)
        except (TypeError, ValueError, RecursionError):
            import joblib

        try:
            return f"<{joblib.hash(label)}>"
        except Exception:  # Pickling runs the object's own code, which may raise anything.
            return f"<{label!r} {id(label)}>"

    def to_text(self, label: Any) -> str:
        return label if isinstance(label, str) else repr(label)

    def drawing(self, label: Any, source: Source | None = None) -> Any:
        return {"text": self.to_text(label)}


def _spelling(value: Any) -> str:
    """For Python's own plain types only: a subclass, such as NLTK's tree, may hold more than its items."""
    kind = type(value)
    if value is None or kind in (str, int, float, bool, bytes):
        return repr(value)
    if kind not in (list, tuple, set, frozenset, dict):
        raise TypeError(kind)
    parts = [_spelling(item) for item in (value.items() if kind is dict else value)]
    return f"{kind.__name__}({', '.join(parts if kind in (list, tuple) else sorted(parts))})"

"""What every kind of label provides."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from annowidgets.models.arrays import FloatArray, IntArray

Source = Mapping[str, Any]
"""What the workers saw for one task: `text`, `tokens`, `pos`, `image`, feature columns."""


class Kind(ABC):
    """Parses, compares, merges and describes one kind of label.

    Parsed labels are plain JSON values (str, number, bool, list), so they are saved and sent as they are.
    """

    name: ClassVar[str]
    metrics: ClassVar[tuple[str, ...]]
    """The names that `distance=` accepts; the first is the default."""

    @abstractmethod
    def parse(self, raw: Any, source: Source | None = None) -> Any:
        """The valid, normalised label for a cell or typed text; raises `LabelError` with the reason."""

    @abstractmethod
    def pair_distances(
        self, labels: Sequence[Any], left: IntArray, right: IntArray, metric: str | None = None
    ) -> FloatArray:
        """Symmetric distances between `labels[left[i]]` and `labels[right[i]]`."""

    def distance(self, a: Any, b: Any, metric: str | None = None) -> float:
        labels = [self.parse(a), self.parse(b)]
        return float(self.pair_distances(labels, np.array([0]), np.array([1]), metric)[0])

    def key(self, label: Any) -> str:
        """Equal for equal labels; its order breaks ties."""
        return json.dumps(label, ensure_ascii=False, default=repr)

    def to_text(self, label: Any) -> str:
        """The label as a cell or an edit box shows it; `parse` reads it back."""
        return label if isinstance(label, str) else json.dumps(label, ensure_ascii=False, default=repr)

    def drawing(self, label: Any, source: Source | None = None) -> Any:
        """The JSON that this kind's renderer in js/ draws."""
        return label

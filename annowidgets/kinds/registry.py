"""The kinds, by name."""

from difflib import get_close_matches

from annowidgets.errors import InputError
from annowidgets.kinds.base import Kind
from annowidgets.kinds.boxes import Boxes
from annowidgets.kinds.category import Category
from annowidgets.kinds.opaque import Opaque
from annowidgets.kinds.ranking import Ranking
from annowidgets.kinds.sets import Set
from annowidgets.kinds.spans import Spans
from annowidgets.kinds.tags import Tags
from annowidgets.kinds.text import Text
from annowidgets.kinds.tree import Tree
from annowidgets.kinds.vector import Vector

KINDS: dict[str, type[Kind]] = {
    kind.name: kind for kind in (Category, Set, Vector, Text, Spans, Tags, Tree, Ranking, Boxes, Opaque)
}
_OTHER_WORDS = {"class": "category", "classes": "category", "number": "vector", "numbers": "vector"}


def get_kind(kind: str | Kind | type[Kind]) -> Kind:
    """The kind of this name. A `Kind` passes through."""
    if isinstance(kind, Kind):
        return kind
    if isinstance(kind, type) and issubclass(kind, Kind):
        return kind()
    name = str(kind).lower()
    if name in KINDS:
        return KINDS[name]()
    close = _OTHER_WORDS.get(name) or next(iter(get_close_matches(name, KINDS, n=1)), None)
    hint = f" Did you mean {close!r}?" if close else ""
    raise InputError(f"There is no kind {kind!r}.{hint} The kinds are {', '.join(KINDS)}.")


def kind_of_metric(metric: str) -> Kind | None:
    """The one kind that has a distance of this name, if there is just one: "wer" implies text."""
    kinds = [kind for kind in KINDS.values() if metric.lower() in kind.metrics]
    return kinds[0]() if len(kinds) == 1 else None

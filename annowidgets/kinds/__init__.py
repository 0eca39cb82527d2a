"""One file a kind of label: parse, distance, merge, and what a view needs to draw it."""

from annowidgets.kinds.base import Kind, Source
from annowidgets.kinds.registry import get_kind, infer_kind

__all__ = ["Kind", "Source", "get_kind", "infer_kind"]

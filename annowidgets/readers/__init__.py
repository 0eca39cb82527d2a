"""One file a format, each ending in the same validated `Annotations`."""

from annowidgets.readers.gold import read_gold
from annowidgets.readers.opening import read

__all__ = ["read", "read_gold"]

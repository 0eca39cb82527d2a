"""Files and tables in, validated `Annotations` out."""

import lazy_loader

# Loaded on first use: `Annotations` imports `readers.tables`, which must not bring in the rest.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

"""Altair charts of a fitted model, which show offline and can be restyled and saved."""

import lazy_loader

# The names in __init__.pyi load on first use: a model's summary must not wait for Altair.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

"""Seeded, simulated crowds for every kind of label, with the truth and each worker's true skill.

`aw.simulate("text")` is short for `aw.simulate.crowd("text")`.
"""

import sys
from types import ModuleType

from annowidgets.simulate.crowds import crowd
from annowidgets.simulate.paper import paper_parses, paper_rankings
from annowidgets.simulate.result import Crowd

__all__ = ["Crowd", "crowd", "paper_parses", "paper_rankings"]


class _CallableModule(ModuleType):
    __call__ = staticmethod(crowd)


sys.modules[__name__].__class__ = _CallableModule

"""Gold from a file or table."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from annowidgets.data.annotations import Annotations
from annowidgets.data.tables import as_table


def read_gold(source: Any, data: Annotations) -> dict[Any, Any]:
    if isinstance(source, Mapping | pd.Series):
        return dict(source.items())
    table = as_table(source)
    frame = (table.without_header() if table.lacks_header else table).frame
    return dict(zip(frame.iloc[:, 0], frame.iloc[:, 1], strict=True))

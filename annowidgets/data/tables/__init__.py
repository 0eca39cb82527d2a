"""Files and frames as plain tables, before anything is known about their columns."""

from annowidgets.data.tables.files import File, FileOptions
from annowidgets.data.tables.loading import as_table, file_table
from annowidgets.data.tables.table import Table

__all__ = ["File", "FileOptions", "Table", "as_table", "file_table"]

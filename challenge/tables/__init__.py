"""The shared table reader for all imports, and the shared CSV writer for all exports."""

from challenge.tables.cells import Percent
from challenge.tables.sheets import Sheet, read_sheets
from challenge.tables.table import Table, normalize_column_name, read_table
from challenge.tables.writing import format_csv, generate_csv_lines

__all__ = [
    "Percent",
    "Sheet",
    "Table",
    "format_csv",
    "generate_csv_lines",
    "normalize_column_name",
    "read_sheets",
    "read_table",
]

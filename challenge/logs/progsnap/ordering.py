"""Apply the `Order` column within the scope that the data set's metadata declares."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import compress
from pathlib import Path

from challenge.common.exceptions import UserError
from challenge.logs.progsnap.files import METADATA_TABLE, find_child
from challenge.tables import Table, normalize_column_name, read_table


def read_order_scope(directory: Path, encoding: str | None) -> list[str] | None:
    """Return the columns that must be equal for `Order` to be comparable in `directory`.

    Return None if `Order` is never comparable, and [] if the order is global or has no metadata.
    """
    if not (path := find_child(directory, METADATA_TABLE)):
        return []
    table = read_table(path, ["Property", "Value"], encoding=encoding)
    properties = dict(
        zip(
            table.convert_column("Property", normalize_column_name),
            table.parse_strings("Value"),
            strict=True,
        )
    )
    scope = properties.get(normalize_column_name("EventOrderScope"), "")
    match scope.casefold():
        case "global":
            return []
        case "none" | "":
            return None
        case "restricted":
            names = properties.get(normalize_column_name("EventOrderScopeColumns"), "").split(";")
            if columns := [name.strip() for name in names if name.strip()]:
                return columns
            raise UserError(
                f"{path.name}: EventOrderScope Restricted needs EventOrderScopeColumns."
            )
    raise UserError(f"{path.name}: EventOrderScope must be Global, Restricted or None.")


def rank_submissions(
    table: Table, is_submission: Sequence[bool], scope_columns: list[str] | None
) -> list[int] | None:
    """Return a sort key for each submission in `table`, or None to keep the row order.

    Rows with equal `scope_columns` are permuted among their own indexes. A row with no `Order`
    keeps its index.
    """
    if scope_columns is None or not table.has_column("Order"):
        return None
    for column in scope_columns:
        if not table.has_column(column):
            raise UserError(f'{table.name} has no column "{column}", which {METADATA_TABLE} names.')
    orders_by_index = dict(enumerate(compress(table.parse_numbers("Order"), is_submission)))
    known_orders = {index: order for index, order in orders_by_index.items() if order is not None}
    scopes = zip(*map(table.parse_strings, ["SubjectID", *scope_columns]), strict=True)
    indexes_by_scope = defaultdict(list)
    for index, scope in enumerate(compress(scopes, is_submission)):
        if index in known_orders:
            indexes_by_scope[scope].append(index)
    ranks = list(orders_by_index)
    for indexes in indexes_by_scope.values():
        for rank, index in zip(indexes, sorted(indexes, key=known_orders.__getitem__), strict=True):
            ranks[index] = rank
    return ranks

"""Converts a backup's JSON rows to database values and inserts them."""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import cache
from typing import Any

import msgspec
from django.db import DEFAULT_DB_ALIAS, connections, models

from challenge.common.bulk import insert_rows

type Field = models.Field[Any, Any]
# JSON values of other field types need no conversion.
CONVERTED_FIELD_TYPES = (models.DateField, models.UUIDField, models.JSONField, models.BinaryField)


def store_rows(
    model: type[models.Model], fields: Sequence[Field], rows: Sequence[list[Any]]
) -> int:
    for index, field in enumerate(fields):
        if isinstance(field, CONVERTED_FIELD_TYPES):
            convert_value = _create_converter(field)
            for row in rows:
                if row[index] is not None:
                    row[index] = convert_value(row[index])
    columns = [str(field.column) for field in fields]
    database_connection = connections[DEFAULT_DB_ALIAS]
    if database_connection.vendor != "postgresql":
        return insert_rows(model, columns, rows)

    quoted_table, *quoted_columns = map(
        database_connection.ops.quote_name, [model._meta.db_table, *columns]
    )
    with (
        database_connection.cursor() as cursor,
        database_connection.wrap_database_errors,
        cursor.copy(f"COPY {quoted_table} ({', '.join(quoted_columns)}) FROM STDIN") as copy,
    ):
        for row in rows:
            copy.write_row(row)
    return len(rows)


def _create_converter(field: Field) -> Callable[[Any], object]:
    database_connection = connections[DEFAULT_DB_ALIAS]
    if isinstance(field, models.DateTimeField):
        return lambda text: database_connection.ops.adapt_datetimefield_value(
            datetime.fromisoformat(text)
        )

    # Most columns have few distinct values, such as topic lists.
    @cache
    def convert_json(json_bytes: bytes) -> object:
        return field.get_db_prep_save(
            field.to_python(msgspec.json.decode(json_bytes)), database_connection
        )

    return lambda value: convert_json(msgspec.json.encode(value))

"""Parametrised SQL for the queries that every submission, verdict or hint executes.

The ORM spends several times longer building these queries than the database spends on them: see
`benchmarks/queries.py`. Use the ORM everywhere else. A `condition` is a constant WHERE clause that
is valid on SQLite and PostgreSQL; values are passed only as `parameters`.
"""

from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from functools import cache, partial
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connection
from django.db.models import BigIntegerField, DateTimeField, Field, Model, UUIDField

type Row = tuple[Any, ...]


def fetch_rows(sql: str, *parameters: object) -> list[Row]:
    # An id can come from a URL, and SQLite raises OverflowError for one above 64 bits.
    if any(
        isinstance(value, int) and abs(value) > BigIntegerField.MAX_BIGINT for value in parameters
    ):
        return []
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)  # type: ignore[arg-type]
        return list(cursor.fetchall())


def fetch_instance[M: Model](
    model: type[M], condition: str, *parameters: object, related: str | None = None
) -> M | None:
    """Return the first matching row. `condition` may end with an ORDER BY clause.

    `related` names a non-null foreign key to load too. It is also the joined table's alias.
    """
    select_clause = _build_select(model, related)
    for row in fetch_rows(f"{select_clause} WHERE {condition} LIMIT 1", *parameters):
        column_count = len(_get_fields(model))
        instance = _build_instance(model, row[:column_count])
        if related:
            related_model = _get_related_model(model, related)
            setattr(instance, related, _build_instance(related_model, row[column_count:]))
        return instance
    return None


def update_rows(
    model: type[Model], changes: Mapping[str, object], condition: str, *parameters: Any
) -> int:
    """Set the fields in `changes` on the matching rows, and return the row count."""
    fields = [_get_fields(model)[name] for name in changes]
    assignments = ", ".join(f'"{field.column}" = %s' for field in fields)
    values = [field.get_db_prep_save(changes[field.attname], connection) for field in fields]
    with connection.cursor() as cursor:
        sql = f"UPDATE {model._meta.db_table} SET {assignments} WHERE {condition}"
        cursor.execute(sql, [*values, *parameters])
        return int(cursor.rowcount)


@cache
def _get_fields(model: type[Model]) -> dict[str, Field[Any, Any]]:
    fields = model._meta.get_fields()
    return {field.attname: field for field in fields if isinstance(field, Field) and field.column}


def _get_related_model(model: type[Model], related_field: str) -> type[Model]:
    related_model = model._meta.get_field(related_field).related_model
    assert isinstance(related_model, type)
    return related_model


@cache
def _build_select(model: type[Model], related_field: str | None) -> str:
    from_clause = model._meta.db_table
    models_by_alias = {from_clause: model}
    if related_field:
        related_model = models_by_alias[related_field] = _get_related_model(model, related_field)
        related_table = related_model._meta.db_table
        from_clause += (
            f" JOIN {related_table} {related_field} ON {related_field}.id = {related_field}_id"
        )
    column_expressions = (
        f'{alias}."{field.column}"'
        for alias, selected_model in models_by_alias.items()
        for field in _get_fields(selected_model).values()
    )
    return f"SELECT {', '.join(column_expressions)} FROM {from_clause}"


def _build_instance[M: Model](model: type[M], row: Sequence[Any]) -> M:
    values = list(row)
    for index, convert_value in _get_converters(model):
        if values[index] is not None:
            values[index] = convert_value(values[index])
    return model.from_db(DEFAULT_DB_ALIAS, _get_fields(model), values)


@cache
def _get_converters(model: type[Model]) -> list[tuple[int, Callable[[Any], object]]]:
    """Return the index and converter of each `model` column that the database driver does not
    convert.
    """
    converters: list[tuple[int, Callable[[Any], object]]] = []
    for index, field in enumerate(_get_fields(model).values()):
        if from_db_value := getattr(field, "from_db_value", None):
            converters.append(
                (index, partial(from_db_value, expression=None, connection=connection))
            )
        elif isinstance(field, DateTimeField):
            converters.append((index, _add_timezone))
        elif isinstance(field, UUIDField):
            converters.append((index, field.to_python))
    return converters


def _add_timezone(value: datetime) -> datetime:
    """Return `value` as an aware datetime. SQLite returns naive datetimes in UTC."""
    return value if value.tzinfo else value.replace(tzinfo=UTC)

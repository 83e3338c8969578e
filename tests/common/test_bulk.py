from challenge.accounts.models import School
from challenge.common import bulk


def test_insert_rows_preserves_order_and_returns_inserted_row_count(db, monkeypatch):
    monkeypatch.setattr(bulk, "MAX_STATEMENT_PARAMETERS", 3)
    assert bulk.insert_rows(School, ["name"], [(name,) for name in "gfefdcbg"]) == 6
    assert bulk.insert_rows(School, ["name"], []) == 0
    assert "".join(School.objects.order_by("pk").values_list("name", flat=True)) == "gfedcb"

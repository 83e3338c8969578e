"""Topics that are defined only by an imported log."""

import json

import pytest
from django.core.management import CommandError

pytestmark = pytest.mark.django_db

TEACHING_ORDER = ["zips", "maps", "folds"]
ORDERED_ROWS = [f"{student},{topic},0,{topic}" for student in "abc" for topic in TEACHING_ORDER]
REVERSED_ROWS = [f"d,{topic},0,{topic}" for topic in reversed(TEACHING_ORDER)]


@pytest.fixture
def mine_rules(run_command, tmp_path):
    def import_and_mine_log(rows):
        path = tmp_path / "log.csv"
        path.write_text("\n".join(["student,question,passed,topics", *rows]), encoding="utf-8")
        run_command("import_log", path, "--course", "labs")
        rules = json.loads(run_command("mine", "--course", "labs", "--json"))["rules"]
        return [[*rule["if"], rule["then"]] for rule in rules]

    return import_and_mine_log


@pytest.mark.parametrize("rows", [ORDERED_ROWS + REVERSED_ROWS, REVERSED_ROWS + ORDERED_ROWS])
def test_rule_topics_follow_median_order_regardless_of_row_order(mine_rules, rows):
    assert mine_rules(rows) == [TEACHING_ORDER]


def test_topic_names_are_normalized(mine_rules):
    assert mine_rules([*ORDERED_ROWS, "e,zips,0,Zips.", "e,maps,0,\uff4daps"]) == [TEACHING_ORDER]


def test_rejected_log_prints_no_progress_bar(mine_rules, capsys):
    with pytest.raises(CommandError, match="no marked submissions"):
        mine_rules([])
    assert capsys.readouterr().err.strip() == ""

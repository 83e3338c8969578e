import json
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import pytest
from django.core.management import CommandError
from django.utils import timezone

from challenge.accounts.models import School
from challenge.common.bulk import open_batch_transaction
from challenge.courses.models import Course, Enrolment, Question, Topic
from challenge.jobs.leases import Lease
from challenge.logs import tasks
from challenge.logs.actions import importing
from challenge.logs.actions.rollback import IMPORT_JOB
from challenge.logs.models import LogImport
from challenge.submissions.models import Progress, Submission

pytestmark = pytest.mark.django_db

HEADER = "student,question,passed"


@pytest.fixture
def import_csv(run_command, tmp_path):
    def run_import(*lines, slug="python", options=()):
        path = tmp_path / "log.csv"
        path.write_text("\n".join(lines), encoding="utf-8")
        return json.loads(run_command("import_log", path, "--course", slug, "--json", *options))

    return run_import


def get_submission_values(*fields):
    rows = Submission.objects.order_by("enrolment__external_id", *Submission.OLDEST_FIRST)
    return list(rows.values_list(*fields, flat=len(fields) == 1))


def snapshot_database():
    models = (Course, Enrolment, Question, Topic, School, Submission, LogImport)
    progress = Progress.objects.values_list("enrolment", "question", "submissions", "mark")
    return [set(model.objects.values_list("pk")) for model in models], set(progress)


def test_import_creates_referenced_rows_and_stores_marks(import_csv):
    result = import_csv(
        "student,question,passed,topics,school,code",
        '007,sum,no,For Loops|pointers,North,"x = 1\n  y"',
        "007,sum,YES,for-loops,North,",
        "7,Lab 1.2,0,,,",
    )
    assert (result["imported"], result["skipped"], result["new_students"]) == (3, 0, 2)
    assert get_submission_values(
        "enrolment__external_id", "enrolment__school__name", "passed", "code"
    ) == [
        ("007", "North", False, "x = 1\n  y"),
        ("007", "North", True, ""),
        ("7", None, False, ""),
    ]
    assert list(Question.objects.values_list("slug", "title", "topics")) == [
        ("lab-1-2", "Lab 1.2", []),
        ("sum", "sum", ["for-loops", "pointers"]),
    ]
    assert [topic.slug for topic in Topic.objects.all()] == ["pointers"]
    assert Progress.objects.get(question__slug="sum").mark == 10


def test_names_with_colliding_slugs_create_distinct_questions(import_csv):
    lines = (HEADER, "a,Q 1,1", "a,Q.1,1", "a,q-1,1", "a,问题,1")
    assert import_csv(*lines)["new_questions"] == 4
    assert import_csv(*lines)["imported"] == 0


def test_question_names_are_case_insensitive(import_csv):
    import_csv(HEADER, "a,SUM,0", "a,sum,0", "a,sum.,0", "a,sum,1")
    assert get_submission_values("question__slug") == ["sum"] * 4


def test_import_uses_existing_questions_students_and_timezone(import_csv, question, student):
    import_csv(f"{HEADER},time", "student,DOUBLE,1,2025-07-01 12:00")
    assert get_submission_values("enrolment", "question", "submitted_at") == [
        (student.pk, question.id, datetime(2025, 7, 1, 11, tzinfo=UTC))
    ]


def test_later_import_sets_missing_school_only(import_csv):
    import_csv(f"{HEADER},school", "a,q,1,", "b,q,1,North")
    import_csv(f"{HEADER},school", "a,q,1,South", "b,q,1,South")
    assert get_submission_values("enrolment__school__name") == ["South", "North"]


def test_import_counts_skipped_rows_by_reason(import_csv, teacher):
    result = import_csv(HEADER, "a,q,1", "a,q,", ",q,1", "a,,1", "teacher,q,1")
    assert (result["imported"], result["skipped"]) == (1, 4)
    reasons = ["no mark", "no student", "no question", "by a teacher of the course"]
    assert result["skipped_because"] == dict.fromkeys(reasons, 1)


def test_import_drops_oversized_program_and_keeps_mark(import_csv):
    result = import_csv(f"{HEADER},code", "a,q,1," + "x" * 100_001)
    assert (result["imported"], result["without_code"], get_submission_values("code")) == (
        1,
        1,
        [""],
    )


@pytest.mark.parametrize("time", ["", "2025-10-26 01:30"])
def test_import_keeps_duplicates_within_file_and_skips_stored_rows(import_csv, course, time):
    rows = [f"{HEADER},time", *[f"a,q,0,{time}"] * 3]
    assert import_csv(*rows)["imported"] == 3
    assert import_csv(*rows)["skipped_because"] == {"already imported": 3}
    result = import_csv(*rows, f"b,q,0,{time}", f"a,q,0,{time}", f"a,q,1,{time}")
    assert (result["imported"], result["skipped"]) == (3, 3)
    assert get_submission_values("passed") == [False] * 4 + [True, False]


def test_untimed_file_appends_to_earlier_import(import_csv):
    first_lines, second_lines = (HEADER, "a,p,1", "a,q,0"), (HEADER, "a,q,0", "a,q,1")
    imported_counts = [
        import_csv(*lines)["imported"]
        for lines in (first_lines, second_lines, first_lines, second_lines)
    ]
    assert imported_counts == [2, 2, 0, 0]
    assert import_csv(*first_lines, *second_lines[1:])["imported"] == 0


def test_untimed_row_sorts_after_preceding_row(import_csv):
    import_csv(f"{HEADER},time", "a,q,0,2025-01-02", "a,r,1,", "a,p,1,2025-01-01")
    assert get_submission_values("question__slug") == ["p", "q", "r"]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ((HEADER, "a,q,1", "a,q,maybe"), 'row 3, column "passed"'),
        ((f"{HEADER},time", "a,q,1,01/02/2025"), "day or the month"),
        (("student,question", "a,q"), 'no column "passed"'),
        ((HEADER, "a,q,"), "no marked submissions. Skipped 1: no mark"),
        ((HEADER, "a" * 201 + ",q,1"), "over 200 characters"),
    ],
)
def test_import_rejects_invalid_log_and_stores_nothing(import_csv, lines, message):
    with pytest.raises(CommandError, match=message):
        import_csv(*lines)
    assert not Course.objects.exists()


def test_import_rejects_invalid_slug_or_timezone(import_csv):
    with pytest.raises(CommandError, match="slug"):
        import_csv(HEADER, "a,q,1", slug="my course")
    with pytest.raises(CommandError, match="no time zone"):
        import_csv(HEADER, "a,q,1", options=("--timezone", "Mars"))


MULTI_BATCH_LINES = [f"{HEADER},topics,school"]
MULTI_BATCH_LINES += [
    f"s{number},{question},1,odd,South" for number in range(6) for question in "qr"
]


@pytest.fixture
def interrupt_third_batch(monkeypatch):
    monkeypatch.setattr(importing, "BATCH_SIZE", 8)
    interrupt_flags = iter([False, False, True])

    @contextmanager
    def open_interrupted_batch():
        with open_batch_transaction():
            yield
        if next(interrupt_flags, False):
            raise KeyboardInterrupt

    monkeypatch.setattr(importing, "open_batch_transaction", open_interrupted_batch)


@pytest.mark.parametrize("max_transaction_rows", [0, 100])
@pytest.mark.parametrize("slug", ["python", "new"])
def test_interrupted_import_is_rolled_back(
    import_csv, monkeypatch, request, slug, max_transaction_rows
):
    import_csv(HEADER, "s0,q,0")
    expected = snapshot_database()
    request.getfixturevalue("interrupt_third_batch")
    monkeypatch.setattr(importing, "MAX_SINGLE_TRANSACTION_ROWS", max_transaction_rows)
    with pytest.raises(CommandError, match="Nothing was imported"):
        import_csv(*MULTI_BATCH_LINES, slug=slug)
    assert snapshot_database() == expected
    assert import_csv(*MULTI_BATCH_LINES, slug=slug)["imported"] == 12


@pytest.mark.usefixtures("interrupt_third_batch")
def test_recovery_rolls_back_import_only_after_lease_expires(import_csv, monkeypatch):
    expected = snapshot_database()
    monkeypatch.setattr(importing, "MAX_SINGLE_TRANSACTION_ROWS", 0)
    monkeypatch.setattr(importing, "roll_back_import", lambda import_id: None)
    with monkeypatch.context() as patch:
        patch.setattr(Lease, "release_job", lambda lease: False)
        with pytest.raises(CommandError):
            import_csv(*MULTI_BATCH_LINES)
    IMPORT_JOB.requeue_stale_jobs()
    tasks.roll_back_import(LogImport.objects.get().pk)
    assert Submission.objects.exists()
    LogImport.objects.update(heartbeat_at=timezone.now() - timedelta(minutes=1))
    IMPORT_JOB.requeue_stale_jobs()
    tasks.roll_back_import(LogImport.objects.get().pk)
    assert snapshot_database() == expected


def test_real_log_import_is_idempotent_and_replayable(run_command, real_data_directory):
    arguments = ("import_log", real_data_directory / "itap" / "log", "--course", "itap", "--json")
    first_result, second_result = (json.loads(run_command(*arguments)) for _ in range(2))
    assert (first_result["imported"], first_result["skipped"], second_result["imported"]) == (
        1922,
        263,
        0,
    )
    assert Submission.objects.filter(code__contains="def ").count() > 1800
    policies = json.loads(run_command("replay", "--course", "itap", "--json"))["policies"]
    reach_by_policy = {policy["name"]: policy["reached"] for policy in policies}
    assert (
        reach_by_policy["none"]
        < reach_by_policy["classic"]
        < reach_by_policy["adaptive"]
        < reach_by_policy["oracle"]
    )


def test_replay_prints_summary_or_rejects_empty_course(run_command, course, import_csv):
    with pytest.raises(CommandError, match="no marked submissions"):
        run_command("replay", "--course", "python")
    import_csv(HEADER, "a,q,0", "b,q,1")
    assert "Questions attempted: 2. Abandoned: 1." in run_command("replay", "--course", "python")

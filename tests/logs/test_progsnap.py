from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from challenge.common.exceptions import UserError
from challenge.logs.reader import read_log

BASE_HEADER = "EventType,SubjectID,ProblemID"


@pytest.fixture
def read_dataset(tmp_path):
    def write_and_read_log(*main_table, files=None):
        for name, text in {"MainTable.csv": "\n".join(main_table), **(files or {})}.items():
            path = tmp_path / "log" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
        return read_log(tmp_path / "log", ZoneInfo("Europe/Paris"))

    return write_and_read_log


def test_only_full_score_passes_and_other_events_are_skipped(read_dataset):
    log = read_dataset(
        f"{BASE_HEADER},Score",
        "Submit,a,q,1.0",
        "Submit,a,q,0.9",
        "Submit,UNKNOWN,q,",
        "File.Edit,a,q,",
    )
    assert (log.passed, log.score) == ([True, False, None], [1, 0.9, None])
    assert log.student == ["a", "a", ""]
    assert log.skipped == {"not a submission (File.Edit)": 1}


def test_missing_score_is_mean_of_test_scores(read_dataset):
    log = read_dataset(
        f"{BASE_HEADER},EventID,ParentEventID,ExecutionID,Score,ExecutionResult",
        "Submit,a,q,1,,,,",
        "Run.Test,a,q,2,1,,1,",
        "Run.Test,a,q,3,1,,0,",
        "Submit,a,q,4,,run,,",
        "Run.Test,a,q,5,,run,,Success",
        "Submit,a,q,6,,,,",
    )
    assert (log.passed, log.score) == ([False, True, None], [0.5, 1, None])


def test_run_events_are_submissions_when_no_submit_event_exists(read_dataset):
    assert read_dataset(f"{BASE_HEADER},Score", "Run.Program,a,q,1", "Compile,a,q,").passed == [
        True
    ]


def test_order_column_breaks_timestamp_ties(read_dataset):
    log = read_dataset(
        f"{BASE_HEADER},Correct,Order,ServerTimestamp",
        "Submit,a,third,TRUE,1,2025-01-01T10:01",
        "Submit,a,second,TRUE,10,2025-01-01T10:00",
        "Submit,a,first,FALSE,9,2025-01-01T10:00",
    )
    assert [log.question[row_index] for row_index in log.build_histories()["a"]] == [
        "first",
        "second",
        "third",
    ]


def test_timestamps_use_row_timezone_or_default(read_dataset):
    log = read_dataset(
        f"{BASE_HEADER},ServerTimestamp,ServerTimezone,ClientTimestamp",
        "Submit,a,q,2025-01-01T07:00,-0500,",
        "Submit,a,q,2025-01-01T17:30,530,",
        "Submit,a,q,2025-01-01T12:00,UTC,",
        "Submit,a,q,2025-01-01T12:00Z,-0500,",
        "Submit,a,q,2025-01-01T13:00,,",
        "Submit,a,q,,,2025-01-01T13:00",
    )
    assert log.time == [datetime(2025, 1, 1, 12, tzinfo=UTC)] * 6


@pytest.mark.parametrize(
    "files",
    [
        {"CodeStates/CodeStates.csv": "CodeStateID,Code\n01, x = 1"},
        {"codestate.csv": "ID,code\n01, x = 1"},
        {"CodeStates/01/main.py": " x = 1", "CodeStates/01/notes.txt": "later"},
        {"CodeStates/a/01/src/main.c": " x = 1"},
    ],
)
def test_code_is_read_from_table_or_directories(read_dataset, files):
    log = read_dataset(
        f"{BASE_HEADER},CodeStateID", "Submit,a,q,01", "Submit,a,q,lost", files=files
    )
    assert log.code == [" x = 1", ""]


def test_code_state_path_cannot_escape_log_directory(read_dataset, tmp_path):
    (tmp_path / "private").mkdir()
    (tmp_path / "private" / "main.py").write_text("private")
    (tmp_path / "log" / "CodeStates" / "1").mkdir(parents=True)
    (tmp_path / "log" / "CodeStates" / "1" / "main.py").symlink_to(tmp_path / "private" / "main.py")
    state_ids = ["1", "../../private", tmp_path / "private", "."]
    assert (
        read_dataset(
            f"{BASE_HEADER},CodeStateID", *(f"Submit,a,q,{state_id}" for state_id in state_ids)
        ).code
        == [""] * 4
    )


def test_out_of_range_score_is_rejected(read_dataset):
    with pytest.raises(UserError, match='row 2, column "Score"'):
        read_dataset(f"{BASE_HEADER},Score", "Submit,a,q,80")


def test_directory_without_main_table_is_rejected(tmp_path):
    with pytest.raises(UserError, match="has no MainTable"):
        read_log(tmp_path, ZoneInfo("UTC"))


def test_multi_file_code_state_concatenates_python_files(read_dataset):
    rows = ["1,main.py,import util", "1,notes.txt,later", "1,util.py,x = 1", "1,util.py,x = 1"]
    code_states_csv = "\n".join(["CodeStateID,CodeStateSection,Code", *rows])
    log = read_dataset(
        f"{BASE_HEADER},CodeStateID,CodeStateSection",
        "Submit,a,q,1,",
        "Submit,a,q,1,main.py",
        files={"CodeStates/CodeStates.csv": code_states_csv},
    )
    assert log.code == ["import util\nx = 1", "import util"]


def test_unnamed_code_state_rows_keep_file_order(read_dataset):
    files = {"CodeStates.csv": "CodeStateID,Code\n1,y = 2\n1,x = 1"}
    assert read_dataset(f"{BASE_HEADER},CodeStateID", "Submit,a,q,1", files=files).code == [
        "y = 2\nx = 1"
    ]


def test_extra_credit_tests_are_excluded_from_score(read_dataset):
    log = read_dataset(
        f"{BASE_HEADER},ExecutionID,ExecutionResult,Score,ExtraCreditScore",
        "Submit,a,q,1,,,",
        "Run.Test,a,q,1,Success,,",
        "Run.Test,a,q,1,TestFailed,,0",
        "Submit,a,q,2,,,",
        "Run.Test,a,q,2,TestFailed,0,0",
        "Run.Test,a,q,2,Success,,1",
    )
    assert (log.passed, log.score) == ([True, False], [1, 0])


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        (["Compile,a,q,2,1,,,Error,"], False),
        (["Compile,a,q,2,1,,,,", "Compile.Error,a,q,3,2,,,,"], False),
        (["Compile,a,q,2,,run,,Error,"], False),
        (["Compile,a,q,2,,,state,Error,"], False),
        (["Run.Program,a,q,2,,run,,,Error"], False),
        (["Compile,a,q,2,1,run,state,Warning,"], None),
        (["Compile,a,q,2,,,earlier,Error,", "Compile,b,q,3,,,state,Error,"], None),
        (["Run.Program,a,q,2,,,state,,Error"], None),
        (["Compile,a,q,2,1,,,Error,", "Run.Test,a,q,3,,run,,,Success"], True),
    ],
)
def test_unscored_submission_with_compile_error_fails(read_dataset, events, expected):
    columns = "EventID,ParentEventID,ExecutionID,CodeStateID,CompileResult,ExecutionResult"
    log = read_dataset(f"{BASE_HEADER},{columns}", "Submit,a,q,1,,run,state,,", *events)
    assert log.passed == [expected]


@pytest.mark.parametrize(
    ("properties", "expected"),
    [
        (["EventOrderScope,Global"], "bdac"),
        (["EventOrderScope,None"], "abcd"),
        (["Version,1.0"], "abcd"),
        (["EventOrderScope,Restricted", "EventOrderScopeColumns,SubjectID"], "bdac"),
        (["EventOrderScope,Restricted", "EventOrderScopeColumns,SubjectID;SessionID"], "badc"),
    ],
)
def test_order_is_compared_only_within_its_scope(read_dataset, properties, expected):
    log = read_dataset(
        f"{BASE_HEADER},SessionID,Order",
        *("Submit,s,a,monday,3", "Submit,s,b,monday,1", "Submit,s,c,friday,4"),
        "Submit,s,d,friday,2",
        files={"DatasetMetadata.csv": "\n".join(["Property,Value", *properties])},
    )
    assert "".join(log.question[row] for row in log.build_histories()["s"]) == expected


@pytest.mark.parametrize(
    ("properties", "message"),
    [
        ("EventOrderScope,Local", "Global, Restricted or None"),
        ("EventOrderScope,Restricted", "needs EventOrderScopeColumns"),
        ("EventOrderScope,Restricted\nEventOrderScopeColumns,SessionID", 'no column "SessionID"'),
    ],
)
def test_invalid_order_scope_is_rejected(read_dataset, properties, message):
    files = {"DatasetMetadata.csv": f"Property,Value\n{properties}"}
    with pytest.raises(UserError, match=message):
        read_dataset(f"{BASE_HEADER},Order", "Submit,a,q,1", files=files)


def test_unknown_test_result_is_rejected(read_dataset):
    def read_marks(result):
        header = f"{BASE_HEADER},ExecutionID,ExecutionResult"
        return read_dataset(header, "Submit,a,q,1,", f"Run.Test,a,q,1,{result}").passed

    assert [read_marks(result) for result in ("pass", "X-Skipped")] == [[True], [False]]
    with pytest.raises(UserError, match='row 3, column "ExecutionResult"'):
        read_marks("Succeeded")

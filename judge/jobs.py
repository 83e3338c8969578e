"""The request and result of one sandbox run."""

from dataclasses import dataclass
from operator import attrgetter
from typing import Literal

from judge.spec import Limits

ExceededLimit = Literal["cpu", "waiting", "output", "disk", "memory", "threads"]

MAX_REPORT_BYTES = 8 * 2**20


@dataclass(frozen=True)
class Job:
    source: str
    limits: Limits
    stdin: str = ""
    call: str = ""
    prelude: str = ""
    forbidden: tuple[str, ...] = ()
    has_next_case: bool = False
    """Whether another case of the same submission may follow."""

    def has_same_program(self, other_job: Job) -> bool:
        get_program_key = attrgetter("source", "prelude", "forbidden", "limits")
        return get_program_key(self) == get_program_key(other_job)


@dataclass(frozen=True)
class Result:
    """`stdout`, `stderr` and `report` are untrusted: the program controls their contents."""

    stdout: bytes
    stderr: bytes
    report: bytes
    is_rejected: bool
    """Whether compilation rejected the program. `report` holds the error."""
    exit_code: int
    """The negated signal number if a signal terminated the process."""
    exceeded_limit: ExceededLimit | None
    used_seconds: float
    """CPU time, plus observed sleep divided by `SLEEP_SECONDS_PER_CPU_SECOND`."""

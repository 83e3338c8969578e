"""The mark awarded for passing a practice question."""

FULL_MARK = 10
MIN_PASS_MARK = 5
WRONG_SUBMISSIONS_PER_MARK = 5


def compute_pass_mark(failure_count: int) -> int:
    return max(MIN_PASS_MARK, FULL_MARK - failure_count // WRONG_SUBMISSIONS_PER_MARK)

"""Drive a preloaded DMOJ judge. Run with DMOJ's interpreter: `judge_peer.py -c judge.yml`.

Each input line is a JSON array of DMOJ problem id and source code. Each output line is a JSON array
of the duration in seconds and the per-case pass results.
"""

import json
import os
import sys
import time

if __name__ == "__main__":
    from dmoj import contrib, executors, judgeenv
    from dmoj.cli import LocalJudge
    from dmoj.judge import Submission

    responses = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    judgeenv.load_env(cli=True)
    executors.load_executors()
    contrib.load_contrib_modules()
    judge = LocalJudge()
    case_results: list[bool] = []
    judge.packet_manager.test_case_status_packet = lambda _, case: case_results.append(
        not case.result_flag
    )
    for submission_id, line in enumerate(sys.stdin, 1):
        problem, source = json.loads(line)
        case_results.clear()
        submission = Submission(submission_id, problem, "PY3", source, 10, 256 * 1024, False, {})
        start_time = time.perf_counter()
        judge.begin_grading(submission, report=lambda _: None, blocking=True)
        print(json.dumps([time.perf_counter() - start_time, case_results]), file=responses)

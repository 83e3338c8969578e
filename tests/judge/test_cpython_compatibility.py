"""Compare each program's output in the judge with its output under `python main.py`."""

import subprocess
import sys

import pytest

from judge import Case, Judge, Spec

STDIN = "3\nhéllo wörld\nlast"
PROGRAMS = {
    "name": "import os, sys; print(__name__, sys.argv, os.path.basename(__file__), __doc__)",
    "exit": "print(1); exit(); print(2)",
    "exit zero": "import sys; print(1, end=''); sys.exit(0)",
    "read": "import sys; input(); print(repr(sys.stdin.read()))",
    "open 0": "print(open(0).readlines())",
    "bytes": "import sys; sys.stdout.buffer.write(sys.stdin.buffer.read())",
    "dev stdin": "print(open('/dev/stdin').read())",
    "fileinput": "import fileinput; print(list(fileinput.input()))",
    "until the end": "try:\n while True: print(input())\nexcept EOFError as end: print(end)",
    "unclosed": "out = open(1, 'w')\nout.write('kept')",
    "closed": "import sys; print('kept'); sys.stdout.close()",
    "touch": """
import os, pathlib, shutil
for _ in range(2): pathlib.Path("diary").touch()
os.utime("diary", (0, 0))
print(os.path.getsize(shutil.copy2("diary", "copy")))
""",
    "replaced streams": """
import contextlib, io, sys
sys.stdin = io.StringIO("mine")
with contextlib.redirect_stdout(io.StringIO()) as caught:
    print(input("? "))
print(repr(caught.getvalue()))
""",
    "recursion limit": """
import sys
def depth(n):
    try:
        return depth(n + 1)
    except RecursionError:
        return n
print(sys.getrecursionlimit(), 990 < depth(1) < 1005)
""",
    "deep recursion": """
import functools, sys
sys.setrecursionlimit(10**6)
def total(n): return n and n + total(n - 1)
@functools.cache
def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)
print(total(100_000), fib(400))
""",
    "shutdown hooks": """
import atexit, threading, time
WORD = "deleted"
class Last:
    def __del__(self): print(WORD)
last = Last()
atexit.register(print, "at exit")
threading.Thread(target=lambda: (time.sleep(0.02), print("thread"))).start()
""",
    "threads": """
import asyncio, concurrent.futures, threading
with concurrent.futures.ThreadPoolExecutor(8) as pool:
    print(list(pool.map(abs, range(-20, 0))))
print(asyncio.run(asyncio.sleep(0.001, "awake")))
threading.stack_size(2**26)
threading.Thread(target=print, args=["roomy"]).start()
""",
    "files": """
import os, pathlib, shutil, tempfile
pathlib.Path("mine.py").write_text("VALUE = 'é'")
import mine
os.makedirs("a/b")
shutil.copy2("mine.py", "a/b")
shutil.copytree("a", "c")
shutil.move("c/b/mine.py", "moved")
shutil.rmtree("a")
with tempfile.TemporaryDirectory() as directory, tempfile.TemporaryFile() as file:
    print(mine.VALUE, open("moved").read(), file.write(b"abc"), os.listdir(directory))
""",
    "extensions": """
import bz2, datetime, decimal, hashlib, lzma, sqlite3, unicodedata, uuid, zlib, zoneinfo
with sqlite3.connect("marks.db") as db:
    db.execute("create table t as select 6 * 7")
print(db.execute("select * from t").fetchall(), decimal.Decimal(1) / 7, uuid.uuid4().version)
print(hashlib.sha256(b"").hexdigest(), hashlib.pbkdf2_hmac("sha1", b"", b"", 1))
print(datetime.datetime(2024, 7, 1, tzinfo=zoneinfo.ZoneInfo("Europe/London")))
""",
    "own classes": """
import dataclasses, pickle, unittest
@dataclasses.dataclass
class Point:
    x: int
print(pickle.loads(pickle.dumps(Point(1))), Point)
class Test(unittest.TestCase):
    def test(self): print("tested")
unittest.main()
""",
    "alarm": """
import signal, time
signal.signal(signal.SIGALRM, lambda *_: exit(print("ring")))
signal.setitimer(signal.ITIMER_REAL, 0.001)
time.sleep(1)
""",
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_program_output_matches_cpython(sandbox, tmp_path, name):
    (tmp_path / "main.py").write_text(PROGRAMS[name], encoding="utf-8")
    command = [sys.executable, "-E", "-X", "utf8", "main.py"]
    reference_result = subprocess.run(
        command, cwd=tmp_path, input=STDIN.encode(), capture_output=True
    )
    outcome = sandbox.run(PROGRAMS[name], Spec(), STDIN)

    assert reference_result.returncode == 0
    assert (outcome.kind, outcome.output) == ("passed", reference_result.stdout.decode()), outcome


@pytest.mark.parametrize("name", ["files", "extensions"])
def test_standard_library_works_under_every_isolation(run_program, name):
    assert run_program(PROGRAMS[name]).error is None


def test_random_numbers_differ_between_runs(sandbox):
    source = "import random; print(random.getrandbits(64))"
    assert len({sandbox.run(source, Spec(), "").output for _ in range(3)}) == 3


def test_set_order_is_identical_across_servers(sandbox):
    source = "print(set('the quick brown fox jumps over a lazy dog'))"
    with Judge() as other_judge:
        assert other_judge.run(source, Spec(), "").output == sandbox.run(source, Spec(), "").output


def test_output_limit_scales_with_expected_output(sandbox):
    spec = Spec((Case("long", "", "row\n" * 100_000),))
    assert sandbox.judge("print('row\\n' * 100_000)", spec).kind == "passed"
    assert sandbox.judge("print('row\\n' * 300_000)", spec).kind == "output-limit"

import json
import signal
import stat
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest

from tests.operations.sites import Site, find_part_process, is_alive
from tests.services import build_service_environment, wait_until

CREATE_STUDENT_SCRIPT = """
from tests.fixtures import *
course = Course.objects.create(slug="python", title="Python")
create_question(course, "double")
print(create_signed_in_client(create_enrolment(course, "student")).cookies["sessionid"].value)
"""
CREATE_BACKLOG_SCRIPT = """
from challenge.submissions.actions import submit_program
for index in range(24):
    student = create_enrolment(course, f"queued{index}")
    question = get_catalogue(course).questions["double"]
    submit_program(student, question, "import time; time.sleep(0.1)")
"""
QUESTION_PATH = "/c/python/q/double/"


@pytest.mark.parametrize(
    "stop_signal",
    [
        signal.SIGINT,
        pytest.param(signal.SIGTERM, marks=pytest.mark.slow),
        pytest.param(signal.SIGKILL, marks=pytest.mark.slow),
    ],
    ids=repr,
)
def test_stopping_serve_during_judging_leaves_no_process(new_site, sandbox, stop_signal):
    session_key = new_site.run_python(CREATE_STUDENT_SCRIPT)
    with new_site.run_server("web", "live", "slow") as server:
        new_site.send_request(
            f"{QUESTION_PATH}-/submit/", {"code": "while True: pass"}, session=session_key
        )
        wait_until(find_part_process(server, "slow").children)
        descendants = server.children(recursive=True)
        server.send_signal(stop_signal)
        assert server.wait() == (-stop_signal if stop_signal == signal.SIGKILL else 0)
        wait_until(lambda: not any(map(is_alive, descendants)), timeout_seconds=30)
    assert new_site.log_path.read_text() == ""


def test_new_site_prints_urls_binds_loopback_and_creates_private_files(new_site):
    with new_site.run_server() as server:
        # Wait until beat has enqueued the periodic batch tasks and a worker has consumed them.
        batch_directory = new_site.home / "broker" / "batch"
        wait_until(lambda: batch_directory.exists() and not any(batch_directory.iterdir()), 120)
        sockets = [
            connection
            for child in server.children(recursive=True)
            for connection in child.net_connections()
        ]
        assert {connection.laddr.ip for connection in sockets if connection.status == "LISTEN"} == {
            "127.0.0.1"
        }
        url_line, link_line = new_site.home.with_suffix(".out").read_text().splitlines()
        assert f"http://127.0.0.1:{new_site.port}/" in url_line
        assert new_site.send_request(link_line.partition(str(new_site.port))[2]).status == 200
        for filename in (".", "secret_key", "hintwise.sqlite3", "hintwise.sqlite3-wal"):
            assert not (new_site.home / filename).stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO)
    assert new_site.log_path.read_text() == ""


def test_serve_ignores_sighup_under_nohup(new_site):
    with new_site.run_server("web", launcher=["nohup"]) as server:
        server.send_signal(signal.SIGHUP)
        find_part_process(server, "web").kill()
        wait_until(lambda: "Restarting" in new_site.log_path.read_text(), timeout_seconds=30)
        wait_until(lambda: new_site.send_request("/healthz").status == 200)


@pytest.mark.parametrize("shared_resource", ["home", "database"])
@pytest.mark.slow
def test_concurrent_first_commands_all_succeed(tmp_path, request, shared_resource):
    if shared_resource == "home":
        sites = [Site(tmp_path / "home")] * 4
    else:
        settings = build_service_environment(request.getfixturevalue("postgresql"))
        sites = [Site(tmp_path / f"machine{index}", settings) for index in range(3)]
    with ThreadPoolExecutor() as pool:
        results = pool.map(
            lambda site, index: site.run_command("add_teacher", f"teacher{index}"), sites, range(9)
        )
    assert [(result.returncode, result.stderr) for result in results] == [(0, "")] * len(sites)


@pytest.mark.slow
def test_submission_during_broker_outage_is_judged_after_recovery(tmp_path, sandbox, redis_server):
    site = Site(tmp_path / "home", build_service_environment(broker=redis_server))
    session_key = site.run_python(CREATE_STUDENT_SCRIPT)
    redis_server.crash()
    with site.run_server("web", "live", "beat"):
        assert site.send_request("/readyz").text == '{"database": "ok", "broker": "down"}'
        form = {"code": "print(int(input()) * 2)"}
        assert (
            "Checking your program"
            in site.send_request(f"{QUESTION_PATH}-/submit/", form, session=session_key).text
        )
        redis_server.start()
        wait_until(lambda: "10 / 10" in site.send_request(QUESTION_PATH, session=session_key).text)


@pytest.mark.slow
def test_busy_worker_resumes_after_broker_restart(tmp_path, sandbox, redis_server):
    site = Site(tmp_path / "home", build_service_environment(broker=redis_server))
    session_key = site.run_python(CREATE_STUDENT_SCRIPT + CREATE_BACKLOG_SCRIPT)
    with site.run_server("web", "live", "beat") as server:
        wait_until(wait_until(lambda: find_part_process(server, "live")).children)
        redis_server.crash()
        time.sleep(2)
        redis_server.start()
        site.send_request(
            f"{QUESTION_PATH}-/submit/", {"code": "print(int(input()) * 2)"}, session=session_key
        )
        wait_until(
            lambda: "10 / 10" in site.send_request(QUESTION_PATH, session=session_key).text,
            timeout_seconds=60,
        )


@pytest.mark.slow
def test_database_outage_fails_readiness_but_not_liveness(tmp_path, postgresql):
    site = Site(tmp_path / "home", build_service_environment(postgresql))
    with site.run_server("web"):
        assert site.send_request("/readyz").status == 200
        postgresql.crash()
        assert (site.send_request("/healthz").status, site.send_request("/readyz").status) == (
            200,
            503,
        )
        postgresql.start()
        assert site.send_request("/readyz").status == 200


def test_oversized_and_chunked_bodies_are_rejected_unread(new_site):
    session_key = new_site.run_python(CREATE_STUDENT_SCRIPT)
    with new_site.run_server("web"):

        def save_draft(body, **headers):
            return new_site.send_request(
                f"{QUESTION_PATH}-/draft/", body=body, session=session_key, headers=headers
            )

        assert save_draft(b"code=my_draft").status == 204
        oversized_response = save_draft(b"code=", **{"Content-Length": str(17 * 2**20)})
        assert (oversized_response.status, "16 MB" in oversized_response.text) == (413, True)
        upload_headers = {
            "Content-Type": "multipart/form-data; boundary=x",
            "Content-Length": str(2**30),
        }
        assert "64 MB" in save_draft(b"--x", **upload_headers).text
        assert save_draft(b"5\r\ncode=\r\n", **{"Transfer-Encoding": "chunked"}).status == 411
        assert "my_draft" in new_site.send_request(QUESTION_PATH, session=session_key).text


def test_command_output_urls_use_served_port(new_site, tmp_path):
    (tmp_path / "log.csv").write_text("student,question,passed,topics\na,q,0,slicing\n")
    new_site.run_command("import_log", tmp_path / "log.csv", "--course", "c")
    with new_site.run_server("web"):
        hint_result = new_site.run_command(
            "hint", "--course", "c", "--student", "a", "--question", "q", "--json"
        )
        link = urlsplit(json.loads(hint_result.stdout)["topics"][0]["url"])
        assert link.port == new_site.port
        assert new_site.send_request(link.path).status == 200

import json
import random
import stat
import threading
import zipfile

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from challenge.accounts.models import User
from challenge.common.exceptions import UserError
from challenge.gradebook.models import Upload
from challenge.operations import backups
from challenge.operations.restore import restore_backup
from challenge.submissions.actions.recording import MarkedSubmission, record_marked_submissions
from challenge.submissions.models import Submission
from tests.fixtures import DOUBLE_WRONG_PROGRAM
from tests.operations.sites import Site
from tests.services import build_service_environment

# Uses Django's serializer, so that the comparison is independent of the backup code.
HASH_TABLES_SCRIPT = """
import hashlib, json
from django.apps import apps
from django.core.serializers import serialize
for model in apps.get_models():
    if model.__module__.startswith("challenge."):
        rows = serialize("python", model.objects.order_by("pk"))
        text = json.dumps(rows, sort_keys=True, default=str)
        print(model.__name__, len(rows), hashlib.sha256(text.encode()).hexdigest())
"""

INTERRUPTED_BACKUP_SCRIPT = """
import pathlib, signal, sys
from challenge.cli.main import main
from challenge.courses.models import Course
from challenge.operations import backups
Course.objects.create(slug="python")
def terminate_while_writing(*arguments):
    print(len(list(pathlib.Path({directory!r}).rglob("*.zip"))), "partial file")
    signal.raise_signal(signal.SIGTERM)
backups._write_archive = terminate_while_writing
sys.argv = ["hintwise", "backup", {directory!r}]
try:
    main()
except SystemExit as error:
    print("status", error.code)
"""


def ignore_progress(completed_count, total_count):
    pass


def flush_database():
    call_command("flush", interactive=False)


@pytest.fixture
def backup(transactional_db, tmp_path, student, question, submit_and_judge, monkeypatch):
    monkeypatch.setattr("challenge.jobs.app.send_task_message", lambda *message: True)
    submit_and_judge(student, question, DOUBLE_WRONG_PROGRAM)
    backups.create_backup(tmp_path / "site.zip", ignore_progress)
    return tmp_path / "site.zip"


def rewrite_backup(backup_path, mutate_backup):
    with zipfile.ZipFile(backup_path) as archive:
        contents_by_filename = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(contents_by_filename[backups.MANIFEST_FILENAME])
    mutate_backup(manifest, contents_by_filename)
    with zipfile.ZipFile(backup_path, "w") as archive:
        for name, content in (
            contents_by_filename | {backups.MANIFEST_FILENAME: json.dumps(manifest)}
        ).items():
            archive.writestr(name, content)
    return backup_path


@pytest.mark.slow
def test_backup_round_trips_through_postgresql_unchanged(tmp_path, sandbox, postgresql):
    source_site, final_site = Site(tmp_path / "first"), Site(tmp_path / "last")
    postgresql_site = Site(tmp_path / "moved", build_service_environment(postgresql))
    expected_hashes = source_site.run_python(
        f"from tests.operations.populated_site import populate_site\npopulate_site()\n"
        f"{HASH_TABLES_SCRIPT}"
    )
    for source, target in ((source_site, postgresql_site), (postgresql_site, final_site)):
        backup_path = source.home / "site.zip"
        assert source.run_command("backup", backup_path).returncode == 0
        assert not backup_path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO)
        assert "Restored" in target.run_command("restore", backup_path).stdout
        assert target.run_python(HASH_TABLES_SCRIPT).splitlines() == expected_hashes.splitlines()
        assert (target.home / "secret_key").read_text() == (
            source_site.home / "secret_key"
        ).read_text()
    assert (
        postgresql_site.run_command("add_teacher", "newcomer", "--course", "example").returncode
        == 0
    )


def test_backup_reads_snapshot_without_blocking_writers(backup, course, student, question):
    def record_failure():
        record_marked_submissions(course, [MarkedSubmission(student.pk, question.id, False)])
        connection.close()

    def write_between_batches(completed_count, total_count):
        writer = threading.Thread(target=record_failure)
        writer.start()
        writer.join()

    backup.unlink()
    backups.create_backup(backup, write_between_batches)
    assert Submission.objects.count() > 5
    flush_database()
    restore_backup(backup, ignore_progress)
    assert Submission.objects.count() == student.progress.get().submissions == 1


def test_backup_and_restore_reject_existing_destination(backup, run_command):
    with pytest.raises(CommandError, match="already exists"):
        run_command("backup", backup)
    with pytest.raises(CommandError, match="already holds data"):
        run_command("restore", backup)


def test_backup_to_directory_creates_dated_file_and_rejects_missing_directory(backup, run_command):
    directory = backup.parent / "backups"
    with pytest.raises(CommandError, match="no directory"):
        run_command("backup", f"{directory}/")
    directory.mkdir()
    run_command("backup", directory)
    [backup_path] = directory.glob("hintwise-20*.zip")
    assert zipfile.is_zipfile(backup_path)


@pytest.mark.slow
def test_terminated_backup_leaves_no_partial_file(new_site, tmp_path):
    (directory := tmp_path / "backups").mkdir()
    output = new_site.run_python(INTERRUPTED_BACKUP_SCRIPT.format(directory=str(directory)))
    assert output.splitlines() == ["1 partial file", "status 130"]
    assert not list(directory.iterdir())


def test_backup_rejects_empty_site(db, tmp_path, run_command):
    with pytest.raises(CommandError, match="empty"):
        run_command("backup", tmp_path / "site.zip")


@pytest.mark.slow
def test_restore_of_corrupt_file_is_atomic(backup):
    original_content, rng, rejection_count = backup.read_bytes(), random.Random(7), 0
    corrupt_contents = [b"", original_content[: len(original_content) // 2]]
    corrupt_contents += [
        original_content[:offset] + b"\xff" * 8 + original_content[offset + 8 :]
        for offset in rng.sample(range(len(original_content)), 8)
    ]
    flush_database()
    for content in corrupt_contents:
        backup.write_bytes(content)
        try:
            restore_backup(backup, ignore_progress)
        except UserError:
            rejection_count += 1
            assert not User.objects.exists()
        else:
            assert Submission.objects.get().code == DOUBLE_WRONG_PROGRAM
            flush_database()
    assert rejection_count > 2


def test_restore_rejects_missing_rows(backup):
    flush_database()
    rewrite_backup(backup, lambda _, files: files.update({"submissions.progress.jsonl": b""}))
    with pytest.raises(UserError, match="0 of the 1 rows"):
        restore_backup(backup, ignore_progress)
    assert not User.objects.exists()


def test_restore_rejects_backup_from_newer_version(backup):
    flush_database()
    for mutate in (
        lambda manifest, _: manifest["migrations"].append(["courses", "0999_later"]),
        lambda manifest, _: manifest.update(
            format=backups.FORMAT_VERSION + 1, tables="another shape"
        ),
    ):
        with pytest.raises(UserError, match="later version"):
            restore_backup(rewrite_backup(backup, mutate), ignore_progress)


def test_every_migration_is_reversible():
    """`restore_backup` migrates backwards to the backup's schema before it loads rows."""
    app_labels = {model._meta.app_label for model in backups.list_project_models()}
    irreversible_keys = [
        key
        for key, migration in MigrationLoader(None).disk_migrations.items()
        if key[0] in app_labels and not all(step.reversible for step in migration.operations)
    ]
    assert irreversible_keys == []


def test_restore_upgrades_backup_from_older_version(backup):
    def remove_gradebook_app(manifest, files):
        manifest["migrations"] = [
            migration for migration in manifest["migrations"] if migration[0] != "gradebook"
        ]
        manifest["tables"] = [
            table for table in manifest["tables"] if "gradebook." not in table["model"]
        ]

    flush_database()
    restore_backup(rewrite_backup(backup, remove_gradebook_app), ignore_progress)
    assert (Submission.objects.count(), Upload.objects.count()) == (1, 0)

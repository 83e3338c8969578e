import socket
import sqlite3
from contextlib import closing

import psycopg
import pytest
from django.core.management import CommandError

from challenge.accounts.models import User
from tests.services import find_free_port


def assert_error_message(result, expected_text):
    assert result.returncode != 0
    assert expected_text in result.stderr
    assert "Traceback" not in result.stderr
    assert "hunter2" not in result.stderr


def test_help_lists_only_project_commands(new_site):
    help_text = new_site.run_command("help").stdout
    assert "  backup          Writes the whole site" in help_text
    assert "makemigrations" not in help_text


def test_misspelt_command_gets_suggestion(new_site):
    assert_error_message(new_site.run_command("check-course"), "Did you mean check_course?")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DATABASE_URL", "mysql://me:hunter2@127.0.0.1/site"),
        ("DATABASE_URL", "postgres://me:hunter2#@127.0.0.1/site"),
        ("DATABASE_URL", "postgres://me:hunter2@127.0.0.1"),
        ("REDIS_URL", "127.0.0.1:6379"),
        ("REDIS_URL", "redis://:hunter2@127.0.0.1:port/0"),
        ("HINTWISE_SMTP_URL", "smtp://me:hunter2@127.0.0.1:mail"),
        ("HINTWISE_URL", "hintwise.example.org"),
        ("HINTWISE_URL", "https://example.org/hintwise"),
        ("HINTWISE_URL", "https://["),
        ("HINTWISE_SECRET_KEY", "hunter2"),
        ("HINTWISE_LOG_LEVEL", "loud"),
        ("HINTWISE_HOME", __file__),
    ],
)
def test_invalid_setting_error_names_variable_and_omits_value(new_site, name, value):
    assert_error_message(new_site.run_command("add_teacher", "ada", **{name: value}), name)


def test_unusable_database_prints_error_without_traceback(new_site, tmp_path):
    (tmp_path / "essay").write_text("Not a database. " * 100)
    unreachable_url = f"postgres://me:hunter2@127.0.0.1:{find_free_port()}/site"
    for url in (unreachable_url, f"sqlite:///{tmp_path}/essay"):
        result = new_site.run_command("add_teacher", "ada", DATABASE_URL=url)
        assert_error_message(result, "The database cannot be used")


def test_non_utf8_database_is_rejected(new_site, postgresql):
    with psycopg.connect(postgresql.url, autocommit=True) as admin_connection:
        admin_connection.execute("CREATE DATABASE plain ENCODING 'SQL_ASCII' TEMPLATE template0")
    url = f"{postgresql.url.rpartition('/')[0]}/plain"
    assert_error_message(new_site.run_command("add_teacher", "ada", DATABASE_URL=url), "needs UTF8")


@pytest.mark.slow
def test_newer_database_is_rejected_and_unmodified(new_site):
    assert_error_message(new_site.run_command("changepassword", "ada"), "'ada' does not exist")
    insert_statement = (
        "INSERT INTO django_migrations VALUES (NULL, 'new_app', '0001_initial', '2030-01-01')"
    )
    with closing(
        sqlite3.connect(new_site.home / "hintwise.sqlite3", isolation_level=None)
    ) as database_connection:
        database_connection.execute(insert_statement)
        original_dump = list(database_connection.iterdump())
        for command in ("add_teacher ada", "changepassword ada", "migrate"):
            assert_error_message(new_site.run_command(*command.split()), "later version")
        assert list(database_connection.iterdump()) == original_dump


def test_createsuperuser_suggests_add_teacher(new_site):
    assert_error_message(new_site.run_command("createsuperuser"), "add_teacher USERNAME --admin")


def test_add_teacher_requires_promote_for_student_login(student, run_command):
    with pytest.raises(CommandError, match="login of a student"):
        run_command("add_teacher", "Student", "--admin")
    assert not User.objects.filter(is_teacher=True).exists()
    run_command("add_teacher", "student", "--promote")
    assert User.objects.get().is_teacher


@pytest.mark.parametrize("name", [" ", "x" * 201], ids=["blank", "long"])
def test_add_teacher_rejects_blank_or_long_school_name(course, run_command, name):
    with pytest.raises(CommandError, match="school's name"):
        run_command("add_teacher", "ada", "--course", "python", "--school", name)


@pytest.mark.slow
def test_serve_reports_bind_errors(new_site):
    assert_error_message(new_site.run_command("serve", "--host", "0.0.0.0"), "set HINTWISE_URL")
    with socket.create_server(("127.0.0.1", new_site.port)):
        assert_error_message(
            new_site.run_command("serve", "--port", new_site.port), "already in use"
        )


def test_serve_rejects_host_that_is_not_ip_address(run_command):
    with pytest.raises(CommandError, match="'school' is not an IP address"):
        run_command("serve", "--host", "school")


def test_deployment_checks_pass_with_https_url(new_site):
    arguments = ("check", "--deploy", "--fail-level", "WARNING")
    result = new_site.run_command(*arguments, HINTWISE_URL="https://hintwise.example.org")
    assert result.returncode == 0, result.stderr

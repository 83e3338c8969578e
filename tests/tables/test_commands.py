"""Every command that reads a table accepts --encoding."""

import json

from challenge.courses.models import Enrolment

ATTEMPTS = "student,question,passed\nŁukasz,q1,1\nAl,q1,0\n"


def test_import_log_decodes_an_attempts_file(db, run_command, tmp_path):
    (path := tmp_path / "log.csv").write_bytes(ATTEMPTS.encode("cp1250"))
    run_command("import_log", path, "--course", "log", "--encoding", "cp1250")
    assert set(Enrolment.objects.values_list("external_id", flat=True)) == {"Łukasz", "Al"}


def test_import_log_decodes_a_progsnap_directory(db, run_command, tmp_path):
    text = "EventType,SubjectID,ProblemID,Score\nSubmit,Łukasz,q1,1\n"
    (tmp_path / "MainTable.csv").write_bytes(text.encode("cp1250"))
    run_command("import_log", tmp_path, "--course", "log", "--encoding", "cp1250")
    assert Enrolment.objects.get().external_id == "Łukasz"


def test_predict_decodes_its_files(run_command, tmp_path):
    (path := tmp_path / "log.csv").write_bytes(ATTEMPTS.encode("cp1250"))
    assert "Łukasz,q1," in run_command("predict", path, path, "--encoding", "cp1250")


def test_analyse_decodes_its_file(run_command, tmp_path):
    (path := tmp_path / "trial.csv").write_bytes("id,arm,y\n1,Łódź,1\n2,b,2\n".encode("cp1250"))
    options = ("--outcome=y", "--arm=arm", "--unit=id", "--control=Łódź", "--encoding=cp1250")
    assert json.loads(run_command("analyse", path, *options, "--json"))["control"] == "Łódź"

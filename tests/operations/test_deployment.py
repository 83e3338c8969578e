"""Tests the deployment files, dependency bounds, IPv6 URLs and platform checks."""

import re
import tomllib

import pytest
import yaml
from django.core.mail import EmailMessage
from django.core.management import CommandError
from packaging.requirements import Requirement
from packaging.version import Version

from challenge.config import services
from tests.operations.sites import ROOT

WITHOUT_POSIX_SCRIPT = """
import os, platform, signal, sys
from challenge.cli.main import main
platform.system = lambda: "Windows"
sys.modules.update(dict.fromkeys(["fcntl", "termios", "resource", "pwd", "grp"]))
del signal.SIGHUP, signal.SIGKILL
sys.argv = ["hintwise", "serve"]
sys.stderr = sys.stdout
try:
    main()
except SystemExit as error:
    print("status", error.code)
"""


def test_dependency_lower_bounds_match_lock_file():
    lock_data = tomllib.loads((ROOT / "uv.lock").read_text())
    locked_versions = {
        package["name"]: Version(package["version"]) for package in lock_data["package"]
    }
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for requirement in map(Requirement, project["dependencies"]):
        [lower_bound] = [
            specifier.version
            for specifier in requirement.specifier
            if specifier.operator in (">=", "==")
        ]
        locked_version = locked_versions[requirement.name]
        assert (Version(lower_bound).major, Version(lower_bound).minor) == (
            locked_version.major,
            locked_version.minor,
        ), lower_bound


def test_compose_passes_every_documented_setting_to_each_service():
    guide_text = (ROOT / "docs" / "operating.md").read_text()
    documented_settings = set(re.findall(r"^\| `([A-Z_]+)` \|", guide_text, re.MULTILINE))
    compose_config = yaml.safe_load((ROOT / "compose.yaml").read_text())
    for service_name in ("web", "worker"):
        # The image sets HINTWISE_HOME to its volume.
        assert set(
            compose_config["services"][service_name]["environment"]
        ) == documented_settings - {"HINTWISE_HOME"}


def test_compose_ignores_service_urls_from_shell():
    compose_text = (ROOT / "compose.yaml").read_text()
    interpolated_names = set(re.findall(r"\$\{(\w+)", compose_text))
    assert interpolated_names == {"POSTGRES_PASSWORD", "HINTWISE_URL"}


def test_systemd_units_allow_reading_home_directories():
    unit_texts = [path.read_text() for path in (ROOT / "deploy").glob("*.service")]
    assert [re.findall(r"^ProtectHome=(.*)", unit_text, re.M) for unit_text in unit_texts] == [
        ["read-only"]
    ] * 3


def test_default_sender_is_valid_for_ipv6_site_url():
    sender = services.get_default_sender(services.parse_site_url("http://[2001:0DB8::0001]:8000"))
    message = EmailMessage(from_email=sender, to=["ada@example.org"]).message()
    assert message["From"] == "hintwise@[IPv6:2001:db8::1]"


@pytest.mark.slow
def test_ipv6_site_url_is_allowed_host(new_site):
    """The IPv6 address appears only in the Host header. Requests go to loopback."""
    new_site.settings["HINTWISE_URL"] = f"http://[2001:db8:0::1]:{new_site.port}"
    with new_site.run_server("web"):
        for host, expected_status in (("2001:db8::1", 200), ("2001:db8::2", 400)):
            headers = {"Host": f"[{host}]:{new_site.port}"}
            assert new_site.send_request("/sign-in/", headers=headers).status == expected_status


@pytest.mark.parametrize("name", ["serve", "demo"])
def test_serve_and_demo_reject_windows(db, run_command, monkeypatch, name):
    monkeypatch.setattr("platform.system", lambda: "Windows")
    with pytest.raises(CommandError, match="cannot serve a site on Windows"):
        run_command(name)


def test_windows_error_requires_no_posix_module(new_site):
    output = new_site.run_python(WITHOUT_POSIX_SCRIPT)
    assert "cannot serve a site on Windows" in output
    assert output.endswith("status 1")

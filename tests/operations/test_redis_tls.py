"""Tests the broker's and the cache's certificate verification against a TLS Redis server."""

import shutil
import subprocess
import sys

import pytest

from challenge.config import services
from tests.server import is_listening
from tests.services import find_free_port, wait_until

REPORT_CONNECTIONS = """
from django.core.cache import cache
from redis import RedisError
from challenge.jobs import is_broker_available
try:
    cache_is_up = cache.add("key", 1) or True
except RedisError:
    cache_is_up = False
print(is_broker_available(), cache_is_up)
"""


@pytest.fixture(scope="module")
def tls_server(tmp_path_factory):
    """Yield the port and the certificate, which is self-signed and names only 127.0.0.1."""
    if not (shutil.which("redis-server") and shutil.which("openssl")):
        pytest.skip("needs redis-server and openssl")
    directory, port = tmp_path_factory.mktemp("tls"), find_free_port()
    openssl_command = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
        " -subj /CN=test -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
    )
    subprocess.run(openssl_command.split(), cwd=directory, check=True, capture_output=True)
    command = (
        f"redis-server --bind 127.0.0.1 --port 0 --tls-port {port} --tls-auth-clients no"
        " --tls-cert-file cert.pem --tls-key-file key.pem"
    )
    with subprocess.Popen(command.split(), cwd=directory, stdout=subprocess.DEVNULL) as server:
        try:
            wait_until(lambda: is_listening(port), timeout_seconds=60)
            yield port, directory / "cert.pem"
        finally:
            server.kill()


@pytest.mark.parametrize(
    ("host", "is_trusted", "expected"),
    [
        ("127.0.0.1", True, "True True"),
        ("127.0.0.1", False, "False False"),
        ("localhost", True, "False False"),
    ],
    ids=["valid", "unknown authority", "wrong host name"],
)
def test_broker_and_cache_verify_certificate(new_site, tls_server, host, is_trusted, expected):
    port, certificate_path = tls_server
    query = f"?ssl_ca_certs={certificate_path}" if is_trusted else ""
    environment = new_site.environment | {
        "REDIS_URL": f"rediss://{host}:{port}/0{query}",
        "DJANGO_SETTINGS_MODULE": "challenge.config.settings",
    }
    command = [sys.executable, "-c", REPORT_CONNECTIONS]
    assert subprocess.check_output(command, env=environment, text=True).strip() == expected


@pytest.mark.parametrize("option", ["ssl_cert_reqs=none", "ssl_check_hostname=false"])
def test_redis_url_cannot_disable_verification(option):
    with pytest.raises(SystemExit, match="always verified"):
        services.normalize_redis_url(f"rediss://127.0.0.1/0?{option}")

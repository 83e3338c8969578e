"""Parses the site, database, cache and mail URLs into Django settings."""

from collections.abc import Collection
from contextlib import suppress
from ipaddress import IPv6Address
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, parse_qsl, unquote, urlencode, urlsplit

import dj_database_url

SQLITE_OPTIONS = {
    # Erasure relies on secure_delete, which not every build of SQLite has by default.
    "init_command": "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON",
    "transaction_mode": "IMMEDIATE",
    "timeout": 30,
}
REDIS_TLS_OPTIONS = {"ssl_cert_reqs": "required", "ssl_check_hostname": "true"}


def parse_url(url: str, schemes: Collection[str], error_message: str) -> SplitResult:
    """Split `url`, or exit with `error_message`. Never print `url`: it may contain a password."""
    with suppress(ValueError):
        url_components = urlsplit(url)
        if (
            url_components.scheme in schemes
            and url_components.hostname
            and url_components.port != 0
        ):
            return url_components
    raise SystemExit(error_message)


def parse_site_url(url: str) -> SplitResult:
    error_message = "HINTWISE_URL must look like https://hintwise.example.org, with no path."
    url_components = parse_url(url, ("http", "https"), error_message)
    if (
        url_components.path
        or url_components.query
        or url_components.fragment
        or url_components.username
    ):
        raise SystemExit(error_message)
    return url_components


def format_host(site_url: SplitResult) -> str:
    """Return the host of `site_url` in Host header format: an IPv6 address is compressed and
    bracketed.
    """
    hostname = site_url.hostname or ""
    return f"[{IPv6Address(hostname)}]" if ":" in hostname else hostname


def get_default_sender(site_url: SplitResult) -> str:
    # RFC 5321, section 4.1.3, requires the prefix `IPv6:` in an IPv6 address literal.
    return f"hintwise@{format_host(site_url).replace('[', '[IPv6:')}"


def build_database_settings(url: str, home_directory: Path) -> dict[str, Any]:
    if url and not url.startswith(("postgres://", "postgresql://", "sqlite://")):
        raise SystemExit("DATABASE_URL must look like postgres://user:password@host/name.")
    try:
        config: dict[str, Any] = dict(dj_database_url.parse(url or "sqlite://"))
    except ValueError:
        raise SystemExit("DATABASE_URL cannot be read. Percent-encode its password.") from None
    if config["ENGINE"].endswith("sqlite3"):
        config |= {"OPTIONS": SQLITE_OPTIONS} | (
            {} if url else {"NAME": home_directory / "hintwise.sqlite3"}
        )
    elif not config["NAME"]:
        raise SystemExit("DATABASE_URL must end with the database's name, as in /hintwise.")
    else:
        config["OPTIONS"] = {"connect_timeout": 5} | config.get("OPTIONS", {})
    return config | {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}


def normalize_redis_url(url: str) -> str:
    """Validate `url`, and add the TLS options without which kombu accepts any certificate."""
    if not url:
        return ""
    message = "REDIS_URL must look like redis://:password@host:6379/0."
    url_components = parse_url(url, ("redis", "rediss"), message)
    database_number = url_components.path.strip("/")
    if database_number and not database_number.isdecimal():
        raise SystemExit(message)
    if url_components.scheme == "redis":
        return url
    options = dict(parse_qsl(url_components.query))
    if any(options.get(name, value).lower() != value for name, value in REDIS_TLS_OPTIONS.items()):
        raise SystemExit(
            "REDIS_URL cannot set ssl_cert_reqs or ssl_check_hostname: certificates are always "
            "verified. For a private certificate authority, add ?ssl_ca_certs=/path/to/ca.pem."
        )
    return url_components._replace(query=urlencode(options | REDIS_TLS_OPTIONS)).geturl()


def build_cache_settings(redis_url: str) -> dict[str, Any]:
    if not redis_url:
        backend_path = "django.core.cache.backends.locmem.LocMemCache"
        return {"BACKEND": backend_path, "OPTIONS": {"MAX_ENTRIES": 100_000}}
    return {
        "BACKEND": "django.core.cache.backends.redis.RedisCache",
        "LOCATION": redis_url,
        "OPTIONS": {"socket_connect_timeout": 1, "socket_timeout": 1},
    }


def build_mail_settings(url: str, home_directory: Path) -> dict[str, Any]:
    if not url:
        backend_path = "django.core.mail.backends.filebased.EmailBackend"
        return {"BACKEND": backend_path, "OPTIONS": {"file_path": home_directory / "outbox"}}
    default_ports = {"smtp": 587, "smtps": 465, "smtp+plain": 25}
    url_components = parse_url(
        url, default_ports, "HINTWISE_SMTP_URL must look like smtp://user:password@host:587."
    )
    options = {
        "host": url_components.hostname,
        "port": url_components.port or default_ports[url_components.scheme],
        "username": unquote(url_components.username or ""),
        "password": unquote(url_components.password or ""),
        "use_tls": url_components.scheme == "smtp",
        "use_ssl": url_components.scheme == "smtps",
        "timeout": 30,
    }
    return {"BACKEND": "django.core.mail.backends.smtp.EmailBackend", "OPTIONS": options}

"""Django settings. Operators configure them with environment variables: see docs/operating.md."""

import os
from pathlib import Path

from django.utils.csp import CSP

from challenge.api.settings import (  # noqa: F401
    API_REQUESTS_A_MINUTE,
    REST_FRAMEWORK,
    SPECTACULAR_SETTINGS,
)
from challenge.config import services
from challenge.config.home import ensure_home_directory, load_or_create_secret_key, load_site_url

HOME = ensure_home_directory()
SITE_URL = (os.environ.get("HINTWISE_URL") or load_site_url(HOME)).rstrip("/")
REDIS_URL = services.normalize_redis_url(os.environ.get("REDIS_URL", ""))
METRICS_TOKEN = os.environ.get("HINTWISE_METRICS_TOKEN", "")

_site_url_parts = services.parse_site_url(SITE_URL)

DEBUG = False
SECRET_KEY = os.environ.get("HINTWISE_SECRET_KEY") or load_or_create_secret_key(HOME)
if len(SECRET_KEY) < 50:
    raise SystemExit("HINTWISE_SECRET_KEY needs 50 characters or more: try `openssl rand -hex 32`.")
ALLOWED_HOSTS = [services.format_host(_site_url_parts), "127.0.0.1", "localhost", "[::1]"]
CSRF_TRUSTED_ORIGINS = [SITE_URL]

# Hintwise does not terminate TLS, so an https URL implies a reverse proxy.
BEHIND_PROXY = _site_url_parts.scheme == "https"
if BEHIND_PROXY:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS = 365 * 24 * 60 * 60

# HSTS includeSubDomains and preload would affect a school's other sites. Email is optional.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021", "mail.E001"]

DATA_UPLOAD_MAX_MEMORY_SIZE = 16 * 1024 * 1024
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "drf_spectacular_sidecar",
    "challenge.accounts",
    "challenge.courses",
    "challenge.submissions",
    "challenge.nightly",
    "challenge.gradebook",
    "challenge.experiments",
    "challenge.logs",
    "challenge.tokens",
    "challenge.privacy",
    "challenge.idempotency",
    "challenge.web",
    "challenge.api",
    "challenge.cli",
]
MIDDLEWARE = [
    "challenge.operations.probes.serve_probes",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "challenge.idempotency.middleware.IdempotencyMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "challenge.web.limits.reject_invalid_requests",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "challenge.web.erasures.ErasureMiddleware",
]
ROOT_URLCONF = "challenge.config.urls"

DATABASES = {"default": services.build_database_settings(os.environ.get("DATABASE_URL", ""), HOME)}
CACHES = {"default": services.build_cache_settings(REDIS_URL)}

_package_directory = Path(__file__).parents[1]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # The template directory in an installed wheel, then in a source checkout.
        "DIRS": [_package_directory / "templates", _package_directory.parent / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["django.templatetags.static", "challenge.web.templatetags.hintwise"],
            "context_processors": [
                "django.template.context_processors.csp",
                "django.template.context_processors.request",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["challenge.accounts.sessions.LoginBackend"]
SESSION_ENGINE = "challenge.accounts.sessions"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.Argon2PasswordHasher"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "sign_in"
LOGIN_REDIRECT_URL = "courses"
LOGOUT_REDIRECT_URL = "sign_in"
# School computers are shared.
SESSION_EXPIRE_AT_BROWSER_CLOSE = True

SECURE_CSP = {
    "default-src": [CSP.NONE],
    "script-src": [CSP.SELF],
    "style-src": [CSP.SELF, CSP.NONCE],
    "img-src": [CSP.SELF, "data:"],
    "connect-src": [CSP.SELF],
    "form-action": [CSP.SELF],
    "base-uri": [CSP.NONE],
    "frame-ancestors": [CSP.NONE],
}

LANGUAGE_CODE = "en-gb"
USE_I18N = False
TIME_ZONE = "UTC"

MAILERS = {"default": services.build_mail_settings(os.environ.get("HINTWISE_SMTP_URL", ""), HOME)}
DEFAULT_FROM_EMAIL = os.environ.get("HINTWISE_EMAIL_FROM") or services.get_default_sender(
    _site_url_parts
)

_log_level = (os.environ.get("HINTWISE_LOG_LEVEL") or "warning").upper()
if _log_level not in ("INFO", "WARNING", "ERROR"):
    raise SystemExit("HINTWISE_LOG_LEVEL must be info, warning or error.")
if _log_level == "INFO":
    MIDDLEWARE.insert(1, "challenge.config.logs.log_requests")
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": "challenge.config.logs.JsonLinesFormatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["stderr"], "level": _log_level},
    "loggers": {
        "django": {"handlers": [], "level": _log_level},
        "django.request": {"level": "ERROR"},
        # Beat would otherwise log every periodic task, every few seconds.
        "celery.beat": {"level": "ERROR"},
    },
}

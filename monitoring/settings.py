"""Django's settings, from the environment. docs/operations.md lists the variables."""

from importlib.metadata import version
from ipaddress import ip_network
from pathlib import Path
from urllib.parse import urlsplit

import environ

from monitoring.geo_libraries import gdal_library_path, geos_library_path
from parcelwatch.errors import InputError

env = environ.Env()

SECRET_KEY = env.str("PARCELWATCH_SECRET_KEY", "")
DEBUG = False
ALLOWED_HOSTS = [
    "127.0.0.1",
    "localhost",
    "[::1]",
    *env.list("PARCELWATCH_ALLOWED_HOSTS", default=[]),
]
PUBLIC_URL = env.str("PARCELWATCH_PUBLIC_URL", "http://127.0.0.1:8000").rstrip("/")
METRICS_TOKEN = env.str("PARCELWATCH_METRICS_TOKEN", "")
PUSH_SECRET = env.str("PARCELWATCH_PUSH_SECRET", "")
try:
    ALLOWED_NETWORKS = [
        str(ip_network(each.strip(), strict=False))
        for each in env.list("PARCELWATCH_ALLOWED_NETWORKS", default=[])
    ]
except ValueError as error:
    raise InputError("PARCELWATCH_ALLOWED_NETWORKS", str(error)) from None
OPEN_METEO_URL = env.str("PARCELWATCH_OPEN_METEO_URL", "https://api.open-meteo.com/v1/forecast")
OPEN_METEO_KEY = env.str("PARCELWATCH_OPEN_METEO_KEY", None)
BASEMAP_URL = env.str("PARCELWATCH_BASEMAP_URL", "")
BASEMAP_CREDIT = env.str("PARCELWATCH_BASEMAP_CREDIT", "")

if env.bool("PARCELWATCH_HTTPS", False):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

INSTALLED_APPS = [
    "monitoring",
    "alerts",
    "sensors",
    "parcels",
    "core",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.contrib.gis",
    "django.contrib.postgres",
    "rest_framework",
    "django_filters",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "core.middleware.limit_body_size",
    "monitoring.content_policy.content_policy",
    "core.middleware.QuickGZipMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "core.middleware.FullDiskMiddleware",
    "core.api.idempotency.keep_answers",
]
ROOT_URLCONF = "monitoring.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

DATABASES = {
    "default": {
        **env.db(
            "DATABASE_URL",
            "postgis:///parcelwatch",
            engine="django.contrib.gis.db.backends.postgis",
        ),
        "CONN_MAX_AGE": 600,
        "CONN_HEALTH_CHECKS": True,
    }
}
# Lets `Statement` prepare. Django's own cursors never do.
DATABASES["default"].setdefault("OPTIONS", {}).setdefault("prepare_threshold", 5)
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
GDAL_LIBRARY_PATH = gdal_library_path()
GEOS_LIBRARY_PATH = geos_library_path()

AUTH_USER_MODEL = "core.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
AUTHENTICATION_BACKENDS = ["core.logins.ThrottledBackend"]
FAILED_LOGINS_PER_ACCOUNT = 10
FAILED_LOGINS_PER_ADDRESS = 100
PASSWORD_RESET_TIMEOUT = 3600
LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = "/"

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("es", "Español")]
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600
TIME_ZONE = "UTC"
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
MEDIA_ROOT = Path(env.str("PARCELWATCH_HOME", ".")) / "uploads"
STORAGES = {
    "default": {"BACKEND": "core.storage.DurableStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700
MAX_UPLOAD_BYTES = 4_000_000_000
DATA_UPLOAD_MAX_MEMORY_SIZE = 8_000_000  # a full batch of readings, with every variable
IMPORTERS = {
    "parcels": "parcels.importing.files.import_table",
    "signals": "parcels.importing.files.import_table",
    "readings": "sensors.importing.import_readings",
    "sites": "sensors.rust.importing.import_sites",
    "scouting": "sensors.rust.importing.import_scouting",
}

# With no URL there is no host, so Django cannot fall back on a server at localhost.
_mail = env.email_url_config(env.str("PARCELWATCH_EMAIL_URL", "") or "smtp://")
EMAIL_BACKEND = _mail["EMAIL_BACKEND"]
EMAIL_HOST = _mail["EMAIL_HOST"] or ""
EMAIL_HOST_USER = _mail["EMAIL_HOST_USER"] or ""
EMAIL_HOST_PASSWORD = _mail["EMAIL_HOST_PASSWORD"] or ""
EMAIL_USE_SSL = bool(_mail.get("EMAIL_USE_SSL"))
# A password never travels unencrypted.
EMAIL_USE_TLS = bool(_mail.get("EMAIL_USE_TLS") or EMAIL_HOST_USER) and not EMAIL_USE_SSL
EMAIL_PORT = _mail["EMAIL_PORT"] or (465 if EMAIL_USE_SSL else 587 if EMAIL_USE_TLS else 25)
EMAIL_TIMEOUT = 15
DEFAULT_FROM_EMAIL = (
    env.str("PARCELWATCH_EMAIL_FROM", "") or f"parcelwatch@{urlsplit(PUBLIC_URL).hostname}"
)
TWILIO_ACCOUNT_SID = env.str("PARCELWATCH_TWILIO_ACCOUNT_SID", "")
TWILIO_AUTH_TOKEN = env.str("PARCELWATCH_TWILIO_AUTH_TOKEN", "")
TWILIO_FROM = env.str("PARCELWATCH_TWILIO_FROM", "")
TWILIO_URL = env.str("PARCELWATCH_TWILIO_URL", "https://api.twilio.com").rstrip("/")

CELERY_BROKER_URL = env.str("REDIS_URL", "")

REQUESTS_PER_MINUTE = env.int("PARCELWATCH_RATE_LIMIT", 120_000)
FAILED_AUTHENTICATIONS_PER_MINUTE = 300
REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "core.api.access.KeyAuthentication",
        "core.api.access.LoginAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["core.api.access.RolePermission"],
    "DEFAULT_THROTTLE_CLASSES": [
        "core.api.throttles.CallerThrottle",
        "core.api.idempotency.ReplayCheck",
    ],
    "NUM_PROXIES": int(env.bool("PARCELWATCH_HTTPS", False)),
    "DEFAULT_RENDERER_CLASSES": ["core.api.rendering.JSONRenderer"],
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_PAGINATION_CLASS": "core.api.paging.KeysetPagination",
    "DEFAULT_SCHEMA_CLASS": "core.api.schema.ProblemSchema",
    "EXCEPTION_HANDLER": "core.api.problems.problem_response",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Parcelwatch",
    "DESCRIPTION": "Crop claims, sensors, risks for each parcel, and alerts.",
    "VERSION": version("parcelwatch"),
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_NAME_OVERRIDES": {
        "AlertKindEnum": "alerts.kinds.Kind",
        "AlertStateEnum": "alerts.models.episodes.State",
        "DeliveryStateEnum": "alerts.models.deliveries.Delivery.State",
        "JobStateEnum": "core.models.Job.State",
        "MarkerEnum": "parcels.models.runs.MARKERS",
        "VerdictEnum": "parcels.models.runs.VERDICTS",
        "ImportKindEnum": "parcels.models.imports.Import.Kind",
    },
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_AUTHENTICATION": [],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None},
}

_log_format = env.str("PARCELWATCH_LOG_FORMAT", "") or "plain"
if _log_format not in ("plain", "json"):
    raise InputError("PARCELWATCH_LOG_FORMAT", f"use plain or json, not {_log_format!r}")
LOGGING_CONFIG = "monitoring.logs.configure"
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "safe": {
            "()": "monitoring.logs.Formatter",
            "as_json": _log_format == "json",
            "secrets": [
                SECRET_KEY,
                METRICS_TOKEN,
                PUSH_SECRET,
                OPEN_METEO_KEY,
                EMAIL_HOST_PASSWORD,
                TWILIO_AUTH_TOKEN,
            ],
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "safe"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django.request": {"level": "ERROR"},  # a client's mistake is no fault of ours
        "gunicorn.error": {"handlers": [], "propagate": True},
    },
}

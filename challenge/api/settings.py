"""Plain data, so that reading the site's settings imports no part of the API."""

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["challenge.api.authentication.TokenAuthentication"],
    # Authentication rejects every request without a valid token.
    "DEFAULT_PERMISSION_CLASSES": [],
    "DEFAULT_THROTTLE_CLASSES": ["challenge.api.throttling.TokenThrottle"],
    "DEFAULT_PARSER_CLASSES": ["challenge.api.parsers.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["challenge.api.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "challenge.api.negotiation.JSONOnlyNegotiation",
    "DEFAULT_PAGINATION_CLASS": "challenge.api.pagination.CursorPagination",
    "DEFAULT_SCHEMA_CLASS": "challenge.api.schema.AutoSchema",
    "EXCEPTION_HANDLER": "challenge.api.exceptions.handle_exception",
    "UNAUTHENTICATED_USER": None,
}

SPECTACULAR_SETTINGS = {
    "TITLE": "Hintwise API",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "DESCRIPTION": (
        "Adaptive hints for any programming challenge site. Send your **topics** and "
        "**questions** once, then each **submission** as it is marked, and ask for a **hint** "
        "whenever a student opens or fails a question.\n\n"
        "Send `Authorization: Bearer TOKEN` with every request. A token belongs to one course and "
        "can do what that course's teachers can, so keep it on your server. Teachers make tokens "
        "in the course's settings.\n\n"
        "Ids are your own; percent-encode them in a path. `PUT` creates or updates, and a field "
        "that you leave out keeps its value. A request that is refused changes nothing."
    ),
    "SORT_OPERATIONS": False,
    "POSTPROCESSING_HOOKS": ["challenge.api.schema.add_dataclass_components"],
}

API_REQUESTS_A_MINUTE = {"hints": 60_000, "general": 12_000, "bulk": 600}
"""For each token. The three are counted apart, so that a backfill cannot use up the hints."""

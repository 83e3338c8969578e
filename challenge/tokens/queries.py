from django.db.models import F, QuerySet

from challenge.courses.models import Course
from challenge.tokens.models import Token


def get_tokens(course: Course) -> QuerySet[Token]:
    """Return the tokens of `course`: active first, then by descending revocation time and id."""
    revocation_order = F("revoked_at").desc(nulls_first=True)
    return course.tokens.select_related("created_by").order_by(revocation_order, "-id")

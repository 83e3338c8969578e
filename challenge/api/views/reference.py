from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe

from challenge.api.schema import build_openapi_document


@require_safe
def get_schema(request: HttpRequest) -> JsonResponse:
    return JsonResponse(build_openapi_document())

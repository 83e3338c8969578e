from django.urls import include, path

urlpatterns = [
    path("", include("challenge.web.urls")),
    path("api/", include("challenge.api.urls")),
]

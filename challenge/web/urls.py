from django.urls import include, path

urlpatterns = [
    path("", include("challenge.web.front.urls")),
    path("c/<slug:course>/", include("challenge.web.student.urls")),
    path("", include("challenge.web.staff.urls")),
]

from django.urls import include, path

app_name = "staff"
COURSE_PREFIX = "c/<slug:course>/staff/"

urlpatterns = [
    path("", include("challenge.web.staff.authoring.urls")),
    path(COURSE_PREFIX, include("challenge.web.staff.classroom.urls")),
    path(COURSE_PREFIX, include("challenge.web.staff.setup.urls")),
    path(COURSE_PREFIX, include("challenge.web.staff.tokens.urls")),
    path(COURSE_PREFIX, include("challenge.web.staff.hints.urls")),
    path(COURSE_PREFIX, include("challenge.web.staff.mining.urls")),
    path(COURSE_PREFIX, include("challenge.web.staff.gradebook.urls")),
    path(COURSE_PREFIX, include("challenge.web.staff.experiments.urls")),
]

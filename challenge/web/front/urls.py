from django.contrib.auth.views import LogoutView
from django.urls import path

from challenge.web.front import accounts, courses
from challenge.web.student import notes

urlpatterns = [
    path("", courses.list_courses, name="courses"),
    path("teach/<slug:course>/", courses.enrol_admin_as_teacher, name="teach"),
    path("sign-in/", accounts.SignInView.as_view(), name="sign_in"),
    path("sign-out/", LogoutView.as_view(), name="sign_out"),
    path("join/", accounts.join_class, name="join"),
    path("account/", accounts.edit_account, name="account"),
    path("first-account/<str:token>/", accounts.set_up_first_account, name="first_account"),
    path("notes/", notes.show_python_notes, name="python_notes"),
    path("notes/<slug:page>/", notes.show_python_notes, name="python_notes_page"),
]

from django.urls import path

from challenge.web.staff.setup import classrooms, course_settings, roster, students, teachers

urlpatterns = [
    path("people/", classrooms.manage_classrooms, name="people"),
    path("people/classes/<int:pk>/", classrooms.edit_classroom, name="classroom"),
    path("people/classes/<int:pk>/joining/", classrooms.update_join_code, name="joining"),
    path("people/classes/<int:pk>/delete/", classrooms.delete_classroom, name="delete_classroom"),
    path("people/schools/", classrooms.list_schools, name="schools"),
    path("people/schools/<int:pk>/", classrooms.edit_school, name="school"),
    path("people/students/", students.list_students, name="students"),
    path("people/students/new/", students.create_student, name="new_student"),
    path("people/students/import/", roster.upload_roster, name="roster"),
    path("people/slips/", students.print_credentials, name="slips"),
    path("people/teachers/", teachers.manage_teachers, name="teachers"),
    path("people/teachers/<int:pk>/remove/", teachers.remove_teacher, name="remove_teacher"),
    path(
        "people/invitations/<int:pk>/revoke/", teachers.revoke_invitation, name="revoke_invitation"
    ),
    path("invitation/<slug:token>/", teachers.accept_invitation, name="accept_invitation"),
    path("settings/", course_settings.edit_settings, name="settings"),
    path("settings/weeks/", course_settings.edit_week_dates, name="weeks"),
]

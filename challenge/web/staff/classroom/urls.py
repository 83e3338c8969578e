from django.urls import include, path

from challenge.web.staff.classroom import merging, overview, question, student, student_changes

student_patterns = [
    path("", student.show_student, name="student"),
    path("details/", student_changes.edit_details, name="student_details"),
    path("password/", student_changes.reset_student_password, name="reset_password"),
    path("extension/", student_changes.edit_extension, name="extension"),
    path("marks/<int:question_id>/", student_changes.edit_mark, name="override_mark"),
    path("merge/", merging.find_duplicate, name="find_duplicate"),
    path("merge/<int:duplicate_pk>/", merging.confirm_merge, name="merge_students"),
    path("data.json", student.export_student, name="export_student"),
    path("erase/", student_changes.confirm_erasure, name="erase_student"),
]

urlpatterns = [
    path("class/", overview.show_class, name="class"),
    path("class/stuck/", overview.list_struggling_students, name="stuck"),
    path("class/marks.csv", overview.download_marks, name="marks"),
    path("class/students/<int:pk>/", include(student_patterns)),
    path("class/questions/<int:pk>/", question.show_question_results, name="question_results"),
]

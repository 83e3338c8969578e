from django.urls import path

from challenge.web.staff.authoring import courses, notes, questions, topics

QUESTIONS_PREFIX = "c/<slug:course>/staff/questions/"
QUESTION_PREFIX = f"{QUESTIONS_PREFIX}<path:slug>/-/"
# "-" is not a question slug, so these routes cannot collide with a question's.
COURSE_PREFIX = f"{QUESTIONS_PREFIX}-/"

urlpatterns = [
    path("new-course/", courses.create_course, name="new_course"),
    path(f"{COURSE_PREFIX}folder/", courses.upload_course, name="course_folder"),
    path(f"{COURSE_PREFIX}download/", courses.download_course, name="download_course"),
    path(f"{COURSE_PREFIX}preview/", notes.preview_markdown, name="preview_markdown"),
    path(f"{COURSE_PREFIX}notes/", notes.list_pages, name="notes"),
    path(f"{COURSE_PREFIX}notes/new/", notes.edit_page, name="new_page"),
    path(f"{COURSE_PREFIX}notes/<slug:slug>/edit/", notes.edit_page, name="edit_page"),
    path(f"{COURSE_PREFIX}notes/<slug:slug>/move/", notes.move_page, name="move_page"),
    path(f"{COURSE_PREFIX}notes/<slug:slug>/delete/", notes.delete_page, name="delete_page"),
    path(f"{COURSE_PREFIX}topics/", topics.manage_topics, name="topics"),
    path(f"{COURSE_PREFIX}topics/<path:slug>/edit/", topics.manage_topics, name="edit_topic"),
    path(f"{COURSE_PREFIX}topics/<path:slug>/delete/", topics.delete_topic, name="delete_topic"),
    path(f"{COURSE_PREFIX}suggest/", topics.show_topic_suggestions, name="suggest_topics"),
    path(f"{COURSE_PREFIX}new/", questions.edit_question, name="new_question"),
    path(QUESTIONS_PREFIX, questions.list_questions, name="questions"),
    path(f"{QUESTION_PREFIX}edit/", questions.edit_question, name="edit_question"),
    path(f"{QUESTION_PREFIX}retire/", questions.retire_question, name="retire_question"),
    path(f"{QUESTION_PREFIX}open/", questions.open_exam, name="open_exam"),
    path(f"{QUESTION_PREFIX}rejudge/", questions.rejudge_question, name="rejudge"),
]

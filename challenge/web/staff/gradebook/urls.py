from django.urls import path

from challenge.web.staff.gradebook import reports, uploads

urlpatterns = [
    path("reports/", reports.show_latest_report, name="reports"),
    path("reports/make/", reports.request_report, name="make_report"),
    path("reports/past/", reports.list_reports, name="past_reports"),
    path("reports/<int:pk>/", reports.show_report, name="report"),
    path("reports/<int:pk>/topics/<int:index>/", reports.show_topic, name="report_topic"),
    path(
        "reports/<int:pk>/students/<slug:category>/", reports.list_students, name="report_students"
    ),
    path("reports/<int:pk>/<slug:table>.csv", reports.download_csv, name="report_csv"),
    path("reports/gradebooks/", uploads.manage_uploads, name="gradebooks"),
    path("reports/gradebooks/<int:pk>/", uploads.preview_upload, name="upload"),
    path("reports/gradebooks/<int:pk>/discard/", uploads.discard_upload, name="discard_upload"),
    path("reports/gradebooks/<int:pk>/undo/", uploads.undo_upload, name="undo_upload"),
]

from django.urls import path

from challenge.web.staff.experiments import lifecycle, reporting

DETAIL_ROUTE = "experiments/<int:experiment_id>/"

urlpatterns = [
    path("experiments/", reporting.list_experiments, name="experiments"),
    path("experiments/new/", lifecycle.edit_plan, name="new_experiment"),
    path("experiments/paper/", lifecycle.create_published_plan, name="paper_experiment"),
    path(DETAIL_ROUTE, reporting.show_experiment, name="experiment"),
    path(f"{DETAIL_ROUTE}edit/", lifecycle.edit_plan, name="edit_experiment"),
    path(f"{DETAIL_ROUTE}discard/", lifecycle.discard_draft, name="discard_experiment"),
    path(f"{DETAIL_ROUTE}start/", lifecycle.start_experiment, name="start_experiment"),
    path(f"{DETAIL_ROUTE}end/", lifecycle.change_end, name="end_experiment"),
    path(f"{DETAIL_ROUTE}stop/", lifecycle.stop_experiment, name="stop_experiment"),
    path(f"{DETAIL_ROUTE}refresh/", reporting.refresh_results, name="refresh_experiment"),
    path(f"{DETAIL_ROUTE}students.csv", reporting.export_students, name="export_experiment"),
]

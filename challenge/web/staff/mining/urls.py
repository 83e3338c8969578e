from django.urls import path

from challenge.web.staff.mining import overview, rules

urlpatterns = [
    path("mining/", overview.show_overview, name="mining"),
    path("mining/runs/", overview.list_runs, name="mining_runs"),
    path("mining/progress/", overview.show_progress, name="mining_progress"),
    path("mining/run/", overview.request_run, name="mine_now"),
    path("mining/start-from/", overview.inherit_findings, name="mining_start_from"),
    path("mining/rules/", rules.list_rules, name="mining_rules"),
    path("mining/rules/reject/", rules.reject_rule, name="reject_rule"),
    path("mining/rules/restore/", rules.restore_rule, name="restore_rule"),
]

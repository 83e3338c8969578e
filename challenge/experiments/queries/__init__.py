from challenge.experiments.queries.participation import (
    get_blinding_start,
    get_participation,
    get_participation_records,
    get_study_notices,
)
from challenge.experiments.queries.reporting import (
    EXPORT_HEADER,
    SurveyResult,
    find_experiment_in_progress,
    get_events,
    get_export_rows,
    get_survey_results,
    list_experiments,
    list_started_experiments,
    serialize_experiment,
)

__all__ = [
    "EXPORT_HEADER",
    "SurveyResult",
    "find_experiment_in_progress",
    "get_blinding_start",
    "get_events",
    "get_export_rows",
    "get_participation",
    "get_participation_records",
    "get_study_notices",
    "get_survey_results",
    "list_experiments",
    "list_started_experiments",
    "serialize_experiment",
]

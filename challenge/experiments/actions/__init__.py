from challenge.experiments.actions.lifecycle import (
    PLAN_FROZEN_MESSAGE,
    advance_experiment,
    advance_experiments,
    change_end,
    discard_draft,
    request_interim_results,
    save_plan,
    start_experiment,
    stop_experiment,
)
from challenge.experiments.actions.participation import (
    erase_student,
    record_consent,
    record_survey_answers,
)

__all__ = [
    "PLAN_FROZEN_MESSAGE",
    "advance_experiment",
    "advance_experiments",
    "change_end",
    "discard_draft",
    "erase_student",
    "record_consent",
    "record_survey_answers",
    "request_interim_results",
    "save_plan",
    "start_experiment",
    "stop_experiment",
]

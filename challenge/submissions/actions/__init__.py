from challenge.submissions.actions.submitting import (
    save_draft,
    start_run,
    submit_from_editor,
    submit_program,
)

__all__ = ["save_draft", "start_run", "submit_from_editor", "submit_program"]

from challenge.jobs.app import app
from challenge.logs.actions import rollback


@app.task(name="logs.roll_back_import")
def roll_back_import(import_id: int) -> None:
    rollback.roll_back_import(import_id)

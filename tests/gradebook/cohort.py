import numpy as np

from mining.discrepancy.simulation import simulate_records

COLUMNS = ("student", "assessment", "kind", "topics", "item", "score", "max")


def generate_score_rows(student_count=40, **simulation_options):
    """Return scores-file rows for `student_count` simulated students."""
    return [
        {
            "student": f"pupil-{student}",
            "assessment": item.assessment,
            "kind": "summative" if item.summative else "formative",
            "topics": "|".join(item.topics),
            "item": item.name,
            "score": round(float(fraction) * 20),
            "max": 20,
        }
        for student, item, fraction, *_ in simulate_records(
            np.random.default_rng(1), student_count, **simulation_options
        )
    ]

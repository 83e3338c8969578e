from challenge.submissions.tasks import diagnosing, judging

__all__ = ["diagnosing", "judging"]

from challenge.merging.actions.students import merge_students

__all__ = ["merge_students"]

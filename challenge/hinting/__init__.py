"""Select a student's hint policy, apply it and record the decision."""

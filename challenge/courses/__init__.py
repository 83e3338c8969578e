"""Topics, notes, questions, enrolments and roles."""

"""Export and erasure of one student's data, across the apps."""

"""Parses gradebooks with a row per student and a column per item. Independent of Django."""

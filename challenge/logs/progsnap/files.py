"""The names of a data set's files."""

from pathlib import Path

MAIN_TABLE = "MainTable.csv"
METADATA_TABLE = "DatasetMetadata.csv"
CODE_STATES_DIRECTORY = "CodeStates"
CODE_STATES_TABLE = "CodeStates.csv"
README = "README.md"


def find_child(directory: Path, *names: str) -> Path | None:
    """Return the child with the first of `names` that exists, ignoring letter case."""
    children = {child.name.casefold(): child for child in sorted(directory.iterdir())}
    return next((children[name.casefold()] for name in names if name.casefold() in children), None)

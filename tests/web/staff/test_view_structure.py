import ast
from pathlib import Path

import pytest

import challenge.web.staff

STAFF_DIRECTORY = Path(challenge.web.staff.__file__).parent
ORM_NAMES = {
    *("objects", "filter", "exclude", "order_by", "annotate", "values_list", "select_related"),
    *("prefetch_related", "create", "save", "delete", "atomic"),
}


@pytest.mark.parametrize("package", ["authoring", "classroom", "setup"])
def test_views_neither_write_nor_build_queries(package):
    paths = list((STAFF_DIRECTORY / package).glob("*.py"))
    assert paths
    assert not [
        f"{path.name}:{node.lineno} .{node.attr}"
        for path in paths
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Attribute) and node.attr in ORM_NAMES and path.name != "urls.py"
    ]

"""Loads `rule_examples/*.txt`, which hold at least one example for each catalogue rule.

An example starts with `=== RULE_ID`, optionally followed by an edit kind. `>>> CALL` and
`<<< STDIN` lines give its cases. In the program, `«faulty¦fixed»` gives both versions of a span.
The finding is expected on the line marked `# <-`, or else on the line of the first span.
"""

import ast
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

DIRECTORY = Path(__file__).parent / "rule_examples"
SPAN = re.compile("«(.*?)¦(.*?)»", re.DOTALL)


@dataclass(frozen=True)
class RuleExample:
    group: str
    rule_id: str
    edit_kind: str
    inputs: tuple[str, ...]
    is_call: bool
    marked_source: str

    @property
    def faulty_source(self):
        return SPAN.sub(r"\1", self.marked_source)

    @property
    def fixed_source(self):
        return SPAN.sub(r"\2", self.marked_source)

    @property
    def line(self):
        if "# <- no line" in self.marked_source:
            return None
        source, marker = (
            (self.faulty_source, "# <-")
            if "# <-" in self.marked_source
            else (self.marked_source, "«")
        )
        return source[: source.index(marker)].count("\n") + 1


def _parse_example(group, text):
    header, *lines = text.splitlines()
    rule_id, _, edit_kind = header.partition(" ")
    case_lines = [line for line in lines if line.startswith((">>> ", "<<< "))]
    is_call = any(line.startswith(">>>") for line in case_lines)
    inputs = [line[4:] if is_call else line[4:].replace("\\n", "\n") + "\n" for line in case_lines]
    source = "\n".join(lines[len(case_lines) :]) + "\n"
    return RuleExample(
        group, rule_id, edit_kind or "replace", tuple(inputs or [""]), is_call, source
    )


@cache
def load_rule_examples():
    return [
        _parse_example(path.stem, text)
        for path in sorted(DIRECTORY.glob("*.txt"))
        for text in re.split(r"^=== ", path.read_text("utf-8"), flags=re.MULTILINE)[1:]
    ]


def apply_repair(tree, repair):
    """Return the source of `tree` with the edits of `repair` applied. `tree` is not modified."""

    def rebuild_node(node, pending_edits):
        node_edits = [edit for edit in pending_edits if edit.node is node]
        remaining_edits = [edit for edit in pending_edits if edit.node is not node]
        nodes = [rebuild_children(node, remaining_edits)]
        for edit in node_edits:
            match edit.operation:
                case "replace":
                    nodes = [edit.replacement]
                case "delete":
                    nodes = [ast.Pass()]
                case "insert_before":
                    nodes = [edit.replacement, *nodes]
                case "insert_after":
                    nodes = [*nodes, edit.replacement]
        return nodes

    def rebuild_children(node, pending_edits):
        fields = {}
        for name, value in ast.iter_fields(node):
            if isinstance(value, list):
                fields[name] = [
                    new_node
                    for item in value
                    for new_node in (
                        rebuild_node(item, pending_edits) if isinstance(item, ast.AST) else [item]
                    )
                ]
            else:
                fields[name] = (
                    rebuild_node(value, pending_edits)[0] if isinstance(value, ast.AST) else value
                )
        return type(node)(**fields)

    return ast.unparse(ast.fix_missing_locations(rebuild_children(tree, repair)))

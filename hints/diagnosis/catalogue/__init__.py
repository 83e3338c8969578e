"""The rule catalogue: every rule's id, title, topics and message templates.

Each TOML file in this directory has one table per mistake id. A key `CLAIM.NAME` in that table is
a `str.format` template, whose rule id is `MISTAKE.NAME`. `phrases.toml` holds the shared sentences
that are added around a template.
"""

import ast
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from hints.diagnosis.findings import Claim, Finding, Repair

MAX_CODE_LENGTH = 60
_DIRECTORY = Path(__file__).parent
_PHRASES_PATH = _DIRECTORY / "phrases.toml"


@dataclass(frozen=True)
class Rule:
    id: str
    mistake: str
    title: str
    topics: tuple[str, ...]
    claim: Claim
    template: str


@cache
def load_rules() -> dict[str, Rule]:
    """Return every rule by id."""
    rules = [
        Rule(f"{mistake}.{name}", mistake, table["title"], tuple(table["topics"]), claim, template)
        for path in sorted(_DIRECTORY.glob("*.toml"))
        if path != _PHRASES_PATH
        for mistake, table in tomllib.loads(path.read_text("utf-8")).items()
        for claim in Claim
        for name, template in table.get(claim, {}).items()
    ]
    return {rule.id: rule for rule in rules}


@cache
def load_phrases() -> dict[str, str]:
    return tomllib.loads(_PHRASES_PATH.read_text("utf-8"))


def render_phrase(phrase_id: str, /, **fields: object) -> str:
    return load_phrases()[phrase_id].format_map(_format_fields(fields))


def render_message(rule_id: str, fields: Mapping[str, str]) -> str:
    """Render the template `rule_id` between the optional `prefix` and `suffix` in `fields`."""
    body = load_rules()[rule_id].template.format_map(fields)
    return " ".join(filter(None, (fields.get("prefix"), body, fields.get("suffix"))))


def create_finding(
    rule_id: str,
    location: ast.AST | int | None,
    /,
    *repairs: Repair,
    topics: Sequence[str] = (),
    **fields: object,
) -> Finding:
    """Build a finding at `location`, a node or a line. `topics` precede the rule's own.

    `fields` may hold the student's code and values from displayable inputs, never a value from a
    hidden case or text from another program.
    """
    rule = load_rules()[rule_id]
    formatted_fields = _format_fields(fields)
    return Finding(
        rule_id=rule.id,
        mistake=rule.mistake,
        title=rule.title,
        claim=rule.claim,
        topics=tuple(dict.fromkeys([*topics, *rule.topics])),
        message=render_message(rule_id, formatted_fields),
        fields=formatted_fields,
        line=location if isinstance(location, int) else getattr(location, "lineno", None),
        node=location if isinstance(location, ast.AST) else None,
        repairs=tuple(filter(None, repairs)),
    )


def update_fields(finding: Finding, **fields: str) -> Finding:
    """Return `finding` with `fields` merged in and its message rendered again."""
    merged_fields = {**finding.fields, **{name: text for name, text in fields.items() if text}}
    message = render_message(finding.rule_id, merged_fields)
    return replace(finding, fields=merged_fields, message=message)


def format_code(node: ast.AST) -> str:
    """Return the first source line of `node`, truncated and safe to enclose in backticks."""
    code = ast.unparse(node).partition("\n")[0].replace("`", "'")
    return code if len(code) <= MAX_CODE_LENGTH else f"{code[: MAX_CODE_LENGTH - 4]} ..."


def _format_fields(fields: Mapping[str, object]) -> dict[str, str]:
    return {
        name: format_code(value) if isinstance(value, ast.AST) else str(value)
        for name, value in fields.items()
    }

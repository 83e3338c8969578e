"""Syntax errors, explained from the parser's message and the text of the line."""

import keyword
import re

from hints.diagnosis.catalogue import create_finding
from hints.diagnosis.findings import Finding

MAX_LINE_LENGTH = 300
# A replacement field in an f-string may contain the string's own quote character.
_STRINGS_AND_COMMENTS = re.compile(
    r"""(?P<formatted>(?<=\b[fFtT])(?P<quote>["'])(?:\{[^{}]*\}|(?!(?P=quote)).)*+(?P=quote))"""
    r"""|"[^"]*"|'[^']*'|(?P<comment>#.*)"""
)
_KEYWORDS = "|".join(keyword.kwlist)

# A rule id, a pattern for the parser's message, and a pattern for the line without its
# indentation, comment and string contents. The first entry that matches is used.
PATTERNS = (
    ("syntax-error.interpreter-prompt", "", r"^>>>"),
    ("empty-block.missing", r"expected an indented block", ""),
    ("indentation.unexpected", r"unexpected indent", ""),
    ("indentation.unaligned", r"unindent", ""),
    ("outside-its-block.return", r"'return' outside", ""),
    ("outside-its-block.loop-statement", r"outside loop|not properly in loop", ""),
    ("unmatched-quote.curly", "invalid character '[\u2018\u2019\u201c\u201d]", ""),
    ("syntax-error.character", r"invalid (non-printable )?character", ""),
    ("unmatched-quote.unterminated", r"unterminated .*string", ""),
    ("syntax-error.backslash", r"line continuation", ""),
    ("syntax-error.continuation", "", r"\\$"),
    ("malformed-return.print-options", "", r"^return\b(?!.*print).*,\s*(end|sep)\s*="),
    ("unmatched-bracket.unclosed", r"never closed", ""),
    ("unmatched-bracket.unopened", r"unmatched|does not match opening", ""),
    ("malformed-f-string.braces", r"^[ft]-string: ", ""),
    ("print-without-brackets.statement", "", r"^print\s+[\w\"]"),
    (
        "malformed-def.missing-def",
        "",
        rf"^((?!({_KEYWORDS})\b)\w+\s+)?(?!(?i:{_KEYWORDS}|print)\b)\w+\s*\([\w\s,]*\)\s*:$",
    ),
    (
        "syntax-error.capitals",
        "",
        r"^(?=[A-Z])(?i:if|elif|else|for|while|def|return|import|class)\b",
    ),
    ("malformed-branch.else-condition", "", r"^(else\s*[^:\s]|elseif\b|elsif\b)"),
    ("malformed-branch.elif-without-condition", "", r"^elif\s*:"),
    ("malformed-branch.elif-after-else", r"follows an 'else'", ""),
    ("malformed-comparison.reversed", "", r"=[<>!]|[<>=!] +="),
    ("unmatched-quote.punctuation", "", r"(==|\bin)\s*[!?$]\W*$"),
    ("foreign-logic.symbols", "", r"&&|\|\||(^|[\s(])!\s*[\w(]"),
    ("malformed-comparison.no-left-operand", "", r"\b(and|or)\s*([<>]|[=!]=)"),
    ("malformed-comparison.assignment", "", r"^(if|elif|while|assert)\b[^:]*[^=!<>:]=[^=]"),
    (
        "missing-colon.header",
        r"expected ':'",
        r"^(if|elif|else|while|for\b.*\bin|def\b.*\(|class|try)[^:]*$",
    ),
    ("missing-colon.header", "", r"^except\b[^:]*$"),
    ("malformed-branch.orphan", r"^invalid syntax$", r"^(else\s*:|elif\b.*\w[])\"]*\s*:$)"),
    ("maths-notation.juxtaposition", r"invalid (decimal|imaginary) literal", ""),
    ("malformed-assignment.increment", "", r"\w(\+\+|--)$"),
    ("malformed-def.header", "", r"^def\b"),
    ("syntax-error.print-options", "", r"= *\([^()]*,\s*(end|sep)\s*="),
    ("empty-brackets.subscript", "", rf"\b(?!({_KEYWORDS})\b)\w+\[\]"),
    ("syntax-error.missing-operand", "", r"[-+*/%]\s*[])]"),
    ("malformed-for.condition", "", r"^for\b[^[(]*([<>]|[=!]=)"),
    ("malformed-for.header", "", r"^for\b"),
    ("malformed-for.missing-in", r"'in' expected", ""),
    ("malformed-import.statement", "", r"^(lazy\s+)?(import|from)\b"),
    ("malformed-global.declaration", r"global|nonlocal", ""),
    ("malformed-comparison.return-assignment", "", r"^return\b[^(]*[\w\s]=[^=]"),
    ("malformed-assignment.target", r"cannot assign|illegal expression for augmented", ""),
    ("malformed-assignment.keyword", "", rf"^({_KEYWORDS})\s*=[^=]"),
    ("unmatched-quote.words", "", r"^(return |print\()\s*[A-Z][a-z]+,? [A-Za-z ]+[!?.]?\)?$"),
    (
        "syntax-error.stray-colon",
        "",
        r"^(?!(if|elif|else|while|class|try|except|finally|with|match|case)\b).*:$",
    ),
    ("syntax-error.incomplete", "", r"([-+*/%=<>,.]|\b(and|or|not|in))\s*:?$"),
    ("syntax-error.missing-comma", r"forgot a comma", ""),
    ("syntax-error.between-strings", r"part of the string", ""),
    ("syntax-error.expected-colon", r"expected ':'", ""),
)


def explain_syntax_error(source: str, error_message: str, line: int | None) -> Finding:
    lines = re.split(r"\r\n?|\n", source.rstrip())
    if not line:
        return create_finding("syntax-error.program", None)
    line = min(line, len(lines))
    is_indentation_error = re.search("un(expected )?indent", error_message)
    if "tabs" in error_message or (is_indentation_error and _has_mixed_indentation(lines)):
        return create_finding("tabs-and-spaces.mixed", line)
    if error_message.startswith("invalid syntax") and _follows_unclosed_bracket(lines[:line]):
        line, error_message = line - 1, "never closed"
    if (
        "forgot a comma" in error_message
        and min(map(_count_open_brackets, (lines[line - 1 : line], lines))) > 0
    ):
        error_message = "never closed"
    if "indent" not in error_message and _has_unclosed_replacement_field(lines[line - 1]):
        error_message = "f-string: expecting '}'"
    code = _strip_literals(lines[line - 1])
    for rule_id, message_pattern, line_pattern in PATTERNS:
        if re.search(message_pattern, error_message) and re.search(line_pattern, code):
            is_misaligned = rule_id.startswith("malformed-branch") and _is_misaligned_branch(
                lines[:line]
            )
            fields = (
                {"keyword": re.split(r"\W", code)[0]} if rule_id.startswith("missing-colon") else {}
            )
            return create_finding(rule_id, line, topics=["indentation"] * is_misaligned, **fields)
    return create_finding("syntax-error.line", line)


def _has_mixed_indentation(lines: list[str]) -> bool:
    return {" ", "\t"} <= {line[0] for line in lines if line.strip()}


def _strip_literals(line: str) -> str:
    return _STRINGS_AND_COMMENTS.sub(
        lambda match: "" if match["comment"] else '""', line[:MAX_LINE_LENGTH]
    ).strip()


def _has_unclosed_replacement_field(line: str) -> bool:
    """Return whether `line` has an unclosed `{` in an f-string, which the parser misreports."""
    matches = _STRINGS_AND_COMMENTS.finditer(line[:MAX_LINE_LENGTH])
    texts = (match["formatted"] or "" for match in matches)
    return any(text.replace("{{", "").count("{") > text.count("}") for text in texts)


def _follows_unclosed_bracket(lines: list[str]) -> bool:
    """Return whether the last of `lines` starts a statement after a line with an open bracket."""
    if len(lines) < 2 or not re.match(
        r"(return|if|elif|else|for|while|def)\b", _strip_literals(lines[-1])
    ):
        return False
    return _count_open_brackets(lines[-2:-1]) > 0 and len(lines[-2]) < MAX_LINE_LENGTH


def _count_open_brackets(lines: list[str]) -> int:
    code = "".join(map(_strip_literals, lines))
    return sum(map(code.count, "([")) - sum(map(code.count, ")]"))


def _is_misaligned_branch(lines: list[str]) -> bool:
    """Return whether the last of `lines` is a valid `else` or `elif` with no aligned `if`."""
    if not re.match(r"else\s*:|elif\b.*\S\s*:$", _strip_literals(lines[-1])):
        return False
    indents = {len(line) - len(line.lstrip()) for line in lines if line.lstrip().startswith("if")}
    return bool(indents) and len(lines[-1]) - len(lines[-1].lstrip()) not in indents

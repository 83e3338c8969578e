"""Parse Markdown into tokens, and render it as sanitized HTML."""

import re
from collections import Counter
from functools import cache, lru_cache
from html import escape
from itertools import pairwise

from django.utils.safestring import SafeString
from django.utils.text import slugify
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

# Lazy, because hints and commands only parse headings and do not need Pygments.
lazy from pygments import highlight
lazy from pygments.formatters.html import HtmlFormatter
lazy from pygments.lexers.python import PythonLexer

TOPICS_COMMENT_PATTERN = re.compile(r"<!--\s*topics?\s*:(.*)-->", re.IGNORECASE)
BLOCK_LABELS = {"input": "Input", "output": "Output", "mistake": "Wrong"}
PYTHON_LANGUAGE_NAMES = {"python", "python3", "py"}
MAX_ANCHOR_LENGTH = 80


@lru_cache(maxsize=256)
def render_markdown(text: str, *, embedded: bool = False) -> SafeString:
    """Render `text` as HTML. With `embedded`, omit heading ids and demote `h1` to `h2`."""
    tokens = parse_markdown(text)
    for token in tokens:
        if embedded and token.tag == "h1":
            token.tag = "h2"
        if token.type == "heading_open" and not embedded:
            token.attrSet("id", token.meta["anchor"])
        elif token.type == "fence":
            token.type, token.content = "html_block", _render_code_block(token)
        elif token.type == "code_block":
            token.type, token.content = "html_block", _render_pre_element(escape(token.content))
        elif style := token.attrs.pop("style", None):
            # The content security policy ignores a table cell's inline style.
            token.attrSet("class", str(style).replace("text-align:", "align-"))
    parser = _get_parser()
    return SafeString(parser.renderer.render(tokens, parser.options, {}))


def highlight_python(code: str) -> SafeString:
    lexer = PythonLexer(stripnl=False)
    return SafeString(_render_pre_element(highlight(code, lexer, HtmlFormatter(nowrap=True))))


def parse_markdown(text: str) -> list[Token]:
    tokens = _get_parser().parse(text)
    stem_counts: Counter[str] = Counter()
    for token, inline_token in pairwise(tokens):
        if token.type == "heading_open":
            stem = (
                slugify(extract_plain_text(inline_token), allow_unicode=True)[:MAX_ANCHOR_LENGTH]
                or "section"
            )
            stem_counts[stem] += 1
            # `slugify` never produces two consecutive hyphens, so numbered anchors cannot collide.
            token.meta["anchor"] = (
                stem if stem_counts[stem] == 1 else f"{stem}--{stem_counts[stem]}"
            )
    return tokens


def extract_plain_text(inline_token: Token) -> str:
    return "".join(child.content for child in inline_token.children or ())


@cache
def _get_parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    parser.block.ruler.before(
        "table", "topics", _parse_topics_comment, {"alt": ["paragraph", "list"]}
    )
    parser.add_render_rule("topics", lambda *_: "")
    return parser


def _parse_topics_comment(state: StateBlock, line: int, _end: int, silent: bool) -> bool:
    line_text = state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]]
    comment_match = TOPICS_COMMENT_PATTERN.fullmatch(line_text.rstrip())
    if not comment_match or state.is_code_block(line):
        return False
    if not silent:
        token = state.push("topics", "", 0)
        token.content, token.map = comment_match[1], [line, line + 1]
        state.line = line + 1
    return True


def _render_code_block(fence: Token) -> str:
    info_words = fence.info.lower().split()
    is_python = PYTHON_LANGUAGE_NAMES.intersection(info_words)
    block_html = (
        highlight_python(fence.content) if is_python else _render_pre_element(escape(fence.content))
    )
    block_kind = next((info_word for info_word in info_words if info_word in BLOCK_LABELS), None)
    if block_kind is None:
        return block_html
    caption_html = f"<figcaption>{BLOCK_LABELS[block_kind]}</figcaption>"
    return f'<figure class="code-block {block_kind}">{caption_html}{block_html}</figure>\n'


def _render_pre_element(html: str) -> str:
    return f'<pre class="highlight" tabindex="0"><code>{html}</code></pre>\n'

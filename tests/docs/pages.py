"""The README and the manual, parsed."""

from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = ["README.md", *sorted(str(page.relative_to(ROOT)) for page in ROOT.glob("docs/**/*.md"))]


def parse_tokens(page_path):
    """Yield the block and inline Markdown tokens of `page_path` in document order."""
    text = (ROOT / page_path).read_text(encoding="utf-8")
    for block_token in MarkdownIt().enable("table").parse(text):
        yield block_token
        yield from block_token.children or ()

import pytest

from challenge.courses.content.markdown import highlight_python, render_markdown
from challenge.courses.content.notes import Example, parse_page

PAGE = """# Loops

## Using `range`
<!-- Topics: range, For loops -->
```python
# not a heading
<!-- topics: sets -->
```
```input
3
```
```output
6
```
```python mistake
range[3]
```
## Using range
"""


def test_parse_page_splits_at_headings():
    page = parse_page("loops", PAGE)
    section = page.sections[1]
    assert page.title == "Loops"
    assert [section.anchor for section in page.sections] == [
        "loops",
        "using-range",
        "using-range--2",
    ]
    assert (section.heading, section.topics) == ("Using range", ("range", "for-loops"))
    assert section.examples == (
        Example("# not a heading\n<!-- topics: sets -->\n", "3\n", "6\n"),
        Example("range[3]\n", is_mistake=True),
    )


def test_render_adds_anchors_and_labels_and_hides_topic_tags():
    html = render_markdown(PAGE)
    assert '<h2 id="using-range--2">' in html
    assert "For loops" not in html
    for label in ["Input", "Output", "Wrong"]:
        assert f"<figcaption>{label}</figcaption>" in html


@pytest.mark.parametrize(
    "text",
    ["<script>x</script>", "```\n<script>\n```", "    <script>", "```python\n'<script>'\n```"],
)
def test_render_escapes_html(text):
    assert "&lt;script&gt;" in render_markdown(text)
    assert "<script" not in render_markdown(text)


def test_render_drops_javascript_links():
    assert "<a" not in render_markdown("[click](javascript:alert(1))")


def test_embedded_render_omits_ids_and_demotes_h1():
    assert render_markdown("# Editor", embedded=True) == "<h2>Editor</h2>\n"


def test_table_cells_are_aligned_without_inline_styles():
    assert '<td class="align-right">' in render_markdown("| a |\n| --: |\n| 1 |")


def test_highlighting_preserves_leading_blank_lines():
    assert '<code>\n\n<span class="k">pass</span>' in highlight_python("\n\npass")

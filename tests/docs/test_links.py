import re
from itertools import pairwise
from urllib.parse import urlsplit

import pytest

from tests.docs.pages import PAGES, ROOT, parse_tokens


def get_anchors(page_path):
    """Return the heading anchors of `page_path`, as GitHub generates them."""
    heading_tokens = (
        inline_token
        for opening_token, inline_token in pairwise(parse_tokens(page_path))
        if opening_token.type == "heading_open"
    )
    return {
        re.sub(r"[^\w -]", "", inline_token.content.lower()).replace(" ", "-")
        for inline_token in heading_tokens
    }


def is_valid_link(page_path, link):
    target_path = (ROOT / page_path).parent / link.path if link.path else ROOT / page_path
    return target_path.exists() and (not link.fragment or link.fragment in get_anchors(target_path))


@pytest.mark.parametrize("page", PAGES)
def test_relative_links_resolve_to_file_and_heading(page):
    urls = (token.attrGet("href") or token.attrGet("src") for token in parse_tokens(page))
    links = [urlsplit(url) for url in urls if url]

    assert [link.geturl() for link in links if not (link.scheme or is_valid_link(page, link))] == []

"""What hides an element of HTML, and where it ends. lxml leaves some open, so that they would hide all that follows."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

_FURNITURE = {
    b"hidden": rb"(?i)^(?!until-found)",
    b"style": rb"(?i)display\s*:\s*none|visibility\s*:\s*hidden",
    b"role": rb"\b(navigation|banner|contentinfo|search|doc-(pagebreak|footnote|noteref))\b",
    b"class": rb"(?<!\S)(pagenum|pageno|footnotes?|fnanchor|reference|mw-editsection)(?!\S)",
}
HIDING = {key: lru_cache(maxsize=4096)(re.compile(pattern).search) for key, pattern in _FURNITURE.items()}

_ATTRIBUTE = re.compile(rb"""\s(hidden|style|role|class)\b(?:\s*=\s*("[^"]*"|'[^']*'|[^\s>]*))?""", re.I)
_LEFT_OUT = b"aside nav footer button search dialog object select template noscript svg video audio canvas".split()
_ALWAYS = b"|".join([*_LEFT_OUT, b"font|body|html"])
_BLOCKS = b"div|section|header|article|main|figure|form|[uod]l"
_TAG = rb"(/?)(%s)(?=[\s/>])[^<>]*>"
# Few tags need a look until an element that is left out has begun.
_OUTSIDE = re.compile(
    b"(?i)<(?=[^/][^ >]|/[fbh])" + _TAG % (b"%s|(?:%s)(?=[^<>]*(?:hidden|none|role|note))" % (_ALWAYS, _BLOCKS))
)
_INNER_TAG = _TAG % b"|".join([_ALWAYS, _BLOCKS, b"li|table|t[dhr]"])
_INSIDE = re.compile(rb"(?is)<(?:!--.*?(?:-->|\Z)|script\b.*?(?:</script|\Z)|%s)" % _INNER_TAG)


def repaired(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Yield a page with the end tags that lxml needs."""
    opened: list[bytes] = []  # an element that is left out, and those inside it
    for page in pieces:
        runs, at = [], 0
        while tag := (_INSIDE if opened else _OUTSIDE).search(page, at):
            runs += [page[at : tag.start()], _replacement(tag, opened) if tag[2] else tag[0]]
            at = tag.end()
        yield b"".join([*runs, page[at:]])


def _replacement(tag: re.Match[bytes], opened: list[bytes]) -> bytes:
    name, is_end = tag[2].lower(), bool(tag[1])
    is_left_out = name in _LEFT_OUT or _is_hidden(tag[0])
    if name in (b"body", b"html"):
        return b"" if is_end else tag[0]  # a browser reads on after the end of the page
    if name == b"font" and not is_left_out and name not in opened:
        return b""  # old pages open one on every line and close none, which is too deep for lxml
    if is_end:
        return _closing(name, opened) + tag[0]
    is_next = name in opened if name == b"button" else name in (b"td", b"th", b"tr") and b"table" not in opened
    before = _closing(name, opened) + (b"</button>" if name == b"button" else b"</td></th>") if is_next else b""
    opened += [name] * (bool(opened) or is_left_out)
    return before + tag[0]


@lru_cache(maxsize=4096)
def _is_hidden(tag: bytes) -> bool:
    return any(HIDING[key.lower()](value.strip(b"\"'")) for key, value in _ATTRIBUTE.findall(tag))


def _closing(name: bytes, opened: list[bytes]) -> bytes:
    """Close all that is inside an element, which may be around all that is ``opened``. Only a div needs its end tag."""
    inner = []
    while opened and (name in opened or b"table" not in opened) and (last := opened.pop()) != name:
        inner.append(last)
    return b"</div>" * inner.count(b"div")

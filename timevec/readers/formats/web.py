"""HTML pages: the text that a reader came for, without scripts, menus or page furniture."""

import codecs
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from itertools import chain, islice
from typing import IO, ClassVar

import webencodings
from lxml import etree

from timevec.readers.files import refuse_binary
from timevec.readers.formats import plain
from timevec.readers.formats._collector import Role
from timevec.readers.formats.fields import dates_among
from timevec.readers.formats.markup import Markup, roles, uncut
from timevec.readers.formats.nodes import Element, Tree, text_of
from timevec.readers.formats.records import Options, Parts, Record

_CHUNK = 1 << 18
_CHARSET = re.compile(
    rb"""<!--.*?-->|<(?:meta[^<>]+charset|\?xml[^<>]+encoding)\s*=\s*["']?\s*([\w:.-]+)""", re.I | re.S
)
_PUBLISHED = re.compile(r'"datePublished"\s*:\s*"([^"]+)"')  # in JSON-LD
_POSTED = (
    "article[not(ancestor::article)]/descendant::time[1]/@datetime",
    "time[@itemprop='datePublished' or @pubdate]/@datetime",
    "*/@title[contains(concat(' ', ../@class, ' '), ' date ')]",
)
_FINDERS = {posted: etree.XPath(f"descendant-or-self::{posted}") for posted in _POSTED}

RULES = roles(
    BLOCK="""p div section ul ol menu dir h1 h2 h3 h4 h5 h6 hgroup li dl dt dd table tr caption blockquote pre listing
        xmp plaintext hr address figure figcaption main article header details summary center form fieldset legend
        body""",
    CELL="td th img input label",
    VERSE="br",
    SKIP="rt rp",
    OMISSION="""script style noscript template nav footer aside svg math iframe object select button textarea title
        datalist noembed noframes audio video canvas meter progress search""",
) | {"dialog": lambda element: Role.OMISSION if element.get("open") is None else Role.BLOCK}

_FURNITURE = {
    b"hidden": rb"(?i)^(?!until-found)",
    b"style": rb"(?i)display\s*:\s*none|visibility\s*:\s*hidden",
    b"role": rb"\b(navigation|banner|contentinfo|search|doc-(pagebreak|footnote|noteref))\b",
    b"class": rb"(?<!\S)(pagenum|pageno|footnotes?|fnanchor|reference|mw-editsection)(?!\S)",
}
_HIDING = {key: lru_cache(maxsize=4096)(re.compile(pattern).search) for key, pattern in _FURNITURE.items()}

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


class _Html(Markup):
    rules, read_whole = RULES, ("html",)
    hiding: ClassVar = _HIDING

    def survey(self, tree: Tree, unfinished: list[Element]) -> None:
        plain.refuse_exports("\n".join(filter(str.strip, islice(tree.root.itertext(), 200))))

    def described_by(self, root: Element) -> Iterable[Element]:
        dated = (date.getparent() for date in _FINDERS[_POSTED[-1]](root))
        return chain(root.iter("title", "meta", "script", "time"), dated)

    def describe(self, element: Element, record: Record) -> None:
        for inner in element.iter("title", "meta", "script") if element.getparent() is None else ():
            if inner.tag == "script":
                if published := _PUBLISHED.search(inner.text or ""):
                    record.fields.setdefault("datepublished", published[1])
            elif key := inner.get("name") or inner.get("property") or inner.get("itemprop") or inner.tag:
                record.fields.setdefault(key.lower().removeprefix("citation_"), inner.get("content") or text_of(inner))
        if self.options.time is None:
            record.dates = dates_among(element.attrib) or record.dates or dates_among(record.fields)
            if not record.dates:  # or else they may be those of comments, and of links to other pages
                record.rivals = tuple((path, str(date)) for path, find in _FINDERS.items() for date in find(element))


def read_html(file: IO[bytes], options: Options) -> Parts:
    """Yield the text of a page. Its title, and the names and contents of its meta tags, are its fields."""
    head = file.read(_CHUNK)
    chunks = chain([head], iter(partial(file.read, _CHUNK), b""))
    texts, _ = webencodings.iter_decode(chunks, _encoding_of(head, options.codec), errors="strict")
    refuse_binary((start := next(texts, " "))[:4096], options.codec)
    events = ["start"] * (len(head) == _CHUNK)
    parser = etree.HTMLPullParser(
        events, tag="html", encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True
    )
    # lxml refuses a page with nothing at all, so a space is added.
    parts = _Html(options).read(parser, _repaired(uncut(map(str.encode, chain([start], texts, [" "])))))
    yield from _without_licence(parts) if "Project Gutenberg" in start[:65536] else parts


def _encoding_of(page: bytes, given: str) -> webencodings.Encoding:
    """Return the encoding that the user gave, or else the one that the page declares. A byte-order mark beats both."""
    if given != "utf-8-sig":
        return webencodings.Encoding(given, codecs.lookup(given))
    labels = (webencodings.lookup(label.decode()) for label in _CHARSET.findall(page, 0, 65536))
    name = next((encoding.name for encoding in labels if encoding), "utf-8")
    # As the standard has it: a declaration that could be read as ASCII is not in UTF-16, and GBK is read as GB18030.
    return webencodings.lookup(
        {"utf-16le": "utf-8", "utf-16be": "utf-8", "x-user-defined": "latin1", "gbk": "gb18030"}.get(name, name)
    )


def _without_licence(parts: Parts) -> Parts:
    texts = ((record, text.decode() if isinstance(text, bytes) else "") for record, text in parts)
    for record, text in plain.without_gutenberg(texts):
        # The dates in the meta tags are those of the electronic edition.
        record.dates = {name: date for name, date in (record.dates or {}).items() if not name.startswith("dcterms.")}
        yield record, text


def _repaired(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Yield a page with the end tags that lxml needs, or an element that is left out would hide all that follows."""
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
    return any(_HIDING[key.lower()](value.strip(b"\"'")) for key, value in _ATTRIBUTE.findall(tag))


def _closing(name: bytes, opened: list[bytes]) -> bytes:
    """Close all that is inside an element, which may be around all that is ``opened``. Only a div needs its end tag."""
    inner = []
    while opened and (name in opened or b"table" not in opened) and (last := opened.pop()) != name:
        inner.append(last)
    return b"</div>" * inner.count(b"div")

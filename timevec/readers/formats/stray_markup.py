"""Takes the tags and entities out of text that is otherwise plain, such as a post or a table's cell."""

import html
import re
from html.entities import html5

_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7};|#[xX][\da-fA-F]{1,6};|[A-Za-z]\w{1,31};)")
_TAG = re.compile(
    r"""<(/?)([A-Za-z][\w:-]*+)((?:\s++[\w:.-]++(?:\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s<>"']++))?)*+)\s*+(/?)>"""
)
_HIDDEN = re.compile(
    r"<(script|style)\b(?:[^<]++|<(?!/?\1))*+</\1\s*>|<!(?:--|doctype)(?:[^<>]++|(?<!--)<(?!!))*+>", re.I
)
_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_CLOSED = re.compile(r"</([\w:-]+)")
_BLOCK = re.compile("p|div|li|[uod]l|d[td]|tr|table|blockquote|pre|h[r1-6]|title|section|article")
_SPACES = {"br": "\n", "lb": "\n", "td": " ", "th": " ", "img": " "}


def without_markup(text: str) -> str:
    """Return the text as a browser would show it. What only looks like markup (``a<b``, ``<unk>``, ``R&D``) stays."""
    text = without_colours(text)
    if "<" in text:
        text = _without_tags(text)
    if "&" in text:
        text, n_entities = _ENTITY.subn(_character, text)
        if n_entities and "</" in text:  # a feed escapes its HTML
            text = _without_tags(text)
    return text


def without_colours(text: str) -> str:
    """Take out the codes that are left in text copied from a terminal."""
    return _COLOUR.sub("", text) if "\x1b" in text else text


def _character(entity: re.Match[str]) -> str:
    # Reddit escapes an entity once more, as in &amp;#x200B;
    return html.unescape(f"&{entity[1]}") if entity[1][0] == "#" or entity[1] in html5 else f"&{entity[1]}"


def _without_tags(text: str) -> str:
    closed = {name.lower() for name in _CLOSED.findall(text)}

    def replacement(tag: re.Match[str]) -> str:
        name, attributes = tag[2].lower(), tag[3]
        is_block = _BLOCK.fullmatch(name) is not None
        is_known = name in closed or is_block or name in _SPACES
        if not ("=" in attributes or tag[4] or (is_known and not attributes)):
            return tag[0]
        return "\n\n" if is_block else _SPACES.get(name, "")

    return _TAG.sub(replacement, _HIDDEN.sub(" ", text))

"""Tells one kind of XML from another, and parses it without fetching anything."""

import re
from collections.abc import Container, Iterable, Iterator
from functools import partial
from html.entities import html5
from itertools import chain
from typing import IO, Any

from lxml import etree

from timevec.readers.formats import markup, tei
from timevec.readers.formats.nodes import local_name
from timevec.readers.formats.other_xml import OtherXml
from timevec.readers.formats.records import AboutTheCorpus, NotText, Options, Parts
from timevec.readers.formats.stray_markup import without_colours

_ABOUT_THE_CORPUS = ("listperson", "listorg", "taxonomy", "teiheader", "schema", "grammar", "stylesheet", "mets", "cmd")
# These keep their words in attributes, or several times over.
_NOT_READ = {
    "alto": "ALTO XML",
    "pcgts": "PAGE XML",
    "folia": "FoLiA XML",
    "mediawiki": "a MediaWiki dump",
    "annotation_document": "an ELAN transcript",
    "treebank": "a treebank in XML",
    "proiel": "a treebank in XML",
    "xmi": "UIMA XMI",
    "svg": "an image",
    "workbook": "a spreadsheet in XML",
    "worddocument": "a Word document",
    "rdf": "RDF",
}
_CHUNK = 1 << 18
# To recover is to let pass an odd id or an undeclared prefix. What would lose text is refused by the reader.
_PLAINLY: dict[str, Any] = {"recover": True, "no_network": True, "remove_comments": True, "remove_pis": True}
_DECLARED = re.compile(rb"(\xef\xbb\xbf)?<\?xml[^<>]+encoding")
_TEI_NAMESPACE = b'xmlns="http://www.tei-c.org/ns/1.0"'
_DECLARATIONS = re.compile(rb"<!DOCTYPE[^\[>]*\[.*?\]\s*>", re.S)
_INCLUDED = re.compile(rb"(?<=[\s>\[;])%[\w.-]+;")  # as older files bring in a DTD: %ISOlat1;
_ENTITY = re.compile(rb"&(?!amp;|lt;|gt;|quot;|apos;)(\w{2,32});")
_TAG_START = re.compile(r"<(/?)(?!(?:p|br)[\s/>])(?=[A-Za-z])", re.I)


def read_xml(file: IO[bytes], options: Options) -> Parts:
    """Yield the documents of an XML file. The user's encoding is for one that does not declare its own."""
    head = _DECLARATIONS.sub(lambda found: _INCLUDED.sub(b"", found[0]), file.read(16 * _CHUNK).lstrip(), 1)
    # Namespaces are ignored, and lxml is slow to put one before every name.
    head = head.replace(_TEI_NAMESPACE, b" " * len(_TEI_NAMESPACE), 1)
    encoding = None if _DECLARED.match(head) or options.codec == "utf-8-sig" else options.codec
    make_parser = partial(etree.XMLPullParser, encoding=encoding, resolve_entities="internal", **_PLAINLY)
    glance = make_parser(["start"])  # which goes no further than the first tag
    events = (glance.feed(chunk) or glance.read_events() for chunk in _with_known_entities(_cut(head, 256), ()))
    if (root := next((element for _, element in chain.from_iterable(events)), None)) is None:
        raise ValueError("it is cut short, or is not well-formed XML (it has no element)")
    if (name := local_name(root.tag)) in _ABOUT_THE_CORPUS:
        raise AboutTheCorpus("a description of the corpus")
    if name in _NOT_READ:
        raise NotText(_NOT_READ[name])
    declared = root.getroottree().docinfo.internalDTD
    own = {entity.name for entity in declared.iterentities()} if declared is not None else set()
    reader = tei.Tei(options) if name in tei.ROOTS or b"<teiHeader" in head else OtherXml(options)
    # To be told of the root slows the parser, and is needed only to let go of a large file's parts one by one.
    is_streamed = len(head) > markup.BATCH // 2
    parser = make_parser(["start"] * is_streamed, tag=root.tag, huge_tree=not own)  # or entities may have no bound
    chunks = chain(_cut(head, _CHUNK) if is_streamed else [head], iter(partial(file.read, _CHUNK), b""))
    return reader.read(parser, _with_known_entities(chunks, own))


def read_tagged(pieces: Iterable[str], options: Options) -> Parts:
    """Yield the documents of text with tags that is not quite XML: CLMET has no root, and bare ampersands."""
    # With a prefix, <title> or <source> means nothing special to the parser of HTML, which forgives everything.
    prefixed = (_TAG_START.sub(r"<\1x:", without_colours(piece)).encode() for piece in pieces)
    parser = etree.HTMLPullParser(["start"], tag="x:file", encoding="utf-8", huge_tree=True, **_PLAINLY)
    return OtherXml(options).read(parser, chain([b"<x:file>"], prefixed))


def _cut(data: bytes, size: int) -> Iterator[bytes]:
    return (data[start : start + size] for start in range(0, len(data), size))


def _with_known_entities(chunks: Iterable[bytes], own: Container[str]) -> Iterator[bytes]:
    """Spell ``&eacute;`` and the like as numbers, since their DTD is not fetched; but not the file's ``own``."""

    def as_numbers(entity: re.Match[bytes]) -> bytes:
        text = "" if (name := entity[1].decode()) in own else html5.get(f"{name};", "")
        return b"".join(b"&#%d;" % ord(char) for char in text) or entity[0]

    return (_ENTITY.sub(as_numbers, chunk) if b"&" in chunk else chunk for chunk in markup.uncut(chunks))

"""Collects the text of a tree of markup, with the spaces and breaks that its elements stand for."""

cimport cython
from cpython.pycapsule cimport PyCapsule_GetPointer
from libc.string cimport strspn

from timevec.readers._buffer cimport Buffer, push

import gc

from lxml import etree

from timevec.readers.formats.records import Sentence

# The tree is walked through lxml's public C interface, since a Python object for each node costs as much as parsing.
# These are the first fields of libxml2's xmlNode, which its xmlAttr shares, and of lxml's LxmlElement.
cdef struct Node:
    void* element  # its Python object, if it has one
    int kind
    const char* name
    Node* children
    Node* last
    Node* parent
    Node* next
    void* unused[3]
    const char* content
    Node* attributes

cdef struct Element:
    void* document
    Node* node

cdef enum:
    ELEMENT_NODE = 1
    TEXT_NODE = 3
    CDATA_NODE = 4

ctypedef object (*Factory)(void*, Node*)
cdef Factory element_of = <Factory>PyCapsule_GetPointer(
    etree.__pyx_capi__["elementFactory"], b"struct LxmlElement *(struct LxmlDocument *, xmlNode *)"
)
cdef Py_ssize_t OBJECT_HEAD = object.__basicsize__


def check_layout(Py_ssize_t head=OBJECT_HEAD):
    """Refuse an lxml whose structs are not as above. No pointer is followed until those before it have been right."""
    root = etree.fromstring('<a b="c">d<e/></a>')
    cdef Element* fields = <Element*>(<char*><void*>root + head)
    cdef Node* node = fields.node
    if not (
        <size_t>fields.document in map(id, gc.get_referents(root))
        and node.element == <void*>root and node.kind == ELEMENT_NODE and <bytes>node.name == b"a"
        and node.children.next == node.last and node.last.parent == node and <bytes>node.children.content == b"d"
        and node.attributes != NULL and <bytes>node.attributes.name == b"b"
    ):
        raise ImportError(f"timevec cannot read XML or HTML with lxml {etree.__version__}; install lxml 6")


check_layout()


cpdef enum Role:
    INLINE  # no effect on the text, so it may stand inside a word
    BLOCK  # a paragraph or sentence
    VERSE
    CELL
    WORD
    LINE_BREAK
    PAGE_BREAK
    # The content of the rest is not text.
    DOCUMENT  # is handed back, to be read by itself
    SKIP
    NOTE  # is like a page break to the text around it
    OMISSION  # leaves a space
    JOIN  # the word goes on, whatever hyphen and spaces are around
    LOST_LETTERS


# What comes between the text so far and the next. A later one overrides an earlier one.
cdef enum:
    NOTHING
    DOUBTFUL
    SPACE
    WRAP  # a space, or a line end if it follows a hyphen
    LINE
    GLUE
    PARAGRAPH

cdef Py_ssize_t PIECE = 1 << 17  # bytes that are handed over at once, which stay in the processor's cache

# XML cannot hold these characters.
DOUBTFUL_BREAK = b"\x01"  # a page break with no space beside it
LOST = b"\x02"  # letters that cannot be read
cdef tuple WIDE_HYPHENS = tuple([mark.encode() for mark in "\N{HYPHEN}\N{SOFT HYPHEN}¬⸗"])


@cython.final
cdef class Collector:
    """A tag's rule (see ``markup.py``) is found ``by_name``, or else is ``unknown``; ``marked`` elements have roles.

    ``hiding`` has, for some attributes, the function that tells whether a value hides its element.
    """

    cdef object unknown
    cdef dict by_name, marked, hiding, rules
    cdef list parts, lemmas
    cdef void* document
    cdef Buffer text
    cdef int gap
    cdef bint wants_lemmas
    cdef readonly bint found_lemmas

    def __init__(self, dict by_name, unknown, dict marked, dict hiding, bint wants_lemmas):
        self.by_name, self.unknown, self.marked, self.hiding = by_name, unknown, marked, hiding
        self.wants_lemmas, self.rules, self.lemmas, self.text = wants_lemmas, {}, [], Buffer()

    def parts_of(self, content, bint is_text):
        """Return the runs of text and, between them, the documents, each with whether all in it is text.

        The ``content`` is all that is inside an element, or a list of elements with their tails.
        """
        cdef Node* node
        self.parts = []
        if type(content) is not list:
            self.add_content(self.node_of(content), is_text)
        for element in content if type(content) is list else ():
            self.add(node := self.node_of(element), is_text)
            while (node := node.next) and node.kind != ELEMENT_NODE:
                self.add(node, is_text)
        self.flush()
        return self.parts

    def role_of(self, element):
        """Return an element's role, or the elements to read in its place."""
        return self.role(self.node_of(element))

    cdef Node* node_of(self, element) except NULL:
        if not etree.iselement(element):
            raise TypeError(f"expected an element of lxml, got {element!r:.80}")
        cdef Element* fields = <Element*>(<char*><void*>element + OBJECT_HEAD)
        self.document = fields.document
        return fields.node

    cdef role(self, Node* node):
        cdef Node* attribute = node.attributes if self.hiding else NULL
        if node.element and (rule := self.marked.get(<object>node.element)) is not None:
            return rule
        if (rule := self.rules.get(tag := <bytes>node.name)) is None:
            rule = self.rules[tag] = self.by_name.get(tag.decode().rpartition(":")[2].lower(), self.unknown)
        while attribute:
            hides = self.hiding.get(attribute.name)
            # A hidden body is so only until a script runs.
            if hides is not None and hides(attribute.children.content if attribute.children else b""):
                if tag != b"body":
                    return SKIP if rule == INLINE else OMISSION
            attribute = attribute.next
        return rule if isinstance(rule, int) else rule(element_of(self.document, node))

    cdef int add_content(self, Node* parent, bint is_text) except -1:
        cdef Node* node = parent.children
        while node:
            self.add(node, is_text)
            node = node.next
        return 0

    cdef int add(self, Node* node, bint is_text) except -1:
        cdef int role
        if node.kind != ELEMENT_NODE:
            return self.write(node.content) if is_text and node.kind in (TEXT_NODE, CDATA_NODE) else 0
        if not is_text and not (node.element and <object>node.element in self.marked):
            return self.add_content(node, False)
        if type(rule := self.role(node)) is list:
            for chosen in rule:
                self.add(self.node_of(chosen), True)
            return 0
        role = rule
        if role == WORD:
            return self.add_word(node)
        if role == DOCUMENT:
            self.flush()
            self.parts.append((element_of(self.document, node), is_text))
        elif role == JOIN:
            self.text.size -= self.hyphen_size()
            self.separate(GLUE)
        elif role == PAGE_BREAK or role == NOTE:
            self.separate(WRAP if self.hyphen_size() else DOUBTFUL)
        elif role == LOST_LETTERS:
            self.append(b"\x02", 1)
        self.mark_edge(role)
        if role < DOCUMENT:
            self.add_content(node, True)
            self.mark_edge(role)
        return 0

    cdef int mark_edge(self, int role) except -1:
        if role == BLOCK:
            if self.text.size > PIECE and not self.wants_lemmas:
                push(self.text, b"\n\n", 2)
            if self.text.size > PIECE or self.wants_lemmas:
                self.flush()
            self.separate(PARAGRAPH)
        elif role == VERSE or role == LINE_BREAK or role == CELL or role == OMISSION:
            self.separate(LINE if role == VERSE else WRAP if role == LINE_BREAK else SPACE)
        return 0

    cdef int add_word(self, Node* node) except -1:
        cdef Py_ssize_t start = self.text.size, n_lemmas = len(self.lemmas)
        if start and self.text.data[start - 1] >= c"0" and self.gap < SPACE:
            if self.rules.get(node.parent.name) != WORD:  # the parts of one word stay together
                self.separate(SPACE)
        self.add_content(node, True)
        if self.wants_lemmas and len(self.lemmas) == n_lemmas:
            element = element_of(self.document, node)
            lemma = (element.get("lemma") or element.get("hw") or "").strip("|").partition("|")[0]  # Korp gives a set
            form = self.text.data[min(start, self.text.size):self.text.size].replace(DOUBTFUL_BREAK, b"")
            self.lemmas.append(lemma or ("" if LOST in form else form.decode().strip()))
            self.found_lemmas |= bool(lemma)
        return 0

    cdef inline void separate(self, int gap) noexcept:
        self.gap = max(self.gap, gap)

    cdef int flush(self) except -1:
        if self.text.size:
            text = self.text.data[:self.text.size]
            self.parts.append(Sentence(text.decode(), self.lemmas) if self.wants_lemmas else text)
        self.text.size, self.lemmas = 0, []
        return 0

    cdef Py_ssize_t hyphen_size(self) except -1:
        """Return the size of the hyphen that the text ends in, or 0."""
        cdef unsigned char last = self.text.data[self.text.size - 1] if self.text.size else 0
        if last < 0x80:
            return last == c"-" or last == c"="
        end = self.text.data[max(self.text.size - 3, 0):self.text.size]
        return len(end) if end in WIDE_HYPHENS else 2 * end.endswith(WIDE_HYPHENS)  # each has two bytes or three

    cdef int append(self, const unsigned char* source, Py_ssize_t size) except -1:
        if self.gap and self.text.size and self.gap != GLUE:
            if self.gap == PARAGRAPH:
                push(self.text, b"\n\n", 2)
            elif self.gap == LINE or self.gap == WRAP and self.hyphen_size():
                push(self.text, b"\n", 1)
            else:
                push(self.text, <char*>b"\x01" if self.gap == DOUBTFUL else <char*>b" ", 1)
        self.gap = NOTHING
        return push(self.text, source, size)

    cdef int write(self, const char* text) except -1:
        """Add any text, with each run of white space as one gap."""
        cdef const unsigned char* at = <const unsigned char*>text
        cdef const unsigned char* start
        while at and at[0]:
            if at[0] <= c" ":
                self.separate(WRAP if at[0] == c"\n" else SPACE)
                at += strspn(<const char*>at, " ") if at[0] == at[1] == c" " else 1
                continue
            start = at
            # Single spaces are copied with their words. The text ends in a zero byte, so looking ahead is safe.
            while at[at[0] == c" "] > c" ":
                at += 1
            self.append(start, at - start)
        return 0

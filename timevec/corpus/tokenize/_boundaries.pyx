"""Where a word ends and where a sentence ends. Positions are byte offsets into UTF-8 text."""

from libc.string cimport memchr, memcmp

from timevec.corpus.tokenize._characters cimport (
    APOSTROPHE, CONNECTOR, DIGIT, HYPHEN, IDEOGRAPH, LETTER, LOWER, MARK, NEWLINE, SOFT, SPACE, STOP, UNSPACED, UPPER,
    Character, byte_at, character,
)

cdef enum:
    LONGEST_LISTED = 32  # bytes in a word of the lists, or an initial
    # No word has five ideographs or fifteen Thai letters, bar a few names; such a run is a clause.
    IDEOGRAPH_WEIGHT = 3
    CLAUSE_WEIGHT = 15
    HEBREW = 0xD7  # the first byte of its letters

cdef KeyTable BEFORE_NUMBERS = KeyTable(  # abbreviations only if a number follows
    b"no nos nr art arts para paras sec ch chap vol p pp fig jan feb mar apr jun jul aug sep sept oct nov dec".split()
)
cdef KeyTable OPENERS = KeyTable(
    b"the a an this that these those it its i we you he she they there our their his her my in on at as for but and yet"
    b" however if when what so now le la les il elle nous der die das er sie es wir el los las".split()
)
cdef KeyTable ELISIONS = KeyTable(
    b"l d j m n s t c qu jusqu lorsqu puisqu quoiqu un dell all nell sull dall coll quest quell".split()
)
cdef KeyTable CLITICS = KeyTable([b"s", b"d", b"m", b"ll", b"re", b"ve"])
cdef KeyTable ALSO_ENGLISH = KeyTable([b"all", b"dell", b"nell", b"quell", b"quest"])  # among the elisions
# A hyphen before one of these stands for a shared ending: "Kien- und Rußhändler", "pre- and post-war".
cdef KeyTable CONJUNCTIONS = KeyTable([b"and", b"und", b"oder", b"sowie", b"bzw", b"och", b"eller"])
cdef KeyTable SCHEMES = KeyTable([b"http", b"https", b"ftp"])


cdef Py_ssize_t word_end(const Text* text, Py_ssize_t start, bint wrapped, Py_ssize_t* unspaced) noexcept nogil:
    """Return the end of the word at ``start``. If it is really a clause, add its size to ``unspaced``."""
    cdef Py_ssize_t at = start, after, rest, weight = 0
    cdef Character here
    cdef unsigned char byte
    cdef int following, before
    while True:
        while at < text.size and <unsigned char>((text.data[at] | 32) - c"a") < 26:
            at += 1
        byte = byte_at(text, at)
        if byte == c" ":
            if at + 2 < text.size and (may_be_quote(text.data[at + 1]) | may_be_quote(text.data[at + 2])):
                at = contraction_end(text, at)
            break
        here = character(text, at)
        after = at + here.size
        if here.kind & (HYPHEN | SOFT) or byte == c"=":
            rest = rest_of_word(text, at, here, wrapped)
            if rest >= 0:
                at = rest
                continue
        if here.kind & (LETTER | DIGIT | MARK):
            weight += IDEOGRAPH_WEIGHT if here.kind & IDEOGRAPH else 1 if here.kind & UNSPACED else 0
            at = after
            continue
        following = character(text, after).kind
        if (byte == c":" or byte == c".") and at - start <= LONGEST_LISTED:
            at = max(at, address_end(text, start, at), initials_end(text, start, at))
            if at >= after:
                break
        if not following & (LETTER | DIGIT):
            if here.kind & APOSTROPHE and elides_apart(text, start, at, after):
                at = after
            break
        if here.kind & APOSTROPHE:
            if following & DIGIT and not character(text, previous(text, at)).kind & DIGIT or is_lone_s(text, after):
                break
            if is_elision(text, start, at, after):
                at = after
                break
        elif byte == c"." or byte == c"," or byte == c":":
            before = character(text, previous(text, at)).kind
            # Finnish and Swedish put a colon before the ending of an abbreviation: EU:n.
            if not (following & before & DIGIT or byte == c":" and before & (UPPER | DIGIT) and following & LOWER):
                break
        elif byte == c'"':  # which is typed for the mark of a Hebrew abbreviation
            if not text.data[previous(text, at)] == text.data[after] == HEBREW:
                break
        elif byte == c"&":
            if not following & character(text, start).kind & UPPER:
                break
        elif not here.kind & (HYPHEN | CONNECTOR):
            break
        at = after
    if weight >= CLAUSE_WEIGHT:
        unspaced[0] += at - start
    return at


cdef bint is_elision(const Text* text, Py_ssize_t start, Py_ssize_t end, Py_ssize_t next) noexcept nogil:
    """Tell the l' of l'homme from the o' of o'clock."""
    cdef unsigned char byte = text.data[next]
    cdef bint is_accented = byte >= 0x80 or character(text, next + 1).kind & MARK != 0
    if not is_accented and memchr(b"aeiouyh", byte | 32, 7) == NULL:
        return False
    return is_listed(ELISIONS, text, Word(start, end, 0))


cdef bint elides_apart(const Text* text, Py_ssize_t start, Py_ssize_t end, Py_ssize_t after) noexcept nogil:
    """Tell the l' of "l' autre", as n-grams and tokenised text have it, from a word before a closing quote."""
    cdef Word word = Word(start, end, 0)
    if start and character(text, previous(text, start)).kind & APOSTROPHE:
        return False
    if after == text.size:
        return is_listed(ELISIONS, text, word) and not is_listed(ALSO_ENGLISH, text, word)
    if text.data[after] != c" " or not character(text, after + 1).kind & LETTER:
        return False
    if is_listed(ALSO_ENGLISH, text, word) and is_listed(OPENERS, text, letters_at(text, after + 1)):
        return False
    return is_elision(text, start, end, after + 1)


cdef Py_ssize_t sentence_end(
    const Text* text, Word first, Word last, Word next, bint by_line, KeyTable abbreviations
) noexcept nogil:
    """Return where the sentence from ``first`` to ``last`` ends, or -1 if it runs on into ``next``."""
    cdef Py_ssize_t at = last.end, stop = -1, space = -1, line_end = -1, lines = 0
    cdef Character here
    while at < next.start:
        here = character(text, at)
        if here.kind & STOP and stop < 0:
            stop, line_end = at, -1
        elif here.kind & SPACE:
            if stop >= 0:
                space = at
            if here.kind & NEWLINE and not (text.data[at] == c"\r" and byte_at(text, at + 1) == c"\n"):
                lines += 1
                if line_end < 0:
                    line_end = at
        at += here.size
    at = line_end if line_end >= 0 else space if space >= 0 else next.start
    if by_line:
        return at if lines else -1
    # In text that uses capitals, a small letter shows that a dot or a page break did not end the sentence.
    if first.kind & UPPER and next.kind & LOWER and not (stop >= 0 and lines):
        return -1
    if lines > 1 and last.start != first.start:
        return at
    if stop < 0:
        return at if lines > 1 else -1
    if space < 0 and text.data[stop] < 0x80:
        return -1
    if stop == last.end and text.data[stop] == c"." and not dot_ends_sentence(text, first, last, next, abbreviations):
        return at if lines > 1 else -1
    return at


cdef bint dot_ends_sentence(const Text* text, Word first, Word last, Word next, KeyTable abbreviations) noexcept nogil:
    if last.kind & DIGIT:
        return last.start != first.start  # or else it numbers a paragraph
    if next.kind & DIGIT and is_listed(BEFORE_NUMBERS, text, last):
        return False
    if (
        last.kind & UPPER and letter_end(text, last.start) == last.end
        or initials_end(text, last.start, letter_end(text, last.start)) == last.end
        or is_listed(abbreviations, text, last)
    ):
        return next.kind & UPPER and byte_at(text, next.end) != c"." and is_listed(OPENERS, text, next)
    return True


cdef bint is_listed(KeyTable words, const Text* text, Word word) noexcept nogil:
    cdef unsigned char lowered[LONGEST_LISTED]
    cdef unsigned char byte
    cdef Py_ssize_t i, size = word.end - word.start
    if size > LONGEST_LISTED:
        return False
    for i in range(size):
        byte = text.data[word.start + i]
        lowered[i] = byte | 32 if c"A" <= byte <= c"Z" else byte
    return words.find(lowered, size) >= 0


cdef inline Py_ssize_t previous(const Text* text, Py_ssize_t at) noexcept nogil:
    """Return the start of the character before ``at``."""
    at -= 1
    while at > 0 and text.data[at] & 0xC0 == 0x80:
        at -= 1
    return at


cdef Py_ssize_t letter_end(const Text* text, Py_ssize_t at) noexcept nogil:
    """Return the end of the capital or small letter at ``at``, with its accents; ``at`` itself if there is none."""
    cdef Character here = character(text, at)
    cdef int wanted = UPPER | LOWER
    while here.kind & wanted:
        at += here.size
        here, wanted = character(text, at), MARK
    return at


cdef Py_ssize_t initials_end(const Text* text, Py_ssize_t start, Py_ssize_t dot) noexcept nogil:
    """Return the end of the last letter of U.S.A. or e.g., given its first dot; -1 for any other word."""
    cdef Py_ssize_t end = -1, after
    if dot == start or letter_end(text, start) != dot:
        return -1
    while byte_at(text, dot) == c".":
        after = letter_end(text, dot + 1)
        if after == dot + 1 or character(text, after).kind & (LETTER | DIGIT):
            break
        end = dot = after
    return end


cdef Py_ssize_t address_end(const Text* text, Py_ssize_t start, Py_ssize_t at) noexcept nogil:
    """Return the end of the web address whose first dot or colon is at ``at``; -1 for any other word."""
    cdef Py_ssize_t end = -1
    cdef Character here
    cdef bint has_scheme = text.size - at > 3 and memcmp(text.data + at, b"://", 3) == 0
    has_scheme = has_scheme and is_listed(SCHEMES, text, Word(start, at, 0))
    if not (has_scheme or at - start == 3 and memcmp(text.data + start, b"www.", 4) == 0):
        return -1
    while at < text.size:
        here = character(text, at)
        if here.kind & SPACE or text.data[at] == c'"' or text.data[at] == c"<":
            break
        at += here.size
        if here.kind & (LETTER | DIGIT | MARK):
            end = at
    return end


cdef Word letters_at(const Text* text, Py_ssize_t start) noexcept nogil:
    """Return the run of letters at ``start``, or enough of it to be in no list."""
    cdef Py_ssize_t end = start
    while end - start <= LONGEST_LISTED and character(text, end).kind & (LETTER | DIGIT | MARK):
        end += character(text, end).size
    return Word(start, end, 0)


cdef Py_ssize_t rest_of_word(const Text* text, Py_ssize_t hyphen, Character mark, bint wrapped) noexcept nogil:
    """Return where a word goes on that was divided at the end of a line; -1 if it was not."""
    cdef Py_ssize_t start = hyphen + mark.size, at = start, lines = 0
    cdef Character here = character(text, at)
    while here.kind & SPACE:
        lines += here.kind & NEWLINE != 0 and not (text.data[at] == c"\r" and byte_at(text, at + 1) == c"\n")
        at += here.size
        here = character(text, at)
    if not here.kind & LETTER or lines and not wrapped or not lines and not mark.kind & SOFT:
        return -1
    # After a page break, a mere space or Fraktur's "=", only a small letter shows that the word goes on.
    if (lines > 1 or not lines and at > start or text.data[hyphen] == c"=") and not here.kind & LOWER:
        return -1
    if not mark.kind & HYPHEN and not character(text, previous(text, hyphen)).kind & (LETTER | MARK):
        return -1
    return -1 if at > start and not mark.kind & MARK and is_listed(CONJUNCTIONS, text, letters_at(text, at)) else at


cdef inline bint may_be_quote(unsigned char byte) noexcept nogil:
    return (byte == c"'") | (byte == 0xE2)


cdef Py_ssize_t contraction_end(const Text* text, Py_ssize_t space) noexcept nogil:
    """Return the end of the 'm of "I 'm" or the n't of "did n't", which are one word; otherwise ``space``."""
    cdef bint is_negation = text.data[space + 1] | 32 == c"n"
    cdef Character quote = character(text, space + 1 + is_negation)
    cdef Word rest
    if not quote.kind & APOSTROPHE or not character(text, previous(text, space)).kind & LETTER:
        return space
    rest = letters_at(text, space + 1 + is_negation + quote.size)
    if rest.end == rest.start or character(text, rest.end).kind & (APOSTROPHE | HYPHEN):
        return space  # the letter 'm'
    if is_negation:
        return rest.end if rest.end == rest.start + 1 and text.data[rest.start] | 32 == c"t" else space
    return rest.end if is_listed(CLITICS, text, rest) and not is_lone_s(text, rest.start) else space


cdef inline bint is_lone_s(const Text* text, Py_ssize_t at) noexcept nogil:
    return text.data[at] | 32 == c"s" and not character(text, at + 1).kind & (LETTER | DIGIT | MARK)


cdef Py_ssize_t clitic_start(const Text* text, Py_ssize_t earliest, Word word) noexcept nogil:
    """Return where ``word`` starts once the apostrophe of 's is counted in, or of a 'll or 've that stands apart."""
    cdef Py_ssize_t before
    if word.start == earliest or text.data[word.start - 1] == c" ":
        return word.start
    before = previous(text, word.start)
    if before < earliest or before + character(text, before).size != word.start:
        return word.start
    if character(text, before).kind & APOSTROPHE:
        return before if is_listed(CLITICS, text, word) else word.start
    return word.start


cdef bint is_only_lines(Text text) noexcept nogil:
    """Tell whether text has several lines and next to no sentence punctuation, so that lines are all there is."""
    cdef Py_ssize_t at = 0, lines = 1, stops = 0
    cdef bint line_ended = False, stopped = False, in_word = False, is_divided = False
    cdef Character here
    while at < text.size and stops < 8 and lines < 1000:
        here = character(&text, at)
        at += here.size
        if here.kind & (LETTER | DIGIT):
            lines += line_ended
            line_ended = stopped = False
        elif here.kind & NEWLINE:
            line_ended = True
            stops += is_divided  # only wrapped prose divides its words
        elif here.kind & STOP and not character(&text, at).kind & (LETTER | DIGIT):
            stops += 1
            stopped = True
        is_divided = here.kind & (HYPHEN | SOFT) != 0 and in_word
        in_word = here.kind & LETTER != 0
    return lines >= 3 and lines > 30 * stops and not (stopped and at >= text.size)

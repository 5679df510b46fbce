"""Tells which kind of n-gram file a shard is, and feeds its lines to the parser."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import NamedTuple

from timevec.readers._ngram_parser import NgramParser
from timevec.readers.files import PIECE, naming, open_bytes, open_text, read_pieces, refuse_binary
from timevec.readers.path_dates import date_in
from timevec.time.days import calendar_date
from timevec.time.times import parse_time

MAX_LINE_BYTES = 1 << 20

_LOOKED_AT = 4000  # characters
_EARLIEST = 1000  # a smaller number where the year should be is a count
_FORMS = (
    "an n-gram and then, after tabs: year, matches and volumes (2012; 2009 has pages too); year,matches,volumes for"
    " each year (2020); or, with the year in the file's name, a count or nothing"
)


class Layout(NamedTuple):
    """What follows the n-gram on each line; see `NgramParser`."""

    n_numbers: int
    grouped: bool
    year: int


def layout_of(path: Path, codec: str, pattern: re.Pattern[str] | None) -> Layout:
    """Return the layout of a shard's first line."""
    with open_text(path, codec) as file:
        while (line := file.readline(MAX_LINE_BYTES)).isspace():
            pass
        refuse_binary(line, codec)
        following = file.read(_LOOKED_AT).split("\n")[:-1]
    fields = line.rstrip().split("\t")[1:]
    if fields and fields[0].count(",") == 2:
        return Layout(3, True, 0)
    if len(fields) >= 2 or not line:
        for number, one in enumerate([line, *following], 1):  # the parser would take any first number for a year
            first, *rest = one.rstrip().split("\t")[1:] or [""]
            if len(rest) > 3 or (rest and first.isdecimal() and not _EARLIEST <= int(first[:9]) <= date.today().year):
                raise ValueError(f"{path}, line {number}: cannot read {one.strip()!r:.80}; each line must be {_FORMS}")
        return Layout(len(fields), False, 0)
    time = date_in(path.name, pattern) or date_in(f"{path.absolute().parent.name}/{path.name}", pattern)
    if time is None:
        raise ValueError(f"{path} has no year in its lines or in its name; each line must be {_FORMS}")
    if (year := calendar_date(parse_time(time).readings[0].first)[0]) < 0:
        raise ValueError(f"{path} is dated {year}, and the years of n-grams must be 0 or later")
    return Layout(len(fields), False, year)


def parse_shard(path: Path, codec: str, layout: Layout, parser: NgramParser) -> Iterator[bytes]:
    """Run ``parser`` over a shard. After each block, yield the n-grams that it kept, one a line."""
    for block in _blocks(path, codec, layout):
        bad = parser.parse(block)
        if bad >= 0:
            line = block[bad : block.index(b"\n", bad)].decode(errors="replace")
            shown = line if len(line) < 100 else f"{line[:50]} ... {line[-40:]}"
            raise ValueError(
                f"{path}, line {parser.n_lines:,}: cannot read {shown!r}. Either the shard is cut short or damaged,"
                f" or it does not hold n-grams. Every line must be like the first, which must be {_FORMS}"
            )
        with naming(path):
            (ngrams := parser.take_text()).decode()
        yield ngrams


def _blocks(path: Path, codec: str, layout: Layout) -> Iterator[bytes]:
    """Yield UTF-8 in blocks of whole lines."""
    if codec != "utf-8-sig" or layout.n_numbers < 2:
        yield from (_whole(piece.encode(), path) for piece in read_pieces(path, codec))
        return
    # Google's shards are too large to decode, when most of their lines are not kept.
    with open_bytes(path) as file:
        block, is_large = file.read(PIECE).removeprefix(BOM_UTF8), False
        while block:
            block += file.readline(MAX_LINE_BYTES)
            whole = _whole(block, path)
            # A sample typed by hand may lack its last line feed, but a real shard has been cut.
            if is_large and whole is not block:
                raise EOFError("its last line is not finished")
            yield whole
            block, is_large = file.read(PIECE), True


def _whole(block: bytes, path: Path) -> bytes:
    if len(block) - block.rfind(b"\n", 0, -1) > MAX_LINE_BYTES:
        raise ValueError(f"{path} has a line of more than {MAX_LINE_BYTES:,} bytes, which is the limit for n-grams")
    return block if block.endswith(b"\n") else block + b"\n"

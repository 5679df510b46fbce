"""Makes a corpus of dated documents, read as one piece or dealt out to workers, and says what was left out."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from timevec.corpus.assembly import Assembly
from timevec.corpus.contents import Contents
from timevec.corpus.dating import Dating
from timevec.corpus.encoding import Builder
from timevec.corpus.fingerprints import fingerprint
from timevec.corpus.labels import typed
from timevec.corpus.pieces import Piece
from timevec.corpus.rules import Rules, describe_tokenizer, plain_phrases
from timevec.corpus.tokenize.phrases import PhraseJoiner, warn_if_none_joined
from timevec.corpus.tokenize.stream import AnyTokenizer, TokenStream
from timevec.readers.documents import Document, Skipped
from timevec.readers.files import Undecodable, refuse_mixed_encodings
from timevec.readers.listing import NOT_TEXT
from timevec.readers.parts import Reader, file_of
from timevec.support.cautions import warn
from timevec.support.parcels import require_visible
from timevec.support.progress import progress_bar
from timevec.support.saving import FilePath
from timevec.support.tasks import runner_of
from timevec.support.text import printable, printable_errors
from timevec.time.periods import Period


def build(
    documents: Iterable[Document],
    period: Period,
    time_format: str | None,
    tokenizer: AnyTokenizer,
    phrases: Any,
    sentence_per_line: bool | None,
    keep_text: bool,
    executor: Any = None,
    work_folder: FilePath | None = None,
    *,
    keys: Iterable[Any] | None = None,
) -> Contents:
    """Encode ``documents``, and warn of whatever was left out. ``keys`` are those of the mapping that they are from.

    Times that look like placeholders or two-digit years are refused in files and tables, and elsewhere warned of.
    """
    reader = documents if isinstance(documents, Reader) else None
    skipped, layer, strict = (reader.skipped, reader.options.layer, True) if reader else (Skipped(), "form", False)

    def new_builder(own_skipped: Skipped, whole: bool = False) -> Builder:
        stream = TokenStream(tokenizer, sentence_per_line, keep_text)
        return Builder(Dating(period, time_format, keys, strict), stream, own_skipped, whole)

    builder = new_builder(skipped, whole=True)
    rules = Rules(describe_tokenizer(tokenizer), plain_phrases(phrases), sentence_per_line, None, time_format, layer)
    if isinstance(rules.tokenizer, str):
        rules = replace(rules, fingerprint=fingerprint(tokenizer))
    joiner = None if phrases is None else PhraseJoiner(rules.phrases, builder.stream.split)
    with runner_of(1, executor, work_folder) as runner:
        assembly = Assembly(runner)
        with printable_errors():
            try:
                if reader is None or executor is None:
                    with progress_bar("Reading", "documents", documents, delay=5) as progress:
                        assembly.add(builder.encode(progress))
                else:
                    _read_parts(reader, builder, new_builder, assembly)
            except Undecodable:
                if reader is not None:
                    refuse_mixed_encodings(reader.sources, reader.options.codec)
                raise
            doubts = builder.dating.doubts()
            if skipped.examples and not assembly.uses.any():
                counted = [f"skipped {what}: {n:,}" for what, n in skipped.items() if what not in skipped.examples]
                cause = "there is no text in a format that is read" if skipped[NOT_TEXT] else "the corpus is empty"
                raise ValueError(f"{cause} ({'; '.join([*skipped.messages(), *counted])})")
        timeline, slot_periods = builder.dating.finish()
        for piece in assembly.pieces:
            piece.periods = slot_periods[piece.periods]
        assembly.words = builder.stream.tokenizer.words(assembly.words, assembly.uses)
        left_out = dict(sorted(skipped.items()))  # in one order, however the reading was divided
        contents = (assembly if joiner is None else _with_phrases(assembly, joiner)).finish(timeline, left_out)
    if contents.originals is not None:
        cells = contents.originals.cells
        cells.update({name: typed(cells[name], name) for name in contents.columns})
    for message in (*skipped.messages(), *doubts, *builder.totals.cautions()):
        warn(printable(message))
    rules = rules if builder.totals.text_size else replace(rules, tokenizer=None, fingerprint=None)
    return contents._with(rules=rules.with_period(period, timeline))


def _read_parts(reader: Reader, whole: Builder, new_builder: Callable[[Skipped], Builder], assembly: Assembly) -> None:
    """Have each part encoded by a worker, and judge here what depends on the ``whole``."""
    parts, runner = reader.parts(), assembly.runner
    results = runner.map(partial(_encode, new_builder, runner.folder), parts)
    with progress_bar("Reading", "parts", results, total=len(parts), delay=5) as progress:
        for piece, totals, dating, skipped, tally in progress:
            piece.periods, piece.first_position = whole.dating.absorb(dating), reader.n_positions
            assembly.add(piece)
            whole.totals.absorb(totals)
            whole.totals.refuse_unspaced(is_end=False)
            reader.skipped.absorb(skipped)
            reader.absorb(tally)
    whole.totals.refuse_unspaced(is_end=True)
    reader.conclude()


def _encode(new_builder: Callable[[Skipped], Builder], folder: Path | None, part: Reader) -> tuple[Any, ...]:
    for file in dict.fromkeys(map(file_of, part.sources)):
        require_visible(file, "keep the texts")
    builder = new_builder(part.skipped)
    return builder.encode(part.documents(), folder), builder.totals, builder.dating, part.skipped, part.tally


def _with_phrases(assembly: Assembly, joiner: PhraseJoiner) -> Assembly:
    joined, words, folder = Assembly(assembly.runner), assembly.words, assembly.runner.folder

    def join(item: tuple[Piece, np.ndarray]) -> Piece:
        (old, word_ids), (draft, slots, *_) = item, item[0].open()
        draft.words = [words[word] for word in word_ids.tolist()]
        joiner.join(draft)
        piece = Piece(draft, slots, len(old.periods), folder=folder)
        piece.periods, piece.first_position = old.periods, old.first_position
        return piece

    for piece in assembly.runner.map(join, list(zip(assembly.pieces, assembly.word_ids(), strict=True))):
        joined.add(piece)
    warn_if_none_joined(assembly.uses.sum(), joined.uses.sum())
    return joined

"""Makes a corpus of dated documents, on this machine or on a cluster, and says what was left out."""

import warnings
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from timevec.corpus.cluster_builder import ClusterBuilder
from timevec.corpus.contents import Contents
from timevec.corpus.dating import Dating
from timevec.corpus.encoding import Builder
from timevec.corpus.fingerprints import fingerprint
from timevec.corpus.rules import Rules, describe_tokenizer, plain_phrases
from timevec.corpus.tokenize.phrases import PhraseJoiner
from timevec.corpus.tokenize.splitting import AnyTokenizer, Splitter
from timevec.readers.documents import Document, Skipped
from timevec.readers.files import Undecodable, refuse_mixed_encodings
from timevec.readers.listing import NOT_TEXT
from timevec.readers.parts import Reader
from timevec.support.tasks import Runner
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
    *,
    keys: Iterable[Any] | None = None,
    runner: Runner | None = None,
) -> Contents:
    """Encode ``documents``, and warn of whatever was left out. ``keys`` are those of the mapping that they are from.

    Times that look like placeholders or two-digit years are refused in files and tables, and elsewhere warned of.
    """
    reader = documents if isinstance(documents, Reader) else None
    skipped, layer, strict = (reader.skipped, reader.options.layer, True) if reader else (Skipped(), "form", False)
    dating, splitter = Dating(period, time_format, keys, strict), Splitter(tokenizer, sentence_per_line, keep_text)
    rules = Rules(describe_tokenizer(tokenizer), plain_phrases(phrases), sentence_per_line, None, time_format, layer)
    if isinstance(rules.tokenizer, str):
        rules = replace(rules, fingerprint=fingerprint(tokenizer))
    joiner = None if phrases is None else PhraseJoiner(rules.phrases, splitter.split)

    def new_builder(own_skipped: Skipped) -> Builder:
        own_splitter = Splitter(tokenizer, sentence_per_line, keep_text)
        return Builder(Dating(period, time_format, keys, strict), own_splitter, own_skipped, whole=False)

    builder: Builder | ClusterBuilder
    if runner is not None and runner.folder is not None:
        builder = ClusterBuilder(runner, runner.folder, dating, splitter, new_builder)
    else:
        builder = Builder(dating, splitter, skipped)
    with printable_errors():
        try:
            builder.read(documents)  # type: ignore[arg-type]
        except Undecodable:
            if reader is not None:
                refuse_mixed_encodings(reader.sources, reader.options.codec)
            raise
        doubts = dating.doubts()
        if skipped.examples and not builder.totals.n_sentences:
            counted = [f"skipped {what}: {count:,}" for what, count in skipped.items() if what not in skipped.examples]
            cause = "there is no text in a format that is read" if skipped[NOT_TEXT] else "the corpus is empty"
            raise ValueError(f"{cause} ({'; '.join([*skipped.messages(), *counted])})")
    contents = builder.finish(joiner)
    for message in (*skipped.messages(), *doubts, *builder.totals.cautions()):
        warnings.warn(printable(message), stacklevel=3)
    rules = rules if builder.totals.text_size else replace(rules, tokenizer=None, fingerprint=None)
    return replace(contents, rules=rules.with_period(period, contents.timeline))

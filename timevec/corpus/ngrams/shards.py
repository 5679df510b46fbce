"""The work done on one shard, wherever it runs: total its uses, or sample and encode it."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from timevec.corpus.spool import Spool
from timevec.corpus.tokenize.tokenizer import Tokenizer
from timevec.corpus.vocabulary import check_token_count, check_word_count
from timevec.readers._ngram_parser import NgramParser
from timevec.readers.ngram_lines import layout_of, parse_shard
from timevec.support import array_file
from timevec.support.threads import stop_if_cancelled

KIND = "n-gram shard"
VERSION = 1


@dataclass(frozen=True)
class Scan:
    """One pass over the shards. See `NgramParser` for ``periods`` and ``bounds``."""

    periods: np.ndarray
    bounds: np.ndarray | None
    seed: int
    codec: str
    pattern: re.Pattern[str] | None

    def fingerprint(self) -> str:
        """Return a digest of everything, besides the shard, that its output depends on."""
        bounds = b"totals" if self.bounds is None else self.bounds.tobytes()
        rest = repr((VERSION, self.seed, self.codec, self.pattern and self.pattern.pattern))
        return hashlib.sha256(self.periods.tobytes() + bounds + rest.encode()).hexdigest()

    def __call__(self, shard: Path, output: Path) -> None:
        """Read ``shard`` and write ``output``, which appears whole or not at all."""
        layout = layout_of(shard, self.codec, self.pattern)
        parser, encoder = NgramParser(*layout, self.periods, self.bounds, self.seed), Tokenizer().encoder()
        spools = {name: Spool(array.dtype) for name, array in parser.take_entries().items()}
        spools |= {"tokens": Spool(np.int32), "ngram_starts": Spool(np.int64, [0])}
        for ngrams in parse_shard(shard, self.codec, layout, parser):
            stop_if_cancelled()
            if not ngrams:
                continue
            try:
                encoder.add_lines(ngrams)
            except ValueError as error:
                raise ValueError(f"{shard}: {error}") from error
            check_word_count(len(encoder.spellings))
            tokens, ends, _ = encoder.take()
            for name, array in {"tokens": tokens, "ngram_starts": ends, **parser.take_entries()}.items():
                spools[name].append(array)
        check_token_count(parser.period_uses.sum())
        arrays = {name: spool.finish() for name, spool in spools.items()}
        arrays["period_uses"] = parser.period_uses[: self.periods.max() + 1]
        arrays["spellings"] = np.frombuffer(b"\n".join(encoder.spellings.keys()), np.uint8)
        skipped = {"rows with part-of-speech tags": parser.n_tagged, "entries of other years": parser.n_outside}
        array_file.write(output, KIND, VERSION, skipped, arrays)


def read_output(output: Path) -> tuple[dict[str, int], dict[str, np.ndarray]]:
    """Return what a `Scan` skipped in a shard, and its arrays."""
    return array_file.read(output, KIND, VERSION, mmap=True)

"""A pass over shards that totals their uses, or samples and encodes them. A killed pass resumes."""

import getpass
import hashlib
import os
import re
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from timevec.corpus.spool import Spool
from timevec.corpus.tokenize.tokenizer import Tokenizer
from timevec.corpus.vocabulary import check_token_count, check_word_count
from timevec.readers._ngram_parser import NgramParser
from timevec.readers.ngram_lines import layout_of, parse_shard
from timevec.support import array_file
from timevec.support.parcels import require_visible
from timevec.support.progress import progress_bar
from timevec.support.saving import FilePath, protect
from timevec.support.tasks import Runner, scratch
from timevec.support.threads import stop_if_cancelled

KIND = "n-gram shard"
VERSION = 1
_SECONDS_WORTH_KEEPING = 10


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
        bounds = None if self.bounds is None else self.bounds.tobytes()
        pattern = self.pattern and self.pattern.pattern
        return _digest(VERSION, self.periods.tobytes(), bounds, self.seed, self.codec, pattern)

    def __call__(self, shard: Path, output: Path) -> None:
        """Read ``shard`` and write ``output``, which appears whole or not at all."""
        require_visible(shard, "keep the shards")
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


@contextmanager
def shard_folder(work_folder: FilePath | None, job: object) -> Iterator[Path]:
    """Yield a private folder for finished shards, which is the same whenever ``job`` has the same repr.

    It is removed at the end. After a failure it stays if it holds any, unless it is in the temporary folder and they
    are only a moment's work.
    """
    user = os.getuid() if hasattr(os, "getuid") else getpass.getuser()
    folder = scratch(work_folder) / f"timevec-ngrams-{_digest(user, job)}"
    is_resumed, started = folder.exists(), time.monotonic()
    folder.mkdir(0o700, exist_ok=True)
    # The name can be guessed. A network file system may rename users, so a new file shows who we are there.
    with tempfile.TemporaryFile(dir=folder) as ours:
        if folder.lstat().st_uid != os.fstat(ours.fileno()).st_uid:
            raise PermissionError(f"{folder} belongs to another user; choose another place with work_folder=")
    try:
        yield folder
    except BaseException as error:
        is_wanted = work_folder is not None or is_resumed or time.monotonic() - started > _SECONDS_WORTH_KEEPING
        if is_wanted and any(folder.glob("*.shard")):
            error.add_note(f"Finished shards are kept in {folder}, and the same call will resume from them.")
        else:
            shutil.rmtree(folder, ignore_errors=True)
        raise
    shutil.rmtree(folder, ignore_errors=True)


def map_shards(scan: Scan, shards: list[Path], folder: Path, runner: Runner, label: str | None) -> list[Path]:
    """Run ``scan`` on each shard that has no output yet, and return all outputs. ``label`` names the progress bar."""
    fingerprint, sizes, outputs = scan.fingerprint(), {}, {}
    for shard in shards:
        protect(shard)  # which other processes may read
        stat = shard.stat()
        sizes[shard] = stat.st_size
        outputs[shard] = folder / f"{_digest(fingerprint, str(shard), stat.st_size, stat.st_mtime_ns)}.shard"
    # With the largest first, no worker is left with a long shard at the end.
    waiting = sorted((shard for shard in shards if not outputs[shard].exists()), key=lambda shard: -sizes[shard])
    total = sum(sizes.values())
    done = total - sum(sizes[shard] for shard in waiting)
    with progress_bar(label or "", "bytes", total=total, initial=done, delay=3, shown=label is not None) as bar:
        results = runner.map(lambda paths: scan(*paths), [(shard, outputs[shard]) for shard in waiting])
        for shard, _ in zip(waiting, results, strict=True):
            bar.update(sizes[shard])
    return list(outputs.values())


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:24]

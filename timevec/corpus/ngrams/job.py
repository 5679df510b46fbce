"""Builds a corpus from n-gram shards: a pass to total each period if there is a sample to draw, then one to encode."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from timevec.corpus.assembly import assemble
from timevec.corpus.contents import AnyCorpus
from timevec.corpus.dating import positions_in
from timevec.corpus.ngrams.merge import merge
from timevec.corpus.ngrams.shards import Scan, map_shards, read_output, shard_folder
from timevec.corpus.rules import Rules
from timevec.corpus.tokenize.phrases import PhraseJoiner
from timevec.corpus.tokenize.tokenizer import Tokenizer
from timevec.readers._ngram_parser import N_YEARS
from timevec.readers.files import text_codec
from timevec.readers.listing import find_files
from timevec.readers.path_dates import compile_pattern
from timevec.support import checks
from timevec.support.array_file import FilePath
from timevec.support.machine import usable_cores
from timevec.support.tasks import Runner
from timevec.support.text import printable_errors
from timevec.time import days
from timevec.time.periods import Binning, Period, Timeline

MAX_PER_PERIOD = 10**9


def from_ngrams(
    cls: type[AnyCorpus],
    files: FilePath | Iterable[FilePath],
    period: Period = None,
    *,
    per_period: int | None = None,
    years: tuple[int, int] | None = None,
    seed: int = 1,
    executor: Any = None,
    work_folder: FilePath | None = None,
    pattern: str | None = None,
    encoding: str = "utf-8",
    tokenizer: Tokenizer | None = None,
    phrases: Any = None,
    progress: bool = True,
) -> AnyCorpus:
    """Read Google Books n-grams (2009, 2012 or 2020), or files of plain n-grams with the year in their names.

    Parameters
    ----------
    files : path, glob, folder or list of those
    per_period : int, optional
        Draw this many uses from each period, so an n-gram's chance follows its count. By default all are kept.
    years : (first, last), optional
        Read only these years.
    seed : int
        With the files' content, this alone decides the sample.
    executor : Dask Client or concurrent.futures.Executor, optional
        Where shards are read. By default, a thread on each core.
    work_folder : path, optional
        Where finished shards are kept until the end, so that the same call resumes after a kill. Every worker must
        be able to reach it. By default it is the temporary folder.
    progress : bool
        Whether a long scan shows a progress bar.

    The other parameters are those of `from_folder`.
    """
    if per_period is not None:
        checks.whole_number("per_period", per_period, 1, MAX_PER_PERIOD)
    checks.whole_number("seed", seed, 0, 2**64 - 1)
    if not isinstance(tokenizer := tokenizer or Tokenizer(), Tokenizer):
        raise TypeError(f"n-grams are split already, so tokenizer must be a Tokenizer, got {tokenizer!r}")
    binning = Binning(period)
    timeline, periods = _periods_by_year(binning, years)
    rules = Rules.of(tokenizer, phrases)
    joiner = None if rules.phrases is None else PhraseJoiner(rules.phrases, tokenizer)
    scan = Scan(periods, None, 0, text_codec(encoding), compile_pattern(pattern))
    shards = [path.absolute() for path in find_files(files)]
    job = shards, scan.fingerprint(), per_period, seed
    with printable_errors(), shard_folder(work_folder, job) as folder:
        # Decompression and parsing release the GIL, so without an executor threads will do.
        runner = Runner(usable_cores(), executor, folder)
        bounds = np.ones((len(timeline), 2))
        if per_period is not None:
            outputs = map_shards(scan, shards, folder, runner, "Counting" if progress else None)
            uses = sum((read_output(output)[1]["period_uses"] for output in outputs), np.zeros(periods.max() + 1))
            bounds = _key_bounds(uses, per_period)
        scan = replace(scan, bounds=bounds, seed=seed)
        outputs = map_shards(scan, shards, folder, runner, "Encoding" if progress else None)
        draft, used = merge(outputs, len(timeline), per_period, tokenizer)
        spans = [timeline.spans[period] for period in used]
        timeline = binning.timeline(spans)
        contents = assemble(draft, positions_in(timeline, spans), timeline, joiner=joiner)
    return cls._holding(contents, rules=rules.with_period(period, timeline))


def _periods_by_year(binning: Binning, years: Any) -> tuple[Timeline, np.ndarray]:
    """Return every period that there could be, and each year's position among them (-1 for none)."""
    if years is None:
        years = (0, N_YEARS - 1)
    if not isinstance(years, tuple | list) or len(years) != 2:
        raise ValueError(f"years must be the first and the last year to read, such as (1900, 1999), got {years!r}")
    first = checks.whole_number("the first of years", years[0], 0, N_YEARS - 1)
    last = checks.whole_number("the last of years", years[1], first, N_YEARS - 1)
    try:
        spans = {year: span for year in range(first, last + 1) if (span := binning.place(days.years(year, year)))}
    except ValueError:
        raise ValueError("n-grams are dated by year, so period must be made of whole years") from None
    if not spans:
        raise ValueError(f"none of the years {first} to {last} is in the spans of period=")
    timeline = binning.timeline(spans.values())
    return timeline, positions_in(timeline, map(spans.get, range(N_YEARS)))


def _key_bounds(uses: np.ndarray, size: int) -> np.ndarray:
    """Return bounds on the ``size``-th smallest of each period's uniform keys, which fail less than once in 10**13."""
    margin = 8 * math.sqrt(size) + 30
    bounds = np.array([size - margin, size + margin]) / np.maximum(uses, 1)[:, None]
    bounds[uses <= size] = 1
    return bounds.clip(0, 1)

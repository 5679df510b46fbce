"""Builds a corpus from n-gram shards: a pass to total each period if there is a sample to draw, then one to encode."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from timevec.corpus.assembly import assemble
from timevec.corpus.contents import Contents, Draft
from timevec.corpus.ngrams.merge import merge
from timevec.corpus.ngrams.shard_map import map_shards, shard_folder
from timevec.corpus.ngrams.shards import Scan, read_output
from timevec.corpus.rules import Rules, describe_tokenizer, plain_phrases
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


def read_ngrams(
    files: Any,
    period: Period,
    per_period: int | None,
    years: tuple[int, int] | None,
    seed: int,
    executor: Any,
    work_folder: FilePath | None,
    pattern: str | None,
    encoding: str,
    tokenizer: Tokenizer,
    phrases: Any,
    progress: bool,
) -> Contents:
    """Return the corpus of the shards that ``files`` names. The arguments are those of `Corpus.from_ngrams`."""
    if per_period is not None:
        checks.whole_number("per_period", per_period, 1, MAX_PER_PERIOD)
    checks.whole_number("seed", seed, 0, 2**64 - 1)
    if not isinstance(tokenizer, Tokenizer):
        raise TypeError(f"n-grams are split already, so tokenizer must be a Tokenizer, got {tokenizer!r}")
    binning = Binning(period)
    timeline, periods = _periods_by_year(binning, years)
    rules = Rules(describe_tokenizer(tokenizer), plain_phrases(phrases))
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
        draft = merge(outputs, timeline, per_period, tokenizer)
        _drop_unused_periods(draft, binning)
        if joiner is not None:
            joiner.join(draft)
        draft.rules = rules.with_period(period, draft.timeline)
        return assemble(draft)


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
    positions = {span: position for position, span in enumerate(timeline.spans)}
    periods = np.full(N_YEARS, -1, np.int32)
    periods[list(spans)] = [positions[span] for span in spans.values()]
    return timeline, periods


def _key_bounds(uses: np.ndarray, size: int) -> np.ndarray:
    """Return bounds on the ``size``-th smallest of each period's uniform keys, which fail less than once in 10**13."""
    margin = 8 * math.sqrt(size) + 30
    bounds = np.array([size - margin, size + margin]) / np.maximum(uses, 1)[:, None]
    bounds[uses <= size] = 1
    return bounds.clip(0, 1)


def _drop_unused_periods(draft: Draft, binning: Binning) -> None:
    used = [draft.timeline.spans[period] for period in draft.document_periods]
    draft.timeline = binning.timeline(used)
    positions = {span: position for position, span in enumerate(draft.timeline.spans)}
    draft.document_periods = np.array([positions[span] for span in used], np.int32)

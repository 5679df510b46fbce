"""What a model learns from its corpus so that its counts alone can tell which words arrive, and date a text.

How far the clues to a date can be trusted is found by dating excerpts with their own witnesses left out.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import log_softmax

from timevec.contexts import Design
from timevec.contexts.counting import count_labels, count_words
from timevec.corpus import Corpus
from timevec.corpus.assembly import count_ids
from timevec.support.tasks import Runner
from timevec.support.threads import one_blas_thread
from timevec.vectors.arrivals import WITNESSES
from timevec.vectors.clues import N_CLASSES, N_SCALES, Calibration, Floats, Slots, clues_of, damped

Places = NDArray[np.intp]

_FOLDS = 10
_FEWEST_RUNS = 25
_WITNESSES_IN_A_RUN = 20
_SHORT, _LONG = {10: 800, 60: 800}, {300: 800, 1500: 100}  # how many excerpts of each length
_FEWEST_EXCERPTS = 30
_PULL_TOGETHER = 100.0  # on the weights' differences; from 100 to 1,000 does equally well on speeches and novels
_PULL_TO_DEFAULT = 1.0  # decides only where the excerpts cannot, as when each is dated without fail
_LEAST_FACTOR = 0.01  # where nothing is sure the periods are almost equally likely, but they keep their order
_IMPOSSIBLE = -1e4


class _Trials(NamedTuple):
    """Excerpts as the other folds see them."""

    sums: Floats  # (excerpts, slots, weights): of their words' clues
    offsets: Floats  # (excerpts, slots): rules out a slot that has no text but the excerpt's own fold's
    answers: Places
    sizes: Floats


def frequency_extras(corpus: Corpus, words: list[str], design: Design, runner: Runner) -> dict[str, np.ndarray]:
    """Return the extra arrays for a model of ``words`` that was trained on ``corpus``."""
    rows, n_witnesses = corpus.rows_in(words), np.zeros(len(words), np.int32)
    if design.by_sentence:
        counted = count_ids(corpus.tokens, corpus.sentence_starts, None, len(rows)) // 5  # one use is in five 5-grams
    else:
        counted = count_labels(corpus, design.starts, design.witnesses, runner)
    n_witnesses[rows[rows >= 0]] = counted[rows >= 0]
    with one_blas_thread():
        return {WITNESSES: n_witnesses} | ({} if design.by_sentence else _calibration(corpus, words, design, runner))


def _calibration(corpus: Corpus, words: list[str], design: Design, runner: Runner) -> dict[str, np.ndarray]:
    """Fit the clues' weights and a factor for each length of text; nothing if the corpus has too few witnesses."""

    def held_out(labels: NDArray[np.int32], wanted: dict[int, int]) -> dict[int, _Trials]:
        return _hold_out(corpus, words, replace(design, witnesses=labels), wanted, runner)

    # A few words show their subject more than their speaker. Witnesses that were found from the text may follow its
    # subjects, and to leave those out would hide what a short text is dated by.
    apart = design.witnesses if design.are_given else np.arange(len(design.witnesses), dtype=np.int32)
    tried, fitted = held_out(_bundles(apart, design.starts), _SHORT) | held_out(design.witnesses, _LONG), {}
    for length, trials in list(tried.items())[:3]:  # the longest excerpts are too few for weights of their own
        start = Calibration.default().weights_for(trials.sizes.mean()).ravel()
        fitted[length] = _fit(trials, start, _PULL_TOGETHER * (np.eye(len(start)) - 1 / len(start)))
    # The factors decide how sure an answer is, so they get a sterner trial where the speakers are not known.
    if not design.are_given:
        tried = held_out(_runs(corpus, design), _SHORT | _LONG) or held_out(design.witnesses, _SHORT | _LONG)
    if not (tried and fitted):
        return {}
    weights, factors = np.array([fitted.get(length, fitted[max(fitted)]) for length in tried]), []
    for trials, own in zip(tried.values(), weights.astype(np.float32), strict=True):
        factors.append(max(_fit(trials._replace(sums=trials.sums @ own[:, None]), np.ones(1), 0)[0], _LEAST_FACTOR))
    sizes = np.maximum.accumulate([float(trials.sizes.mean()) for trials in tried.values()])
    return Calibration(weights.reshape(-1, N_CLASSES, N_SCALES), sizes, np.array(factors)).as_extras()


def _bundles(labels: NDArray[np.int32], starts: np.ndarray) -> NDArray[np.int32]:
    """Join witnesses as short as a headline with the next ones, so that several can make an excerpt."""
    tokens = np.bincount(labels, np.diff(starts))
    return np.unique((tokens.cumsum() - tokens) // (2 * max(_SHORT)), return_inverse=True)[1].astype(np.int32)[labels]


def _runs(corpus: Corpus, design: Design) -> NDArray[np.int32]:
    """Label runs of pieces that follow each other in time, and keep each witness in one.

    The witnesses that are found from the text may follow its subjects, and leave one speaker in several. A period
    with many witnesses has many speakers, so no run takes much of it.
    """
    documents = corpus.sentence_starts[corpus.document_starts].searchsorted(design.starts[:-1], side="right") - 1
    order, periods = np.argsort(corpus.document_order[documents], kind="stable"), design.periods + 1
    pairs = np.unique(design.witnesses.astype(np.int64) * (periods.max() + 1) + periods) % (periods.max() + 1)
    n_runs = np.bincount(pairs) / _WITNESSES_IN_A_RUN
    steps = np.maximum(_FEWEST_RUNS / len(order), n_runs[periods] / np.bincount(periods)[periods])
    runs = np.empty(len(order))
    runs[order] = np.cumsum(steps[order])
    return (np.bincount(design.witnesses, runs) / np.bincount(design.witnesses)).astype(np.int32)[design.witnesses]


def _draw(design: Design, cells: np.ndarray, wanted: dict[int, int]) -> Iterator[tuple[Places, Places]]:
    """Yield, for each length, the positions of the tokens of evenly spaced excerpts (a row each), and their cells.

    As many are from each witness. One may run through neighbouring pieces of a witness.
    """
    firsts = np.flatnonzero(np.diff(design.witnesses, prepend=-1) | np.diff(cells, prepend=-2))
    starts = design.starts[firsts]
    sizes, labels = np.diff(starts, append=design.starts[-1]), design.witnesses[firsts]
    for length, most in wanted.items():
        runs = np.flatnonzero((sizes >= length) & (cells[firsts] >= 0))
        count = min(most, sizes[runs].sum() // length)
        # A length that few texts reach would be judged by an odd few.
        if count < _FEWEST_EXCERPTS or 4 * sizes[runs].sum() < sizes.sum():
            break
        reached = np.append(0, np.cumsum(sizes[runs] / np.bincount(labels[runs], sizes[runs])[labels[runs]]))
        places = np.interp((np.arange(count) + 0.5) / count * reached[-1], reached, np.arange(len(reached)))
        runs = runs[places.astype(np.intp)]
        begins = starts[runs] + (places % 1 * (sizes[runs] - length + 1)).astype(np.int64)
        yield begins[:, None] + np.arange(length), cells[firsts[runs]]


def _hold_out(
    corpus: Corpus, words: list[str], design: Design, wanted: dict[int, int], runner: Runner
) -> dict[int, _Trials]:
    """Return the trials of each ``wanted`` length that has enough of them. A cell is one slot in one fold."""
    slots, rows = Slots.of(corpus.timeline, corpus.period_tokens), corpus.rows_in(words)
    n_slots = len(slots.positions)
    cells = (design.witnesses % _FOLDS * n_slots + slots.of_period[design.periods]).astype(np.int32)
    cells[design.periods < 0] = -1
    if not (drawn := list(_draw(design, cells, wanted))):
        return {}
    lengths = np.concatenate([np.full(*positions.shape) for positions, _ in drawn])
    folds, answers = np.divmod(np.concatenate([own for _, own in drawn]), n_slots)
    found = rows[corpus.tokens[np.concatenate([positions.ravel() for positions, _ in drawn])]]
    is_used = np.bincount(found + 1, minlength=len(words) + 1)[1:] > 0
    columns, n_used = np.append(np.where(is_used, np.cumsum(is_used) - 1, -1), -1).astype(np.int32), int(is_used.sum())
    places = np.repeat(np.arange(len(lengths)), lengths)[found >= 0], columns[found[found >= 0]]
    all_bags = csr_array((np.ones(len(places[0]), np.float32), places), (len(lengths), n_used))
    all_bags.data = damped(all_bags.data)
    counts = count_words(corpus, design.starts, cells, columns[rows], (_FOLDS * n_slots, n_used), runner)
    counts = counts.reshape(_FOLDS, n_slots, n_used)
    tokens = np.bincount(cells + 1, np.diff(design.starts), _FOLDS * n_slots + 1)[1:].reshape(_FOLDS, n_slots)
    all_counts, offsets = counts.sum(axis=0), np.zeros((len(lengths), n_slots), np.float32)
    sums = np.zeros((*offsets.shape, N_CLASSES, N_SCALES), np.float32)
    for fold in np.unique(folds).tolist():
        own, others = np.flatnonzero(folds == fold), (tokens.sum(axis=0) - tokens[fold]).astype(np.float32)
        offsets[own] = _IMPOSSIBLE * (others == 0)
        if not others.any():
            continue
        own_bags = all_bags[own]
        used = np.flatnonzero(np.bincount(own_bags.indices))
        log_ratios, classes = clues_of((all_counts[:, used] - counts[fold][:, used]).T, others, slots.positions)
        bags, table = own_bags[:, used], log_ratios.reshape(len(used), N_SCALES * n_slots)
        for column, marks in enumerate(classes.T):
            marked = csr_array((bags.data * marks[bags.indices], bags.indices, bags.indptr), bags.shape, copy=True)
            marked.eliminate_zeros()
            sums[own, :, column] = (marked @ table).reshape(-1, N_SCALES, n_slots).transpose(0, 2, 1)
        distances = np.abs(slots.positions - slots.positions[answers[own], None]) + 2 * (others == 0)
        answers[own] = distances.argmin(axis=1)
    trials = _Trials(sums.reshape(*offsets.shape, -1), offsets, answers, all_bags.sum(axis=1))
    is_telling = (np.count_nonzero(offsets == 0, axis=1) > 1) & (trials.sizes > 0)
    chosen = {length: is_telling & (lengths == length) for length in wanted}
    return {n: _Trials(*(array[own] for array in trials)) for n, own in chosen.items() if own.sum() >= _FEWEST_EXCERPTS}


def _fit(trials: _Trials, start: np.ndarray, penalty: np.ndarray | float) -> np.ndarray:
    """The weights under which the right answers are likeliest, less a quadratic ``penalty`` for leaving ``start``."""
    each, penalty = np.arange(len(trials.answers)), penalty + _PULL_TO_DEFAULT * np.eye(len(start))
    sums = (trials.sums - trials.sums[each, trials.answers][:, None]).reshape(-1, len(start)).astype(np.float64)

    def loss_and_slope(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax((sums @ weights).reshape(len(each), -1) + trials.offsets, axis=1)
        pull = penalty @ (weights - start)
        return (weights - start) @ pull / 2 - logs[each, trials.answers].sum(), pull + np.exp(logs).ravel() @ sums

    return minimize(loss_and_slope, np.zeros(len(start)), jac=True, method="BFGS", options={"gtol": 0.01}).x

"""How far the clues to a text's date can be trusted: excerpts are dated with their own witnesses left out."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import log_softmax

from timevec.contexts import Design
from timevec.contexts.counting import count_words
from timevec.corpus import Corpus
from timevec.support.tasks import Runner
from timevec.support.threads import one_blas_thread
from timevec.vectors.clues import N_CLASSES, N_SCALES, Calibration, Clues, Floats, Slots, damped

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


class _Excerpts(NamedTuple):
    bags: csr_array  # (excerpts, words)
    pieces: Places
    lengths: Places


class _Trials(NamedTuple):
    """Excerpts as the other folds see them."""

    sums: Floats  # (excerpts, slots, weights): of their words' clues
    offsets: Floats  # (excerpts, slots): rules out a slot that has no text but the excerpt's own fold's
    answers: Places
    lengths: Places
    sizes: Floats

    def take(self, chosen: np.ndarray) -> "_Trials":
        return _Trials(*(array[chosen] for array in self))


def calibrate(corpus: Corpus, words: list[str], design: Design, runner: Runner) -> Calibration | None:
    """Fit the clues' weights and a factor for each length of text; None if the corpus has too few witnesses."""
    if design.by_sentence:
        return None

    def held_out(labels: NDArray[np.int32], wanted: dict[int, int]) -> dict[int, _Trials]:
        return _try(corpus, words, replace(design, witnesses=labels), wanted, runner)

    with one_blas_thread():
        # A few words show their subject more than their speaker. Witnesses that were found from the text may follow its
        # subjects, and to leave those out would hide what a short text is dated by.
        apart = design.witnesses if design.are_given else np.arange(len(design.witnesses), dtype=np.int32)
        tried = held_out(_bundles(apart, design.starts), _SHORT) | held_out(design.witnesses, _LONG)
        # The longest excerpts are too few for weights of their own.
        fitted = {length: _fit_weights(trials) for length, trials in list(tried.items())[:3]}
        # The factors decide how sure an answer is, so they get a sterner trial where the speakers are not known.
        if not design.are_given:
            tried = held_out(_runs(corpus, design), _SHORT | _LONG) or held_out(design.witnesses, _SHORT | _LONG)
        if not (tried and fitted):
            return None
        weights = np.array([fitted.get(length, fitted[max(fitted)]) for length in tried])
        factors = np.array(list(map(_fit_factor, tried.values(), weights)))
    sizes = np.maximum.accumulate([float(trials.sizes.mean()) for trials in tried.values()])
    return Calibration(weights.reshape(-1, N_CLASSES, N_SCALES), sizes, factors)


def _try(
    corpus: Corpus, words: list[str], design: Design, wanted: dict[int, int], runner: Runner
) -> dict[int, _Trials]:
    """Return the trials of each ``wanted`` length that has enough of them."""
    slots, rows = Slots.of(corpus.timeline, corpus.period_tokens), corpus.rows_in(words)
    cells = design.witnesses % _FOLDS * len(slots.positions) + slots.of_period[design.periods]
    cells[design.periods < 0] = -1
    if (excerpts := _draw(corpus, rows, len(words), design, cells, wanted)) is None:
        return {}
    trials = _hold_out(corpus, rows, design.starts, cells, slots, excerpts, runner)
    is_telling = (np.count_nonzero(trials.offsets == 0, axis=1) > 1) & (trials.sizes > 0)
    by_length = {length: is_telling & (trials.lengths == length) for length in wanted}
    return {length: trials.take(chosen) for length, chosen in by_length.items() if chosen.sum() >= _FEWEST_EXCERPTS}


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


def _draw(
    corpus: Corpus, rows: np.ndarray, n_words: int, design: Design, cells: Places, wanted: dict[int, int]
) -> _Excerpts | None:
    """Take evenly spaced excerpts, as many from each witness. One may run through neighbouring pieces of a witness."""
    firsts = np.flatnonzero(np.diff(design.witnesses, prepend=-1) | np.diff(cells, prepend=-2))
    starts = design.starts[firsts]
    sizes, labels = np.diff(starts, append=design.starts[-1]), design.witnesses[firsts]
    positions, pieces, lengths = [], [], []
    for length, most in wanted.items():
        runs = np.flatnonzero((sizes >= length) & (cells[firsts] >= 0))
        count = min(most, sizes[runs].sum() // length)
        # A length that few texts reach would be judged by an odd few.
        if count < _FEWEST_EXCERPTS or 4 * sizes[runs].sum() < sizes.sum():
            break
        reached = np.append(0, np.cumsum(sizes[runs] / np.bincount(labels[runs], sizes[runs])[labels[runs]]))
        turns, parts = np.divmod(
            np.interp((np.arange(count) + 0.5) / count * reached[-1], reached, np.arange(len(reached))), 1
        )
        runs = runs[turns.astype(np.intp)]
        begins = starts[runs] + (parts * (sizes[runs] - length + 1)).astype(np.int64)
        positions.append((begins[:, None] + np.arange(length)).ravel())
        pieces.append(firsts[runs])
        lengths.append(np.full(count, length))
    if not positions:
        return None
    found, all_lengths = rows[corpus.tokens[np.concatenate(positions)]], np.concatenate(lengths)
    places = np.repeat(np.arange(len(all_lengths)), all_lengths)[found >= 0], found[found >= 0]
    bags = csr_array((np.ones(len(places[0]), np.float32), places), (len(all_lengths), n_words))
    bags.data = damped(bags.data)
    return _Excerpts(bags, np.concatenate(pieces), all_lengths)


def _hold_out(
    corpus: Corpus,
    rows: np.ndarray,
    starts: np.ndarray,
    cells: Places,
    slots: Slots,
    excerpts: _Excerpts,
    runner: Runner,
) -> _Trials:
    """Gather each excerpt's clues from the other folds. A cell is one slot in one fold."""
    n_slots, n_excerpts = len(slots.positions), len(excerpts.pieces)
    is_used = np.bincount(excerpts.bags.indices, minlength=excerpts.bags.shape[1]) > 0
    columns = np.append(np.where(is_used, np.cumsum(is_used) - 1, -1), -1)[rows].astype(np.int32)
    shape = _FOLDS * n_slots, int(is_used.sum())
    counts = count_words(corpus, starts, cells.astype(np.int32), columns, shape, runner).reshape(
        _FOLDS, n_slots, shape[1]
    )
    tokens = np.bincount(cells + 1, np.diff(starts), _FOLDS * n_slots + 1)[1:].reshape(_FOLDS, n_slots)
    all_counts, all_bags = counts.sum(axis=0), excerpts.bags[:, is_used]
    sums = np.zeros((n_excerpts, n_slots, N_CLASSES, N_SCALES), np.float32)
    offsets, (folds, answers) = np.zeros((n_excerpts, n_slots), np.float32), np.divmod(cells[excerpts.pieces], n_slots)
    for fold in np.unique(folds).tolist():
        own, others = np.flatnonzero(folds == fold), (tokens.sum(axis=0) - tokens[fold]).astype(np.float32)
        offsets[own] = _IMPOSSIBLE * (others == 0)
        if not others.any():
            continue
        own_bags = all_bags[own]
        used = np.flatnonzero(np.bincount(own_bags.indices))
        clues = Clues.of((all_counts[:, used] - counts[fold][:, used]).T, others, slots.positions)
        bags, table = own_bags[:, used], clues.log_ratios.reshape(len(used), N_SCALES * n_slots)
        for column, marks in enumerate(clues.classes.T):
            marked = csr_array((bags.data * marks[bags.indices], bags.indices, bags.indptr), bags.shape, copy=True)
            marked.eliminate_zeros()
            sums[own, :, column] = (marked @ table).reshape(-1, N_SCALES, n_slots).transpose(0, 2, 1)
        distances = np.abs(slots.positions - slots.positions[answers[own], None]) + 2 * (others == 0)
        answers[own] = distances.argmin(axis=1)
    return _Trials(sums.reshape(n_excerpts, n_slots, -1), offsets, answers, excerpts.lengths, all_bags.sum(axis=1))


def _fit_weights(trials: _Trials) -> np.ndarray:
    start = Calibration.default().weights_for(trials.sizes.mean()).ravel()
    return _fit(trials, start, _PULL_TOGETHER * (np.eye(len(start)) - 1 / len(start)))


def _fit_factor(trials: _Trials, weights: np.ndarray) -> float:
    scores = trials._replace(sums=trials.sums @ weights.astype(np.float32)[:, None])
    return max(_fit(scores, np.ones(1), np.zeros((1, 1)))[0], _LEAST_FACTOR)


def _fit(trials: _Trials, start: np.ndarray, penalty: np.ndarray) -> np.ndarray:
    """The weights under which the right answers are likeliest, less a quadratic ``penalty`` for leaving ``start``."""
    each, penalty = np.arange(len(trials.answers)), penalty + _PULL_TO_DEFAULT * np.eye(len(start))
    sums = (trials.sums - trials.sums[each, trials.answers][:, None]).reshape(-1, len(start)).astype(np.float64)

    def loss_and_slope(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax((sums @ weights).reshape(len(each), -1) + trials.offsets, axis=1)
        pull = penalty @ (weights - start)
        return (weights - start) @ pull / 2 - logs[each, trials.answers].sum(), pull + np.exp(logs).ravel() @ sums

    return minimize(loss_and_slope, np.zeros(len(start)), jac=True, method="BFGS", options={"gtol": 0.01}).x

"""Each fold's contrast between a word's uses before and after a split, and the split at which the folds agree most.

A use counts as its weight times (1 if it is before the split, less the share of its stratum that is), and by its
departure from its stratum's mean.
"""

from libc.math cimport fabs, log, sqrt
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset

import numpy as np

from timevec.training.blocks import padded_matrix

from timevec.detect._cells cimport Cell, Stratum, Word, add_use, centre, clear, find_lean, put_before
from timevec.detect._moments cimport MOST_FOLDS, Moments, Votes, moments, untie
from timevec.uses._sums cimport add_scaled, dot, weighted_sum

cdef enum:
    MOST_SPLITS = 64

cdef double LEAST_STEP = 0.2  # between two splits that are tried, in the log odds of the uses before them


cdef struct Split:
    Votes votes
    int folds[MOST_FOLDS]
    float to_contrast[MOST_FOLDS]  # the factor that turns a vote's row into its contrast
    float *contrasts  # room for those that are no multiple of one cell's sum
    double agreement
    double variance  # of the contrasts together, in units of that of a use of weight one
    double chance  # the squared length that their sum would have by chance
    int fewest


cdef struct Scratch:
    const float **rows  # for the cells of a fold, and one more
    float *factors
    float *total
    float *ties
    float *links


cdef void judge(Word *word, Split *split, Scratch *scratch) noexcept nogil:
    """Find each fold's contrast at the present split, and how well they agree."""
    cdef:
        Py_ssize_t size = word.size
        int fold, index, n_rows, count = 0, n_before = 0, n_after = 0
        double share, variance, explained, imbalance, own, squared_pull, length, factor, pulls = 0, squared_pulls = 0
        double cubes, asymmetry = 0
        bint is_before, is_after
        float weights[MOST_FOLDS]
        Votes *votes = &split.votes
        Cell *cell = NULL
    split.variance = split.chance = 0
    for index in range(word.n_strata):
        word.strata[index].share_before = word.strata[index].before / word.strata[index].weight
    for fold in range(word.n_folds):
        variance = cubes = explained = imbalance = 0
        index, n_rows, is_before, is_after = word.first_cells[fold], 1, False, False
        while index >= 0:
            cell = word.cells + index
            share = word.strata[cell.stratum].share_before
            scratch.rows[n_rows], scratch.factors[n_rows] = word.cell_sums + index * size, -share
            index, n_rows = cell.next, n_rows + (share > 0)
            if 0 < share < 1:
                own = cell.before - share * cell.weight
                variance += cell.before * (1 - share) ** 2 + (cell.weight - cell.before) * share ** 2
                cubes += cell.before * (1 - share) ** 3 - (cell.weight - cell.before) * share ** 3
                explained += own ** 2 / word.strata[cell.stratum].weight
                imbalance += own
                is_before |= cell.before > 0
                is_after |= cell.before < cell.weight
        squared_pull = variance - explained
        if squared_pull < 1e-9:
            continue
        if cell == word.cells + word.first_cells[fold] and is_before != is_after:
            # Most folds of a rare word are one cell on one side, and need no arithmetic on vectors.
            votes.rows[count], factor = scratch.rows[1], is_before - share
            length = factor ** 2 * cell.squared_length
        else:
            scratch.rows[0], scratch.factors[0] = word.sums_before + fold * size, 1
            votes.rows[count], factor = split.contrasts + count * size, 1
            weighted_sum(scratch.rows, scratch.factors, n_rows, size, split.contrasts + count * size)
            length = dot(votes.rows[count], votes.rows[count], size)
        if length < 1e-9 * squared_pull:
            continue
        split.folds[count], split.to_contrast[count], votes.to_unit[count] = fold, factor, factor / sqrt(length)
        votes.pulls[count] = sqrt(squared_pull) * (2 * (imbalance >= 0) - 1)
        weights[count] = fabs(votes.pulls[count]) * votes.to_unit[count]
        split.variance += variance
        asymmetry += cubes / variance
        split.chance += length * variance / squared_pull
        pulls, squared_pulls = pulls + squared_pull, squared_pulls + squared_pull ** 2
        count, n_before, n_after = count + 1, n_before + is_before, n_after + is_after
    weighted_sum(votes.rows, weights, count, size, scratch.total)
    votes.count, split.fewest = count, min(n_before, n_after)
    length = dot(scratch.total, scratch.total, size)
    # To first order, a fold's vote leans by the third cumulant of its contrast over the second. That can overshoot
    # into the opposite agreement, so the folds must agree both with the lean and without it.
    add_scaled(scratch.total, word.lean, -asymmetry, size)
    length = min(length, dot(scratch.total, scratch.total, size))
    split.agreement = (length - split.variance) / sqrt(max(pulls ** 2 - squared_pulls, 1e-30))


cdef void note_imbalances(Word *word) noexcept nogil:
    cdef Cell *cell
    cdef Stratum *stratum
    cdef int index
    for index in range(word.n_cells):
        cell = word.cells + index
        stratum = word.strata + cell.stratum
        cell.imbalance = (cell.before - cell.weight * stratum.share_before) / sqrt(stratum.weight)


cdef void find_shared(Word *word, Split *split, float *shared) noexcept nogil:
    """What taking out the strata's means takes from the covariance of each two contrasts, up to the diagonal."""
    cdef Cell *cell
    cdef int one, other, index, fellow
    for one in range(split.votes.count):
        memset(shared + one * MOST_FOLDS, 0, (one + 1) * sizeof(float))
        index = word.first_cells[split.folds[one]]
        while index >= 0:
            cell = word.cells + index
            for other in range(one + 1):
                fellow = word.strata[cell.stratum].cells[split.folds[other]]
                if fellow >= 0:
                    shared[one * MOST_FOLDS + other] += cell.imbalance * word.cells[fellow].imbalance
            index = cell.next


cdef void conclude(Word *word, Split *split, bint has_strata, Scratch *scratch, double *verdict) noexcept nogil:
    cdef double stretch = 1, agreement = split.agreement
    weighted_sum(split.votes.rows, split.to_contrast, split.votes.count, word.size, scratch.total)
    cdef double distance = (dot(scratch.total, scratch.total, word.size) - split.chance) / split.variance ** 2
    if has_strata:
        find_shared(word, split, scratch.ties)
        agreement *= untie(&split.votes, scratch.ties, &stretch)
    cdef Moments found = moments(&split.votes, word.size, scratch.ties if has_strata else NULL, stretch, scratch.links)
    verdict[0], verdict[1], verdict[2], verdict[3] = agreement, distance, split.votes.count, split.fewest
    verdict[4], verdict[5] = found.mean_square, found.skewness


def best_contrasts(
    const float[:, ::1] vectors,
    const float[::1] weights,
    const int64_t[::1] n_uses,
    const int64_t[::1] starts,
    const int64_t[::1] order,
    const int32_t[::1] levels,
    const int32_t[::1] folds,
    const int32_t[::1] strata,
    int fewest_uses,
    int fewest_folds,
):
    cdef:
        Py_ssize_t n_words = starts.shape[0] - 1, size = vectors.shape[1], most = np.diff(starts).max(initial=1)
        Py_ssize_t n_all = np.max(strata, initial=0) + 1, n_folds = np.max(folds, initial=0) + 1
        Py_ssize_t most_strata = min(most, n_all), most_cells = min(most, most_strata * n_folds)
        Py_ssize_t row, at, use, first, end, n_tried, uses_before, uses_after
    if n_folds > MOST_FOLDS:
        raise ValueError(f"there can be at most {MOST_FOLDS} folds, got {n_folds}")
    found = np.full(n_words, -1, np.int32), np.zeros((n_words, 6)), np.full((n_words, MOST_SPLITS), np.nan)
    cdef:
        int32_t[::1] splits = found[0], stratum_of = np.full(n_all, -1, np.int32), cell_of = np.empty(most, np.int32)
        double[:, ::1] verdicts = found[1], tried = found[2]
        float[:, ::1] rows = padded_matrix(2 + 3 * n_folds + most_strata + 2 * most_cells, size)
        float[:, ::1] pairs = padded_matrix(2 * n_folds, MOST_FOLDS)
        size_t per_stratum = sizeof(Stratum) + sizeof(float *) + sizeof(float)
        unsigned char[::1] memory = np.empty(most_cells * sizeof(Cell) + (most_strata + 1) * per_stratum, np.uint8)
        Word word
        Scratch scratch
        Split both[2]
        Split *best = &both[0]
        Split *present = &both[1]
        double total, before, odds
    word.size, word.stratum_of, word.cells = size, &stratum_of[0], <Cell *>&memory[0]
    word.strata = <Stratum *>(word.cells + most_cells)
    scratch.rows = <const float **>(word.strata + most_strata)
    scratch.factors = <float *>(scratch.rows + most_strata + 1)
    scratch.total, scratch.ties, scratch.links = &rows[0, 0], &pairs[0, 0], &pairs[n_folds, 0]
    best.contrasts, present.contrasts = &rows[1, 0], &rows[1 + n_folds, 0]
    word.sums_before, word.means = &rows[1 + 2 * n_folds, 0], &rows[1 + 3 * n_folds, 0]
    word.cell_sums = word.means + most_strata * size
    word.level_sums, word.lean = word.cell_sums + most_cells * size, word.cell_sums + 2 * most_cells * size
    with nogil:
        for row in range(n_words):
            first, end = starts[row], starts[row + 1]
            n_tried = uses_before = uses_after = 0
            total = before = 0
            clear(&word)
            for at in range(first, end):
                use = order[at]
                cell_of[at - first] = add_use(&word, &vectors[use, 0], weights[use], folds[use], strata[use])
                total, uses_after = total + weights[use], uses_after + n_uses[use]
            centre(&word)
            find_lean(&word, &vectors[0, 0], &weights[0], &levels[0], &order[first], &cell_of[0], end - first)
            for at in range(first, end - 1):
                use = order[at]
                uses_before, uses_after = uses_before + n_uses[use], uses_after - n_uses[use]
                if uses_after < fewest_uses or levels[use] == levels[order[end - 1]] or n_tried == MOST_SPLITS:
                    break
                put_before(&word, &vectors[use, 0], weights[use], word.cells + cell_of[at - first])
                before += weights[use]
                if uses_before < fewest_uses or levels[order[at + 1]] == levels[use]:
                    continue
                odds = log(before / max(total - before, 1e-30))
                if n_tried and odds < tried[row, n_tried - 1] + LEAST_STEP * max(1.0, fabs(odds) / 3):
                    continue
                judge(&word, present, &scratch)
                if present.votes.count < fewest_folds or present.fewest < 2:
                    continue
                tried[row, n_tried] = odds
                n_tried += 1
                if splits[row] < 0 or present.agreement > best.agreement:
                    splits[row], best, present = levels[order[at + 1]], present, best
                    if n_all > 1:
                        note_imbalances(&word)
            if splits[row] >= 0:
                conclude(&word, best, n_all > 1, &scratch, &verdicts[row, 0])
            for at in range(first, end):
                stratum_of[strata[at]] = -1
    return found

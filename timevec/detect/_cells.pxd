"""The sums that the test keeps of one word's uses. A cell is the uses of one stratum in one fold."""

from libc.math cimport sqrt
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset

from timevec.detect._moments cimport MOST_FOLDS
from timevec.uses._sums cimport add_scaled, dot, weighted_sum


cdef struct Cell:
    int fold, stratum
    int next  # in its fold, or -1
    double weight, before
    double squared_length  # of its sum
    double in_level  # its weight in the level that `find_lean` is reading
    double imbalance  # at the best split so far, over the root of its stratum's weight


cdef struct Stratum:
    double weight, before, share_before
    int32_t cells[MOST_FOLDS]  # in each fold, or -1


cdef struct Word:
    # Its folds and strata are numbered as they appear, so that a rare word pays only for those that it has.
    int n_folds, n_strata, n_cells, size
    Cell *cells
    Stratum *strata
    int32_t *stratum_of  # each of the corpus's strata, or -1
    int32_t fold_of[MOST_FOLDS]
    int32_t first_cells[MOST_FOLDS]
    float *means  # of each stratum
    float *cell_sums  # after `centre`, of the departures from those means
    float *sums_before  # of the departures in each fold, before the split
    float *level_sums  # scratch, for each cell
    float *lean  # see `find_lean`


cdef inline void clear(Word *word) noexcept nogil:
    word.n_folds = word.n_strata = word.n_cells = 0
    memset(word.fold_of, -1, sizeof(word.fold_of))


cdef inline int add_use(Word *word, const float *vector, float weight, int fold, int stratum) noexcept nogil:
    """Return the use's cell."""
    cdef Py_ssize_t size = word.size
    cdef int cell
    if word.stratum_of[stratum] < 0:
        word.stratum_of[stratum] = word.n_strata
        word.strata[word.n_strata].weight = word.strata[word.n_strata].before = 0
        memset(word.strata[word.n_strata].cells, -1, MOST_FOLDS * sizeof(int32_t))
        word.n_strata += 1
    if word.fold_of[fold] < 0:
        word.fold_of[fold], word.first_cells[word.n_folds] = word.n_folds, -1
        word.n_folds += 1
    fold, stratum = word.fold_of[fold], word.stratum_of[stratum]
    cell = word.strata[stratum].cells[fold]
    if cell < 0:
        cell = word.strata[stratum].cells[fold] = word.n_cells
        word.cells[cell] = Cell(fold, stratum, word.first_cells[fold], 0, 0, 0, 0, 0)
        word.first_cells[fold] = cell
        word.n_cells += 1
        weighted_sum(&vector, &weight, 1, size, word.cell_sums + cell * size)
    else:
        add_scaled(word.cell_sums + cell * size, vector, weight, size)
    word.cells[cell].weight += weight
    word.strata[stratum].weight += weight
    return cell


cdef inline void centre(Word *word) noexcept nogil:
    """Take the strata's means out of the cells' sums, once all uses are added. None is yet before the split."""
    cdef Py_ssize_t size = word.size, index
    cdef Cell *cell
    cdef float *sums
    memset(word.means, 0, word.n_strata * size * sizeof(float))
    memset(word.sums_before, 0, word.n_folds * size * sizeof(float))
    for index in range(word.n_cells):
        cell, sums = word.cells + index, word.cell_sums + index * size
        add_scaled(word.means + cell.stratum * size, sums, 1 / word.strata[cell.stratum].weight, size)
    for index in range(word.n_cells):
        cell, sums = word.cells + index, word.cell_sums + index * size
        add_scaled(sums, word.means + cell.stratum * size, -cell.weight, size)
        cell.squared_length = dot(sums, sums, size)


cdef inline void add_departure(
    Word *word, const float *vector, float weight, Cell *cell, bint keep, float *sums
) noexcept nogil:
    """Add a use's departure from its stratum's mean to ``sums``, or without ``keep`` write it there."""
    cdef const float *rows[3]
    cdef float factors[3]
    rows[0], rows[1], rows[2] = sums, vector, word.means + <Py_ssize_t>cell.stratum * word.size
    factors[0], factors[1], factors[2] = 1, weight, -weight
    weighted_sum(rows + 1 - keep, factors + 1 - keep, 2 + keep, word.size, sums)


cdef inline void find_lean(
    Word *word, const float *vectors, const float *weights, const int32_t *levels, const int64_t *uses,
    const int32_t *cells, Py_ssize_t n_uses,
) noexcept nogil:
    """The mean vote of one cell in one level, given the ``uses`` in order of level and the cell of each.

    Departures sum to zero, but their directions do not where the longer ones point one way, as those of a minor sense
    do. So a few uses tend to point the other way from the rest, whenever they are from.
    """
    cdef Py_ssize_t size = word.size, first = 0, at, member, n_votes = 0
    cdef Cell *cell
    cdef float *sums
    cdef float length
    memset(word.lean, 0, size * sizeof(float))
    for at in range(n_uses):
        cell, sums = word.cells + cells[at], word.level_sums + cells[at] * size
        add_departure(word, vectors + uses[at] * size, weights[uses[at]], cell, cell.in_level > 0, sums)
        cell.in_level += weights[uses[at]]
        if at + 1 < n_uses and levels[uses[at + 1]] == levels[uses[at]]:
            continue
        for member in range(first, at + 1):
            cell, sums = word.cells + cells[member], word.level_sums + cells[member] * size
            length = dot(sums, sums, size) if cell.in_level > 0 else 0
            if length > 1e-9 * cell.in_level:
                add_scaled(word.lean, sums, sqrt(cell.in_level / length), size)
                n_votes += 1
            cell.in_level = 0
        first = at + 1
    for at in range(size):
        word.lean[at] /= max(n_votes, 1)


cdef inline void put_before(Word *word, const float *vector, float weight, Cell *cell) noexcept nogil:
    """Move the split past a use."""
    add_departure(word, vector, weight, cell, True, word.sums_before + cell.fold * word.size)
    cell.before += weight
    word.strata[cell.stratum].before += weight

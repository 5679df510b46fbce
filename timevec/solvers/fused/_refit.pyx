"""Skip-gram on a sample of some words' uses, against context vectors that stay fixed."""

from libc.math cimport logf
from libc.stdint cimport int32_t, int64_t, intptr_t, uint32_t, uint64_t

import numpy as np

from timevec._sgd_inner cimport LINE_FLOATS, prefetch_floats
from timevec.readers._hashing cimport mix
from timevec.training._draws cimport from_alias_table, is_kept
from timevec.uses._fetching cimport USES_AHEAD, prefetch_use
from timevec.uses._sums cimport add_scaled, dots, sigmoids, weighted_sum

cdef enum:
    VISITS_FOR_A_LOSS = 16  # logarithms cost more than all the rest, so only one visit in so many is scored
    MOST_REUSE = 32  # of one draw of noise; words that shared all their noise would share its errors


cdef struct Source:  # what a visit's rows are drawn from
    const int32_t *tokens
    const uint32_t *lookup
    const float *contexts
    const float *by_distance
    int window, width
    uint64_t state


cdef struct Visit:  # the context rows that one use is trained against: its neighbours, and then noise
    const float **rows
    float *weights
    int n_neighbors, n_rows
    float pairs


cdef struct Noise:  # fetching a row costs more than training on it, so one draw serves many words
    const uint32_t *table
    const float **rows
    int table_size, n_drawn, period
    Py_ssize_t first_turn


cdef inline void add_neighbors(Visit *visit, Source *source, int64_t position, int64_t edge, int step) noexcept nogil:
    """Walk from a use to the ``edge`` of its sentence, subsampling as the base did, until the window is full."""
    cdef int first = visit.n_rows, n_kept = 0, at
    cdef const uint32_t *entry
    while position != edge and n_kept < source.window:
        position += step
        entry = source.lookup + 2 * <Py_ssize_t>source.tokens[position]
        visit.rows[first + n_kept] = source.contexts + <Py_ssize_t>entry[0] * source.width
        n_kept += is_kept(entry[1], &source.state)
    for at in range(n_kept):
        prefetch_floats(visit.rows[first + at], source.width)
        visit.weights[first + at] = source.by_distance[at]
        visit.pairs += source.by_distance[at]
    visit.n_rows = visit.n_neighbors = first + n_kept


cdef inline void add_noise(Visit *visit, Source *source, Noise *noise, float negative, float share) noexcept nogil:
    cdef int at, n_wanted = max(1, <int>(visit.pairs * negative / share + 0.5))
    for at in range(noise.n_drawn, n_wanted):
        noise.rows[at] = source.contexts + (
            <Py_ssize_t>from_alias_table(noise.table, noise.table_size, &source.state) * source.width
        )
    for at in range(noise.n_drawn, n_wanted):
        prefetch_floats(noise.rows[at], source.width)
    noise.n_drawn = max(noise.n_drawn, n_wanted)
    for at in range(n_wanted):
        visit.rows[visit.n_rows + at] = noise.rows[at]
        visit.weights[visit.n_rows + at] = visit.pairs * negative / n_wanted
    visit.n_rows += n_wanted


cdef inline float loss_of(const Visit *visit, const float *chances) noexcept nogil:
    cdef float loss = 0
    cdef int at
    for at in range(visit.n_rows):
        loss -= visit.weights[at] * logf(max(chances[at] if at < visit.n_neighbors else 1 - chances[at], 1e-13))
    return loss


def train_knots(
    const int32_t[::1] tokens,
    const int64_t[::1] sentence_starts,
    const uint32_t[:, ::1] lookup,
    const float[:, ::1] contexts,
    const uint32_t[:, ::1] tables,
    const int64_t[::1] table_starts,
    const float[::1] by_distance,
    float negative,
    float noise_share,
    const float[:, ::1] mean_noise,
    float usual_sigmoid,
    const int64_t[::1] positions,
    const int64_t[::1] sentences,
    const int32_t[::1] cells,
    const int32_t[::1] periods,
    const int64_t[::1] targets,
    const float[::1] behind,
    const float[::1] rates,
    float[:, ::1] knots,
    uint64_t seed,
):
    cdef:
        int window = by_distance.shape[0], width = contexts.shape[1], at
        int room = 2 * window + <int>(2 * window * negative / noise_share) + 2 * LINE_FLOATS
        Source source = Source(&tokens[0], &lookup[0, 0], &contexts[0, 0], &by_distance[0], window, width, mix(seed))
        intptr_t[:, ::1] pointers = np.empty((3, room), np.intp)
        int64_t[::1] last_turns = np.full(knots.shape[0], -1, np.int64)
        float[:, ::1] weights = np.empty((2, room), np.float32), scratch = np.zeros((3, max(room, width)), np.float32)
        float *steps = &scratch[0, 0]
        float *between = &scratch[1, 0]
        float *gradient = &scratch[2, 0]
        Noise noise = Noise(NULL, <const float **>&pointers[2, 0], 0, 0, -1, 0)
        const float *ends[2]
        float shares[2]
        Visit visits[2]
        Visit *visit
        Py_ssize_t n_visits = cells.shape[0], n_trained = 0, turn, ahead, cell
        double loss = 0, pairs = 0
        float rate
    for at in range(2):
        visits[at].rows, visits[at].weights = <const float **>&pointers[at, 0], &weights[at, 0]
    with nogil:
        # Each visit is drawn up a turn early, so that its rows arrive while the one before it is trained.
        for turn in range(n_visits + 1):
            ahead = min(turn + USES_AHEAD, n_visits - 1)
            prefetch_use(&tokens[0], tokens.shape[0], positions[ahead], 2 * window, &sentence_starts[sentences[ahead]])
            if turn < n_visits:
                cell, visit = cells[turn], &visits[turn % 2]
                if (
                    periods[cell] != noise.period
                    or last_turns[targets[cell]] >= noise.first_turn
                    or turn >= noise.first_turn + MOST_REUSE
                ):
                    noise.period, noise.first_turn, noise.n_drawn = periods[cell], turn, 0
                    noise.table = &tables[table_starts[noise.period], 0]
                    noise.table_size = table_starts[noise.period + 1] - table_starts[noise.period]
                last_turns[targets[cell]], visit.n_rows, visit.pairs = turn, 0, 0
                add_neighbors(visit, &source, positions[turn], sentence_starts[sentences[turn]], -1)
                add_neighbors(visit, &source, positions[turn], sentence_starts[sentences[turn] + 1] - 1, 1)
                add_noise(visit, &source, &noise, negative, noise_share)
            if turn == 0:
                continue

            cell, visit = cells[turn - 1], &visits[(turn - 1) % 2]
            ends[0] = &knots[targets[cell], 0]
            if behind[cell]:
                ends[1], shares[0], shares[1] = ends[0] - width, 1 - behind[cell], behind[cell]
                weighted_sum(ends, shares, 2, width, between)
            n_trained += visit.n_neighbors > 0
            dots(visit.rows, visit.n_rows, between if behind[cell] else ends[0], width, steps)
            sigmoids(steps, visit.n_rows)
            if turn % VISITS_FOR_A_LOSS == 1:
                loss, pairs = loss + loss_of(visit, steps), pairs + visit.pairs
            for at in range(visit.n_rows):
                steps[at] = visit.weights[at] * ((1 if at < visit.n_neighbors else usual_sigmoid) - steps[at])
            # The control variate: the usual part of the noise steps goes along the period's mean noise.
            visit.rows[visit.n_rows] = &mean_noise[periods[cell], 0]
            steps[visit.n_rows] = -usual_sigmoid * negative * visit.pairs
            weighted_sum(visit.rows, steps, visit.n_rows + 1, width, gradient)
            rate = rates[cell] * (n_visits + 0.5 - turn) / n_visits
            add_scaled(&knots[targets[cell], 0], gradient, rate * (1 - behind[cell]), width)
            if behind[cell]:
                add_scaled(&knots[targets[cell] - 1, 0], gradient, rate * behind[cell], width)
    return loss, pairs, n_visits, n_trained

"""Cosines with a whole vocabulary, from its base and change vectors: no period's matrix is ever built.

A vector is a sum of those, so its product with a query is the same sum of their products.
"""

from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy, memset

from timevec._sgd_inner cimport LINE_FLOATS, prefetch_floats, variant
from timevec.vectors._best cimport Entry, clear, put_in_order, replace_worst
from timevec.vectors._paths cimport Paths, product, progress

cdef enum:
    BLOCK = 32  # rows that stay in the nearest cache while each axis passes over them
    SCANNED = 512
    AXES = 64

SPARE, MOST_AXES = BLOCK, AXES


cdef void project(
    const float *matrix, const Py_ssize_t *rows, Py_ssize_t n_rows, Py_ssize_t size,
    const float **axes, Py_ssize_t n_axes, float *out, Py_ssize_t stride,
) noexcept nogil:
    """Write the products of ``rows`` (NULL for the first ones) with each axis, ``stride`` apart, and some SPARE."""
    cdef:
        const float *block[BLOCK]
        float *products
        float rest
        Py_ssize_t start = 0, place, axis, at, count, whole = size - size % LINE_FLOATS
    while start < n_rows:
        count = min(<Py_ssize_t>BLOCK, n_rows - start)
        for place in range(count):
            block[place] = matrix + size * (rows[start + place] if rows else start + place)
        for axis in range(n_axes):
            products = out + axis * stride + start
            variant.dots(block, count, axes[axis], whole, products)
            for place in range(count):
                rest = 0
                for at in range(whole, size):
                    rest += block[place][at] * axes[axis][at]
                products[place] += rest
        start += BLOCK


ctypedef struct Candidates:
    Py_ssize_t limit  # there are none from this row on
    int64_t min_count
    int64_t min_total


def admit(candidates, const int64_t[::1] counts, const int64_t[::1] totals, Py_ssize_t[::1] rows):
    """Write the rows of a period's candidates, given its ``counts``, and return how many there are."""
    cdef Candidates who = Candidates(candidates[0], candidates[1], candidates[2])
    cdef Py_ssize_t row, n_rows = 0
    with nogil:
        for row in range(who.limit):
            rows[n_rows] = row
            n_rows += (counts[row] >= who.min_count) & (totals[row] >= who.min_total)  # a branch could not be predicted
    return n_rows


cdef class Search:
    """Works on the tables of search.py, which also allocates every array that is written here."""

    cdef:
        tuple arguments
        Paths paths
        const int64_t[:, ::1] counts
        const int64_t[::1] totals
        const Py_ssize_t[::1] slots
        const float[::1] base_scales
        const float[:, ::1] scales

    def __init__(self, paths, counts, totals, slots, base_scales, scales):
        self.arguments = paths, counts, totals, slots, base_scales, scales
        self.paths, self.counts, self.totals = paths, counts, totals
        self.slots, self.base_scales, self.scales = slots, base_scales, scales

    def __reduce__(self):
        return Search, self.arguments

    cdef inline float scale(self, Py_ssize_t row, Py_ssize_t period) noexcept nogil:
        return self.base_scales[row] if self.slots[row] < 0 else self.scales[period, self.slots[row]]

    cdef inline bint admits(self, Candidates who, Py_ssize_t row, Py_ssize_t period) noexcept nogil:
        return (self.counts[period, row] >= who.min_count) & (self.totals[row] >= who.min_total)

    def distances(
        self, const Py_ssize_t[::1] rows, Py_ssize_t first, Py_ssize_t last, float[::1] moved, float[::1] out
    ):
        """Write into their places in ``out`` the cosine distances of moving ``rows`` from one period to a later one.

        By the law of cosines, that takes only two lengths and the change vectors between. ``moved`` is scratch.
        """
        cdef Paths paths = self.paths
        cdef Py_ssize_t place, row, upcoming, change
        cdef double before, after, distance
        cdef float share
        with nogil:
            for place in range(rows.shape[0]):
                row = rows[place]
                upcoming = rows[min(place + 2, rows.shape[0] - 1)]
                for change in range(paths.starts[upcoming], paths.starts[upcoming + 1]):
                    if paths.first[change] <= last and paths.last[change] > first:
                        prefetch_floats(&paths.vectors[paths.sources[change], 0], paths.size)
                memset(&moved[0], 0, paths.size * sizeof(float))
                for change in range(paths.starts[row], paths.starts[row + 1]):
                    if paths.first[change] <= last and paths.last[change] > first:
                        share = progress(paths.first[change], paths.last[change], last)
                        share -= max(progress(paths.first[change], paths.last[change], first), 0)
                        variant.add_scaled(&moved[0], &paths.vectors[paths.sources[change], 0], share, paths.size)
                before, after = self.scale(row, first), self.scale(row, last)
                if before == 0 or after == 0:
                    out[row] = 0.5 * (before != after)
                    continue
                distance = (product(&moved[0], &moved[0], paths.size) - (1 / before - 1 / after) ** 2) * before * after
                out[row] = 0 if distance < 0 else 2 if distance > 4 else distance / 2

    def nearest_by_axes(
        self, candidates, Py_ssize_t query, const Py_ssize_t[::1] periods, Entry[:, ::1] best,
        const Py_ssize_t[::1] bounds, const int32_t[::1] running, float[:, ::1] by_word, float[:, ::1] by_change,
    ):
        """Find the nearest candidates to the row ``query``, in each of the rising ``periods``.

        Its base and change vectors are the axes. Every word is projected on them once, and then followed there.
        ``running[bounds[t] : bounds[t + 1]]`` are the changes that run in period ``t``, rising.
        """
        cdef:
            Candidates who = Candidates(candidates[0], candidates[1], candidates[2])
            Paths paths = self.paths
            const float *axes[AXES]
            float weights[AXES]
            Py_ssize_t own = paths.starts[query] - 1, n_axes = paths.starts[query + 1] - own
            Py_ssize_t n_changes = paths.starts[who.limit], done = 0, place, axis, event, change, row, period, n_begun
            float *scales = &by_word[n_axes, 0]
            float share
        with nogil:
            axes[0] = &paths.base[query, 0]
            for axis in range(1, n_axes):
                axes[axis] = &paths.vectors[paths.sources[own + axis], 0]
            project(&paths.base[0, 0], NULL, who.limit, paths.size, axes, n_axes, &by_word[0, 0], by_word.shape[1])
            if n_changes:
                project(
                    &paths.vectors[0, 0], &paths.sources[0], n_changes, paths.size,
                    axes, n_axes, &by_change[0, 0], by_change.shape[1],
                )
            memcpy(scales, &self.base_scales[0], who.limit * sizeof(float))
            for place in range(periods.shape[0]):
                period = periods[place]
                for event in range(done, bounds[period + 1]):
                    change = running[event]
                    if change < n_changes:
                        row = paths.word[change]
                        share = progress(paths.first[change], paths.last[change], paths.first[change])
                        for axis in range(n_axes):
                            by_word[axis, row] += share * by_change[axis, change]
                        scales[row] = self.scales[period, self.slots[row]]
                done, weights[0], n_begun = bounds[period + 1], self.scale(query, period), 1
                while n_begun < n_axes and paths.first[own + n_begun] <= period:
                    change = own + n_begun
                    weights[n_begun] = weights[0] * progress(paths.first[change], paths.last[change], period)
                    n_begun += 1
                self.scan(who, query, period, by_word, weights, n_begun, scales, &best[place, 0], best.shape[1])

    cdef void scan(
        self, Candidates who, Py_ssize_t query, Py_ssize_t period, float[:, ::1] by_word, const float *weights,
        Py_ssize_t n_axes, const float *scales, Entry *best, Py_ssize_t topn,
    ) noexcept nogil:
        cdef:
            const float *columns[AXES]
            float sums[SCANNED]
            float worst, cosine
            int n_above
            Py_ssize_t start = 0, axis, line, place, row, count, width
        clear(best, topn)
        worst = best[0].score
        while start < who.limit:
            count = min(<Py_ssize_t>SCANNED, who.limit - start)
            width = (count + LINE_FLOATS - 1) // LINE_FLOATS * LINE_FLOATS
            for axis in range(n_axes):
                columns[axis] = &by_word[axis, start]
            variant.weighted_sum(columns, weights, n_axes, width, sums)
            for line in range(width // LINE_FLOATS):
                # Most lines hold no contender, which the compiler's vector code finds out in a few steps.
                n_above = 0
                for place in range(line * LINE_FLOATS, (line + 1) * LINE_FLOATS):
                    n_above += sums[place] * scales[start + place] > worst
                if not n_above:
                    continue
                for place in range(line * LINE_FLOATS, min((line + 1) * LINE_FLOATS, count)):
                    row, cosine = start + place, sums[place] * scales[start + place]
                    if cosine > worst and row != query and self.admits(who, row, period):
                        replace_worst(best, topn, Entry(cosine, row))
                        worst = best[0].score
            start += SCANNED
        put_in_order(best, topn)

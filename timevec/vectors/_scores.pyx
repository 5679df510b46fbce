"""Passes over a score for each of many words, where NumPy's several would cost as much as the scores did."""

from libc.math cimport fabsf, logf
from libc.stdint cimport int64_t

cdef enum:
    TABULATED = 2048

cdef float[TABULATED] LOGS
for count in range(TABULATED):
    LOGS[count] = logf(count + 1)


cdef inline float log_uses(int64_t count) noexcept nogil:
    return LOGS[count] if <size_t>count < TABULATED else logf(count + 1)


def weigh_by_use(
    float[::1] scores, const Py_ssize_t[::1] rows, const int64_t[::1] then, const int64_t[::1] now,
    float expected, float cost, float usual_growth, float gain,
):
    """Take off ``cost`` for each unit by which a row's log uses ``now`` fall short of those ``expected``, and add
    ``gain`` for each by which they have grown since ``then`` beyond the ``usual_growth``."""
    cdef Py_ssize_t place
    cdef float uses, shortfall, score
    with nogil:
        for place in range(rows.shape[0]):
            uses = log_uses(now[rows[place]])
            shortfall = expected - uses
            score = scores[place] - cost * <float>0.5 * (shortfall + fabsf(shortfall))  # no branch to mispredict
            if gain:
                score += gain * (uses - log_uses(then[rows[place]]) - usual_growth)
            scores[place] = score


def overwrite(
    float[::1] scores, const Py_ssize_t[::1] rows, const float[::1] new_scores, const Py_ssize_t[::1] new_rows
):
    """Give their ``new_scores`` to those of ``rows`` that are among ``new_rows``. Both are rising."""
    cdef Py_ssize_t new, place = 0
    with nogil:
        for new in range(new_rows.shape[0]):
            while place < rows.shape[0] and rows[place] < new_rows[new]:
                place += 1
            if place < rows.shape[0] and rows[place] == new_rows[new]:
                scores[place] = new_scores[new]

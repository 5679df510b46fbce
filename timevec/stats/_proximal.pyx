"""The proximal step of the group fused lasso, by block coordinate descent on an active set (Bleakley and Vert 2011).

With the mean taken out, the problem is a group lasso in the jumps between periods. Jumps s <= r overlap by
before[s] * after[r] / total, in the weight of the periods on either side, so a sweep needs only two running sums.
"""

import numpy as np

from libc.math cimport sqrt

cdef enum:
    MOST_SWEEPS = 20000


cdef struct Problem:
    Py_ssize_t size
    const double *pull  # (jumps, size): the gradient for each jump when all are zero
    const double *before
    const double *after
    const double *penalty
    double total
    double *jumps
    double *earlier  # running sums, (size,) each
    double *later
    double *force


cdef inline double squared_length(const double *vector, Py_ssize_t size) noexcept nogil:
    """In four sums, as each addition to one must wait for the last."""
    cdef double[4] sums = [0, 0, 0, 0]
    cdef Py_ssize_t group, at
    for group in range(size // 4):
        for at in range(4):
            sums[at] += vector[4 * group + at] * vector[4 * group + at]
    for at in range(size - size % 4, size):
        sums[0] += vector[at] * vector[at]
    return sums[0] + sums[1] + sums[2] + sums[3]


cdef double sweep(Problem *problem, const Py_ssize_t *splits, Py_ssize_t n_splits, Py_ssize_t *worst) noexcept nogil:
    """Set each of the jumps at `splits` to its best value given the others, and return the largest move.

    With `worst`, move nothing: store there the zero jump that most wants to move, and return how much it does.
    """
    cdef:
        Py_ssize_t size = problem.size, index, split, column
        double before, after, squares, kept, value, moved, largest = 0
        double *jump
    for column in range(size):
        problem.earlier[column] = problem.later[column] = 0
    for index in range(n_splits):
        split = splits[index]
        for column in range(size):
            problem.later[column] += problem.after[split] * problem.jumps[split * size + column]
    for index in range(n_splits):
        split = splits[index]
        jump = problem.jumps + split * size
        before, after = problem.before[split], problem.after[split]
        for column in range(size):
            problem.later[column] -= after * jump[column]
            value = after * problem.earlier[column] + before * problem.later[column]
            problem.force[column] = problem.pull[split * size + column] - value / problem.total
        squares = squared_length(problem.force, size)
        kept = 1 - problem.penalty[split] / sqrt(squares) if squares > problem.penalty[split] ** 2 else 0
        kept *= problem.total / (before * after)
        for column in range(size):
            value = kept * problem.force[column]
            problem.force[column] = value - jump[column]
            if worst == NULL:
                jump[column] = value
            problem.earlier[column] += before * jump[column]
        moved = squared_length(problem.force, size) * before * after / problem.total
        if moved > largest:
            largest = moved
            if worst != NULL:
                worst[0] = split
    return largest


cdef void solve(Problem *problem, Py_ssize_t n_jumps, double enough, Py_ssize_t[:, ::1] lists) noexcept nogil:
    """Let the jump that most wants to move join the active ones and settle those, until none moves ``enough``."""
    cdef Py_ssize_t *every = &lists[0, 0]
    cdef Py_ssize_t *active = &lists[1, 0]
    cdef Py_ssize_t *is_active = &lists[2, 0]
    cdef Py_ssize_t n_active, worst = 0, index, _
    for index in range(n_jumps):
        every[index], is_active[index] = index, False
    while sweep(problem, every, n_jumps, &worst) > enough and not is_active[worst]:
        is_active[worst] = True
        n_active = 0
        for index in range(n_jumps):
            active[n_active] = index
            n_active += is_active[index]
        for _ in range(MOST_SWEEPS):
            if sweep(problem, active, n_active, NULL) <= enough / 4:
                break


def fused_jumps(
    const double[:, ::1] means,
    const double[::1] weights,
    const Py_ssize_t[::1] starts,
    const double[::1] penalty,
    double tolerance,
):
    cdef Py_ssize_t size = means.shape[1], most = np.diff(starts).max(initial=1), word, start, n_jumps, at, column
    result = np.zeros((means.shape[0], size))
    cdef:
        double[:, ::1] jumps = result, pull = np.empty((most, size)), scratch = np.empty((4, size))
        double[::1] before = np.empty(most), after = np.empty(most), centre = scratch[3]
        Py_ssize_t[:, ::1] lists = np.empty((3, most), np.intp)
        double squares, departure
        Problem problem
    with nogil:
        for word in range(starts.shape[0] - 1):
            start, n_jumps, squares = starts[word], starts[word + 1] - starts[word] - 1, 0
            if n_jumps < 1:
                continue
            centre[:] = 0
            after[n_jumps] = 0
            for at in range(n_jumps - 1, -1, -1):
                after[at] = after[at + 1] + weights[start + at + 1]
            for at in range(n_jumps + 1):
                before[at] = weights[start + at] + (before[at - 1] if at else 0)
                for column in range(size):
                    centre[column] += weights[start + at] * means[start + at, column]
            for at in range(n_jumps + 1):
                for column in range(size):
                    departure = means[start + at, column] - centre[column] / before[n_jumps]
                    pull[at, column] = (pull[at - 1, column] if at else 0) - weights[start + at] * departure
                    squares += weights[start + at] * departure * departure
            problem = Problem(
                size, &pull[0, 0], &before[0], &after[0], &penalty[start + 1], before[n_jumps],
                &jumps[start + 1, 0], &scratch[0, 0], &scratch[1, 0], &scratch[2, 0],
            )
            solve(&problem, n_jumps, tolerance * tolerance * squares, lists)
    return result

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
        squares = moved = 0
        for column in range(size):
            problem.later[column] -= after * jump[column]
            value = after * problem.earlier[column] + before * problem.later[column]
            problem.force[column] = problem.pull[split * size + column] - value / problem.total
            squares += problem.force[column] * problem.force[column]
        kept = 1 - problem.penalty[split] / sqrt(squares) if squares > problem.penalty[split] ** 2 else 0
        kept *= problem.total / (before * after)
        for column in range(size):
            value = kept * problem.force[column]
            moved += (value - jump[column]) ** 2
            if worst == NULL:
                jump[column] = value
            problem.earlier[column] += before * jump[column]
        moved *= before * after / problem.total
        if moved > largest:
            largest = moved
            if worst != NULL:
                worst[0] = split
    return largest


def fused_jumps(const double[:, ::1] means, const double[::1] weights, const double[::1] penalty, double tolerance):
    cdef Py_ssize_t n_jumps = means.shape[0] - 1, size = means.shape[1], n_active, worst = 0, index, _
    jumps_array = np.zeros((n_jumps, size))
    if n_jumps == 0:
        return jumps_array
    running = np.cumsum(weights)
    surplus = np.asarray(weights)[:, None] * (np.asarray(means) - np.dot(weights, means) / running[n_jumps])
    cdef:
        const double[:, ::1] pull = -np.cumsum(surplus, axis=0)
        const double[::1] before = running, after = np.cumsum(np.flip(weights))[:n_jumps][::-1].copy()
        double[:, ::1] jumps = jumps_array, scratch = np.empty((3, size))
        Py_ssize_t[::1] every = np.arange(n_jumps, dtype=np.intp), active = np.empty(n_jumps, np.intp)
        unsigned char[::1] is_active = np.zeros(n_jumps, np.uint8)
        double enough = tolerance ** 2 * np.vdot(surplus, surplus / np.asarray(weights)[:, None])
        Problem problem = Problem(
            size, &pull[0, 0], &before[0], &after[0], &penalty[0], before[n_jumps],
            &jumps[0, 0], &scratch[0, 0], &scratch[1, 0], &scratch[2, 0],
        )
    with nogil:
        while sweep(&problem, &every[0], n_jumps, &worst) > enough and not is_active[worst]:
            is_active[worst] = True
            n_active = 0
            for index in range(n_jumps):
                active[n_active] = index
                n_active += is_active[index]
            for _ in range(MOST_SWEEPS):
                if sweep(&problem, &active[0], n_active, NULL) <= enough / 4:
                    break
    return jumps_array

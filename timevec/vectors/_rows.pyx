"""Adding change vectors to rows where both lie. NumPy would first gather them, which may copy gigabytes."""


def add_rows(
    float[:, ::1] out,
    const Py_ssize_t[::1] targets,
    const float[:, ::1] vectors,
    const Py_ssize_t[::1] sources,
    const double[::1] weights,
):
    cdef:
        Py_ssize_t size = out.shape[1], index, column
        float *row
        const float *vector
        float weight
    with nogil:
        for index in range(sources.shape[0]):
            row, vector, weight = &out[targets[index], 0], &vectors[sources[index], 0], <float>weights[index]
            for column in range(size):
                row[column] += weight * vector[column]

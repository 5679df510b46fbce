"""Following single words through time, at a cost that depends on their own change vectors alone."""

from libc.string cimport memcpy

from timevec._sgd_inner cimport prefetch_floats

cdef enum:
    MOST_FETCHED = 16


cdef inline Py_ssize_t within(Py_ssize_t index, Py_ssize_t size) except -1 nogil:
    if not -size <= index < size:
        with gil:
            raise IndexError(f"index {index} is out of range for {size} words or periods")
    return index + size if index < 0 else index


cdef class Paths:
    """Change vectors by word and first period: row ``i`` has those from ``starts[i]`` to ``starts[i + 1]``.

    ``sources`` says where each lies in ``vectors``.
    """

    def __init__(self, n_periods, base, vectors, starts, sources, word, first, last):
        self.arguments = n_periods, base, vectors, starts, sources, word, first, last
        self.n_periods, self.size, self.base, self.vectors = n_periods, base.shape[1], base, vectors
        self.starts, self.sources, self.word, self.first, self.last = starts, sources, word, first, last

    def __reduce__(self):
        return Paths, self.arguments

    cdef void fetch(self, Py_ssize_t row, Py_ssize_t period) noexcept nogil:
        """Start to bring what a word needs up to ``period`` into the cache, as its vectors may lie far apart."""
        cdef Py_ssize_t change
        if not 0 <= row < self.base.shape[0]:
            return
        prefetch_floats(&self.base[row, 0], self.size)
        for change in range(self.starts[row], min(self.starts[row + 1], self.starts[row] + MOST_FETCHED)):
            if self.first[change] > period:
                break
            prefetch_floats(&self.vectors[self.sources[change], 0], self.size)

    cdef void locate(self, Py_ssize_t row, Py_ssize_t period, float *vector) noexcept nogil:
        """Write a word's ``vector`` in ``period``."""
        cdef Py_ssize_t change
        cdef float share
        memcpy(vector, &self.base[row, 0], self.size * sizeof(float))
        for change in range(self.starts[row], self.starts[row + 1]):
            if self.first[change] > period:
                break
            share = progress(self.first[change], self.last[change], period)
            variant.add_scaled(vector, &self.vectors[self.sources[change], 0], share, self.size)

    cdef bint advance(self, Py_ssize_t row, Py_ssize_t period, float *vector, Py_ssize_t *running) noexcept nogil:
        """Take a word's ``vector`` into ``period`` from the one before, and tell whether that moved it.

        ``running`` keeps the first of its changes that has not ended.
        """
        cdef Py_ssize_t change, end = self.starts[row + 1]
        cdef bint has_moved = period == 0
        cdef float share
        if period == 0:
            memcpy(vector, &self.base[row, 0], self.size * sizeof(float))
            running[0] = self.starts[row]
        for change in range(running[0], end):
            if self.first[change] > period:
                break
            if self.last[change] >= period:
                share = progress(self.first[change], self.last[change], self.first[change])
                variant.add_scaled(vector, &self.vectors[self.sources[change], 0], share, self.size)
                has_moved = True
            if self.last[change] <= period and change == running[0]:
                running[0] += 1
        return has_moved

    def vectors_at(self, const Py_ssize_t[:] rows, const Py_ssize_t[:] periods, float[:, ::1] out):
        """Write the vector of each of ``rows`` in its entry of ``periods``, or in the only one."""
        cdef Py_ssize_t place, row, period
        if periods.shape[0] not in (1, rows.shape[0]):
            raise ValueError(f"{rows.shape[0]} rows need as many periods, got {periods.shape[0]}")
        with nogil:
            for place in range(rows.shape[0]):
                row = within(rows[place], self.base.shape[0])
                period = within(periods[place if periods.shape[0] > 1 else 0], self.n_periods)
                self.fetch(rows[min(place + 2, rows.shape[0] - 1)], period)
                self.locate(row, period, &out[place, 0])

    def direction(self, Py_ssize_t row, Py_ssize_t period, float[::1] out):
        """Write one word's unit vector in one period."""
        cdef Py_ssize_t at
        self.locate(within(row, self.base.shape[0]), within(period, self.n_periods), &out[0])
        cdef float scale = inverse_length(&out[0], self.size)
        for at in range(self.size):
            out[at] *= scale

    def paths_of(self, const Py_ssize_t[:] rows, float[:, :, ::1] out):
        """Write the vectors of ``rows`` in every period: (periods, rows, size)."""
        cdef Py_ssize_t place, row, period, running = 0
        with nogil:
            for place in range(rows.shape[0]):
                row = within(rows[place], self.base.shape[0])
                for period in range(self.n_periods):
                    if period:
                        memcpy(&out[period, place, 0], &out[period - 1, place, 0], self.size * sizeof(float))
                    self.advance(row, period, &out[period, place, 0], &running)

    def measure(self, const Py_ssize_t[::1] rows, float[::1] vector, float[:, ::1] scales, float[:, ::1] sums):
        """Write what scales each of ``rows`` to length one in each period, and add their unit vectors to ``sums``.

        ``scales`` is (periods, rows), ``sums`` is (periods, size), and ``vector`` is scratch.
        """
        cdef Py_ssize_t place, period, running = 0
        cdef float scale = 1
        with nogil:
            for place in range(rows.shape[0]):
                self.fetch(rows[min(place + 1, rows.shape[0] - 1)], self.n_periods)
                for period in range(self.n_periods):
                    if self.advance(rows[place], period, &vector[0], &running):
                        scale = inverse_length(&vector[0], self.size)
                    scales[period, place] = scale
                    variant.add_scaled(&sums[period, 0], &vector[0], scale, self.size)

"""The vector code of simd.h, and the variant of it that is in use, for every extension."""


cdef extern from "simd.h" nogil:
    enum: TILE
    enum: LINE_FLOATS
    enum: FROZEN
    enum: MOVING
    enum: STEADIED

    ctypedef struct Tile:
        const float *words[TILE]
        float *sinks[TILE]
        float **contexts
        int n_text
        int n_contexts
        float place[TILE]
        float first[TILE]
        float last[TILE]
        float noise_weight[TILE]
        float rate[TILE]
        float *steps
        int width
        const float **upcoming
        float *mean_word
        float *mean_noise
        float usual_step[TILE]
        float per_noise_row

    ctypedef struct Variant:
        const char *name
        float (*train_tile)(const Tile *tile, int mode) noexcept nogil
        void (*add_scaled)(float *row, const float *other, float factor, int size) noexcept nogil
        float (*dot)(const float *one, const float *other, int width) noexcept nogil
        void (*products)(const float **own, const float **rows, int n_rows, int width, float *out) noexcept nogil
        float (*weighted_sum)(const float **rows, const float *weights, int count, int width, float *out) noexcept nogil
        void (*displacement)(
            float *step, const float *before, const float *after, const float *direction, float along, int size
        ) noexcept nogil
        void (*step_and_shrink)(
            float *delta, const float *step, float share, float threshold, float *moved, int size
        ) noexcept nogil

    const Variant **VARIANTS
    int usable_variants()
    void PREFETCH(const void *address)
    void prefetch_floats(const float *start, Py_ssize_t size)

cdef const Variant *variant

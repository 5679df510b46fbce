/* What the vector code in sgns.h shares with _sgd_inner.pyx. */

#define TILE 4         /* consecutive tokens that are trained together */
#define LINE_FLOATS 16 /* floats in a cache line; rows are padded with zeros to a multiple of it */

#define TILES_IN_A_MEAN 16 /* more would gain little, and a mean that lags far behind its rows makes them swing */

enum { FROZEN, MOVING, STEADIED }; /* the contexts stay, move, or move with steadier noise */

/* TILE word rows against a list of context rows: first the stretch of text that their windows cover, then noise. */
typedef struct {
    const float *words[TILE];
    float *sinks[TILE]; /* where each word's step is added: its own row, or a sum of gradients */
    float **contexts;
    int n_text, n_contexts; /* n_contexts is a multiple of TILE */
    /* For each word: its own place in contexts, and the first and last place of its window. */
    float place[TILE], first[TILE], last[TILE];
    float noise_weight[TILE]; /* how many negative samples one noise row stands for */
    float rate[TILE];
    float *steps; /* scratch, (n_contexts, TILE) */
    int width;
    const float **upcoming; /* rows to fetch into the cache meanwhile: n_contexts of them, repeats allowed */
    /* For STEADIED only: running means, each word's step against a usual noise row, and 1 / the noise rows. */
    float *mean_word, *mean_noise;
    float usual_step[TILE], per_noise_row;
} Tile;

typedef struct {
    const char *name;
    float (*train_tile)(const Tile *tile, int mode);
    void (*add_scaled)(float *row, const float *other, float factor, int size);
    float (*dot)(const float *one, const float *other, int width);
    void (*products)(const float *const *own, const float *const *rows, int n_rows, int width, float *out);
    float (*weighted_sum)(const float **rows, const float *weights, int n_rows, int width, float *out);
    void (*displacement)(
        float *step, const float *before, const float *after, const float *direction, float along, int size
    );
    void (*step_and_shrink)(float *delta, const float *step, float share, float threshold, float *moved, int size);
} Variant;

INLINE void prefetch_floats(const float *start, ptrdiff_t size) {
    for (ptrdiff_t at = 0; at < size; at += LINE_FLOATS) PREFETCH(start + at);
}

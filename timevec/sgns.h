/* The vector code of training, written once in the operations of simd.h, which includes it for each instruction set. */

#define ADD OP(add)
#define SUB OP(sub)
#define MUL OP(mul)
#define MIN OP(min)
#define MAX OP(max)
#define GROUP (LANES / TILE) /* context rows whose scores against a tile fill one vector */

TARGET INLINE float NAME(sum_of_lanes)(vec v) {
    vec all[LANES];
    float lanes[LANES];
    UNROLLED for (int lane = 0; lane < LANES; lane++) all[lane] = v;
    STORE(lanes, NAME(totals)(all));
    return lanes[0];
}

/* One value for each word of the tile, repeated for each context of a group. */
TARGET INLINE vec NAME(for_each_word)(const float *values) {
    float lanes[LANES];
    UNROLLED for (int lane = 0; lane < LANES; lane++) lanes[lane] = values[lane % TILE];
    return LOAD(lanes);
}

TARGET INLINE vec NAME(clip_to_unit)(vec x) { return MAX(MIN(x, SPLAT(1)), SPLAT(0)); }

/* e^x for |x| <= 80, to a relative error of 4e-6. */
TARGET INLINE vec NAME(exp)(vec x) {
    /* Adding 1.5 * 2^23 rounds to a whole number, which lands in the lowest bits; 127 is the exponent's bias. */
    const vec rounder = SPLAT(12582912.0f + 127);
    vec rounded = FMA(x, SPLAT(1.44269504f), rounder);
    vec rest = FMA(SUB(rounded, rounder), SPLAT(-0.693147181f), x);
    vec series = FMA(rest, SPLAT(1 / 120.0f), SPLAT(1 / 24.0f));
    series = FMA(rest, series, SPLAT(1 / 6.0f));
    series = FMA(rest, series, SPLAT(0.5f));
    series = FMA(rest, series, SPLAT(1));
    return MUL(FMA(rest, series, SPLAT(1)), AS_EXPONENT(rounded));
}

TARGET INLINE vec NAME(odds_against)(vec log_odds) {
    return NAME(exp)(MIN(MAX(SUB(SPLAT(0), log_odds), SPLAT(-30)), SPLAT(30)));
}

/* log(1 + x) for 0 <= x <= 1, to an absolute error of 2e-4: a least-squares polynomial. It serves the loss only. */
TARGET INLINE vec NAME(log1p)(vec x) {
    vec series = FMA(x, SPLAT(-0.0584137f), SPLAT(0.2243097f));
    series = FMA(x, series, SPLAT(-0.4700034f));
    return MUL(x, FMA(x, series, SPLAT(0.9971237f)));
}

/* The product of each of TILE words with each row, into out (n_rows, TILE). n_rows is a multiple of TILE. */
TARGET static void NAME(products)(const float *const *own, const float *const *rows, int n_rows, int width, float *out) {
    const float *words[TILE];
    UNROLLED for (int word = 0; word < TILE; word++) words[word] = own[word];
    for (ptrdiff_t group = 0; group < n_rows; group += GROUP) {
        vec products[LANES];
        UNROLLED for (int lane = 0; lane < LANES; lane++) products[lane] = SPLAT(0);
        for (ptrdiff_t at = 0; at < width; at += LANES) {
            UNROLLED for (int member = 0; member < GROUP; member++) {
                vec context = LOAD(rows[group + member] + at);
                UNROLLED for (int word = 0; word < TILE; word++) {
                    vec *sum = &products[member * TILE + word];
                    *sum = FMA(LOAD(words[word] + at), context, *sum);
                }
            }
        }
        STORE(out + group * TILE, NAME(totals)(products));
    }
}

/* Turn each score into its pair's step, rate * weight * (label - sigmoid(score)), and return the loss.
 * These are the factors of the gradients in the thesis's equations 3.10 and 3.11, and the terms of 3.9. */
TARGET INLINE float NAME(weigh)(const Tile *tile) {
    static const float member_of_lane[16] = {0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3};
    const vec zero = SPLAT(0), one = SPLAT(1), n_text = SPLAT((float)tile->n_text);
    const vec own_place = NAME(for_each_word)(tile->place), rate = NAME(for_each_word)(tile->rate);
    const vec before = SUB(NAME(for_each_word)(tile->first), one), after = ADD(NAME(for_each_word)(tile->last), one);
    const vec noise_weight = NAME(for_each_word)(tile->noise_weight);
    vec place = LOAD(member_of_lane), loss = zero;
    for (ptrdiff_t at = 0; at < tile->n_contexts * TILE; at += LANES) {
        /* Places are whole numbers, so clipping a difference to 0..1 compares them. */
        vec apart = MAX(SUB(place, own_place), SUB(own_place, place));
        vec positive = NAME(clip_to_unit)(MIN(apart, MIN(SUB(place, before), SUB(after, place))));
        vec weight = FMA(SUB(one, NAME(clip_to_unit)(SUB(n_text, place))), noise_weight, positive);
        vec score = LOAD(tile->steps + at);
        vec odds_against = NAME(odds_against)(score);
        vec sigmoid = OP(div)(one, ADD(one, odds_against));
        STORE(tile->steps + at, MUL(rate, SUB(positive, MUL(weight, sigmoid))));
        vec softplus = ADD(MAX(zero, score), NAME(log1p)(MIN(odds_against, OP(div)(one, odds_against))));
        loss = ADD(loss, SUB(MUL(weight, softplus), MUL(positive, score)));
        place = ADD(place, SPLAT(GROUP));
    }
    return NAME(sum_of_lanes)(loss);
}

/* Apply the steps of the contexts from `first` up to `end`. With `shifts`, add those too, and sum the rows. */
TARGET INLINE void NAME(move_rows)(
    const Tile *tile, ptrdiff_t first, ptrdiff_t end, ptrdiff_t at, const int count, const int move_contexts,
    vec words[CHUNKS][TILE], vec moves[CHUNKS][TILE], const vec *shifts, vec *sums
) {
    float *const *contexts = tile->contexts;
    const float *const *upcoming = tile->upcoming;
    const float *steps = tile->steps;
    for (ptrdiff_t context = first; context < end; context++) {
        float *row = contexts[context] + at;
        /* Fetching here spreads the requests over the longest part of the work. */
        if (count * LANES >= LINE_FLOATS || at % LINE_FLOATS == 0) {
            prefetch_floats(upcoming[context] + at, count * LANES);
        }
        vec step[TILE];
        UNROLLED for (int word = 0; word < TILE; word++) step[word] = SPLAT(steps[context * TILE + word]);
        UNROLLED for (int chunk = 0; chunk < count; chunk++) {
            vec part = LOAD(row + chunk * LANES);
            UNROLLED for (int word = 0; word < TILE; word++) {
                moves[chunk][word] = FMA(step[word], part, moves[chunk][word]);
            }
            if (shifts) {
                sums[chunk] = ADD(sums[chunk], part);
                part = ADD(part, shifts[chunk]);
            }
            if (move_contexts) {
                UNROLLED for (int word = 0; word < TILE; word++) part = FMA(step[word], words[chunk][word], part);
                STORE(row + chunk * LANES, part);
            }
        }
    }
}

/* Take `value` into a running mean, and return the mean as it was. */
TARGET INLINE vec NAME(follow)(float *mean, vec value) {
    vec before = LOAD(mean);
    STORE(mean, FMA(SPLAT(1.0f / TILES_IN_A_MEAN), SUB(value, before), before));
    return before;
}

/* Apply the steps to `count` vectors' worth of columns from `at`, holding the words' part in registers. */
TARGET INLINE void NAME(move_columns)(const Tile *tile, ptrdiff_t at, const int count, const int mode) {
    vec words[CHUNKS][TILE], moves[CHUNKS][TILE], shifts[CHUNKS], sums[CHUNKS];
    UNROLLED for (int chunk = 0; chunk < count; chunk++) {
        UNROLLED for (int word = 0; word < TILE; word++) {
            words[chunk][word] = LOAD(tile->words[word] + at + chunk * LANES);
            moves[chunk][word] = SPLAT(0);
        }
    }
    if (mode == STEADIED) {
        /* A control variate: the usual part of a noise step goes along the running mean, not along the row drawn. */
        UNROLLED for (int chunk = 0; chunk < count; chunk++) {
            vec total = ADD(ADD(words[chunk][0], words[chunk][1]), ADD(words[chunk][2], words[chunk][3]));
            vec mean = NAME(follow)(tile->mean_word + at + chunk * LANES, MUL(total, SPLAT(1.0f / TILE)));
            shifts[chunk] = sums[chunk] = SPLAT(0);
            UNROLLED for (int word = 0; word < TILE; word++) {
                shifts[chunk] = FMA(SPLAT(tile->usual_step[word]), SUB(words[chunk][word], mean), shifts[chunk]);
            }
        }
        NAME(move_rows)(tile, 0, tile->n_text, at, count, 1, words, moves, NULL, NULL);
        NAME(move_rows)(tile, tile->n_text, tile->n_contexts, at, count, 1, words, moves, shifts, sums);
        UNROLLED for (int chunk = 0; chunk < count; chunk++) {
            vec mean = NAME(follow)(tile->mean_noise + at + chunk * LANES, MUL(sums[chunk], SPLAT(tile->per_noise_row)));
            vec surplus = FMA(SPLAT((float)(tile->n_text - tile->n_contexts)), mean, sums[chunk]);
            UNROLLED for (int word = 0; word < TILE; word++) {
                moves[chunk][word] = FMA(SPLAT(tile->usual_step[word]), surplus, moves[chunk][word]);
            }
        }
    } else {
        NAME(move_rows)(tile, 0, tile->n_contexts, at, count, mode == MOVING, words, moves, NULL, NULL);
    }
    UNROLLED for (int word = 0; word < TILE; word++) {
        UNROLLED for (int chunk = 0; chunk < count; chunk++) {
            float *sink = tile->sinks[word] + at + chunk * LANES;
            STORE(sink, ADD(LOAD(sink), moves[chunk][word]));
        }
    }
}

TARGET INLINE void NAME(move)(const Tile *tile, const int mode) {
    ptrdiff_t at = 0, left = (tile->width + LANES - 1) / LANES;
    /* A lone vector has too few independent sums to keep the multipliers busy, so four are taken as two and two. */
    for (; CHUNKS > 2 && left >= CHUNKS && left != 4; left -= CHUNKS, at += CHUNKS * LANES) {
        NAME(move_columns)(tile, at, CHUNKS, mode);
    }
    for (; CHUNKS > 1 && left >= 2; left -= 2, at += 2 * LANES) {
        NAME(move_columns)(tile, at, CHUNKS > 1 ? 2 : 1, mode);
    }
    for (; left; left--, at += LANES) NAME(move_columns)(tile, at, 1, mode);
}

TARGET static float NAME(train_tile)(const Tile *tile, int mode) {
    NAME(products)(tile->words, (const float *const *)tile->contexts, tile->n_contexts, tile->width, tile->steps);
    float loss = NAME(weigh)(tile);
    if (mode == STEADIED) {
        NAME(move)(tile, STEADIED);
    } else if (mode == MOVING) {
        NAME(move)(tile, MOVING);
    } else {
        NAME(move)(tile, FROZEN);
    }
    return loss;
}

TARGET static void NAME(add_scaled)(float *row, const float *other, float factor, int size) {
    int at = 0;
    for (; at + LANES <= size; at += LANES) STORE(row + at, FMA(SPLAT(factor), LOAD(other + at), LOAD(row + at)));
    for (; at < size; at++) row[at] += factor * other[at];
}

/* The rows of dot and weighted_sum are padded to whole cache lines. */
TARGET static float NAME(dot)(const float *one, const float *other, int width) {
    vec products[LINE_FLOATS / LANES];
    UNROLLED for (int part = 0; part < LINE_FLOATS / LANES; part++) products[part] = SPLAT(0);
    for (int at = 0; at < width; at += LINE_FLOATS) {
        UNROLLED for (int part = 0; part < LINE_FLOATS / LANES; part++) {
            products[part] = FMA(LOAD(one + at + part * LANES), LOAD(other + at + part * LANES), products[part]);
        }
    }
    UNROLLED for (int part = 1; part < LINE_FLOATS / LANES; part++) products[0] = ADD(products[0], products[part]);
    return NAME(sum_of_lanes)(products[0]);
}

TARGET INLINE vec NAME(sum_columns)(
    const float **rows, const float *weights, int n_rows, int at, const int count, float *out
) {
    vec sums[14], squares[2] = {SPLAT(0), SPLAT(0)};
    UNROLLED for (int part = 0; part < count; part++) sums[part] = SPLAT(0);
    for (int row = 0; row < n_rows; row++) {
        UNROLLED for (int part = 0; part < count; part++) {
            sums[part] = FMA(SPLAT(weights[row]), LOAD(rows[row] + at + part * LANES), sums[part]);
        }
    }
    UNROLLED for (int part = 0; part < count; part++) {
        STORE(out + at + part * LANES, sums[part]);
        squares[part % 2] = FMA(sums[part], sums[part], squares[part % 2]);
    }
    return ADD(squares[0], squares[1]);
}

#define SUM_COLUMNS(count) squares = ADD(squares, NAME(sum_columns)(rows, weights, n_rows, at, count, out))

/* Returns the squared length of the sum. */
TARGET static float NAME(weighted_sum)(const float **rows, const float *weights, int n_rows, int width, float *out) {
    vec squares = SPLAT(0);
    int at = 0;
    /* Vectors of 100 fill 14 or 7 registers, and each further walk through the rows waits for memory again. */
    for (; at + 14 * LANES == width; at += 14 * LANES) SUM_COLUMNS(14);
    for (; at + 8 * LANES <= width; at += 8 * LANES) SUM_COLUMNS(8);
    for (; at + 7 * LANES == width; at += 7 * LANES) SUM_COLUMNS(7);
    for (; at + 4 * LANES <= width; at += 4 * LANES) SUM_COLUMNS(4);
    for (; at + 2 * LANES <= width; at += 2 * LANES) SUM_COLUMNS(2);
    if (at < width) SUM_COLUMNS(1);
    return NAME(sum_of_lanes)(squares);
}

/* after - before, with its part along the unit vector `direction` scaled by 1 + along. */
TARGET static void NAME(displacement)(
    float *step, const float *before, const float *after, const float *direction, float along, int size
) {
    vec products = SPLAT(0);
    int at = 0;
    for (; at + LANES <= size; at += LANES) {
        vec difference = SUB(LOAD(after + at), LOAD(before + at));
        products = FMA(difference, LOAD(direction + at), products);
        STORE(step + at, difference);
    }
    float length = NAME(sum_of_lanes)(products);
    for (; at < size; at++) {
        step[at] = after[at] - before[at];
        length += step[at] * direction[at];
    }
    if (along != 0) NAME(add_scaled)(step, direction, along * length, size);
}

/* Add a share of a step to a change vector and shrink it by the group lasso's proximal operator, the thesis's
 * equation 3.7. What the change vector gained in all is added to `moved`. */
TARGET static void NAME(step_and_shrink)(
    float *delta, const float *step, float share, float threshold, float *moved, int size
) {
    float kept = 1;
    int at;
    if (threshold > 0) {
        vec squares = SPLAT(0);
        for (at = 0; at + LANES <= size; at += LANES) {
            vec stepped = FMA(SPLAT(share), LOAD(step + at), LOAD(delta + at));
            squares = FMA(stepped, stepped, squares);
        }
        float length = NAME(sum_of_lanes)(squares);
        for (; at < size; at++) length += (delta[at] + share * step[at]) * (delta[at] + share * step[at]);
        length = sqrtf(length);
        kept = length <= threshold ? 0 : 1 - threshold / length;
    }
    for (at = 0; at + LANES <= size; at += LANES) {
        vec before = LOAD(delta + at), after = MUL(SPLAT(kept), FMA(SPLAT(share), LOAD(step + at), before));
        STORE(moved + at, ADD(LOAD(moved + at), SUB(after, before)));
        STORE(delta + at, after);
    }
    for (; at < size; at++) {
        float after = kept * (delta[at] + share * step[at]);
        moved[at] += after - delta[at];
        delta[at] = after;
    }
}

#define QUOTED(text) #text
#define QUOTE(text) QUOTED(text)
static const Variant NAME(variant) = {
    QUOTE(NAME(variant)), NAME(train_tile), NAME(add_scaled), NAME(dot), NAME(products),
    NAME(weighted_sum), NAME(displacement), NAME(step_and_shrink),
};

#undef NAME
#undef TARGET
#undef LANES
#undef CHUNKS
#undef vec
#undef OP
#undef LOAD
#undef STORE
#undef SPLAT
#undef FMA
#undef AS_EXPONENT

"""The training kernel: skip-gram with negative sampling (SGNS), and the thesis's temporal update and shrink.

Python validates and allocates; these functions take typed arrays and scalars, and release the GIL.
"""

import os

import numpy as np

from libc.stdint cimport int32_t, intptr_t
from libc.string cimport memcpy, memset

TILE_SIZE = TILE
ROW_ALIGNMENT = LINE_FLOATS

cdef enum:
    ROWS_AHEAD = 4  # how far ahead of their use the rows of a large matrix are fetched
    ROWS_IN_A_MEAN = 64  # that start the running means
    REUSE = 8  # a noise row that is not trained may as well serve this many tiles while it is in the cache

FROZEN_NOISE_REUSE = REUSE


def variants():
    return [VARIANTS[index].name.decode().removeprefix("variant_") for index in range(usable_variants())]


def current_variant():
    return variant.name.decode().removeprefix("variant_")


def use_variant(name):
    global variant
    if name not in variants():
        raise ValueError(f"TIMEVEC_KERNEL must be one of {', '.join(variants())} on this processor, got {name!r}")
    variant = VARIANTS[<int>variants().index(name)]


use_variant(os.environ.get("TIMEVEC_KERNEL") or max(enumerate(variants()))[1])


def train_tokens(
    const int32_t[:, ::1] text,
    Py_ssize_t start,
    Py_ssize_t stop,
    const int32_t[::1] radii,
    const int32_t[::1] noise,
    const float[:, ::1] words,
    float[:, ::1] sinks,
    const float[::1] rates,
    float[:, ::1] contexts,
    const int32_t[::1] context_rows,
    bint move_contexts,
    int width,
    int negative,
    float noise_share,
    float usual_sigmoid,
):
    cdef:
        const int32_t *tokens = &text[0, 0]
        const int32_t *begins = &text[1, 0]
        const int32_t *ends = &text[2, 0]
        Py_ssize_t n_noise = noise.shape[0], next_noise = 0, first_noise, at, here
        Py_ssize_t number, text_first, first, last, n_tile, pairs, all_pairs = 0
        int word, index, n_drawn, row, radius
        int widest = np.max(radii)
        int capacity = 2 * widest + 4 * TILE + <int>(2 * widest * negative / noise_share)
        float per_pair
        double loss = 0
        intptr_t[:, ::1] pointers = np.empty((2, capacity), np.intp)
        float[::1] steps = np.empty(capacity * TILE, np.float32)
        float[:, ::1] means = np.zeros((2, words.shape[1]), np.float32)
        int mode = FROZEN if not move_contexts else STEADIED if usual_sigmoid else MOVING
        Tile tile

    if mode == STEADIED:
        np.mean(np.take(words, text[0, start:stop][:ROWS_IN_A_MEAN], axis=0), axis=0, out=np.asarray(means[0]))
        np.mean(np.take(contexts, noise[:ROWS_IN_A_MEAN], axis=0), axis=0, out=np.asarray(means[1]))
    tile.mean_word, tile.mean_noise = &means[0, 0], &means[1, 0]
    tile.contexts = <float **>&pointers[0, 0]
    tile.upcoming = <const float **>&pointers[1, 0]
    tile.steps = &steps[0]
    tile.width = width
    with nogil:
        for number in range((stop - start + TILE - 1) // TILE):
            at = start + number * TILE
            radius = radii[number]
            n_tile = min(TILE, stop - at)
            text_first = max(at - radius, begins[at])
            pairs = 0
            for word in range(TILE):
                # The last tile may be short: its last token then fills the spare places, with no window.
                here = at + min(word, n_tile - 1)
                first = max(here - radius, begins[here]) if word < n_tile else here
                last = min(here + radius, ends[here] - 1) if word < n_tile else here
                row = tokens[here]
                tile.words[word] = &words[row, 0]
                tile.sinks[word] = &sinks[row, 0]
                tile.rate[word] = rates[row]
                tile.place[word] = here - text_first
                tile.first[word] = first - text_first
                tile.last[word] = last - text_first
                tile.noise_weight[word] = last - first
                pairs += last - first
            if tile.rate[0] + tile.rate[1] + tile.rate[2] + tile.rate[3] == 0:
                continue
            all_pairs += pairs

            tile.n_text = min(here + radius + 1, ends[here]) - text_first
            for index in range(tile.n_text):
                tile.contexts[index] = &contexts[context_rows[tokens[text_first + index]], 0]
            # The noise rows also round the list up to whole groups, so that no lane is wasted.
            n_drawn = max(1, <int>(pairs * negative / (TILE * noise_share)))
            tile.n_contexts = (tile.n_text + n_drawn + TILE - 1) // TILE * TILE
            n_drawn = tile.n_contexts - tile.n_text
            per_pair, tile.per_noise_row = negative / <float>n_drawn, 1 / <float>n_drawn
            for word in range(TILE):
                tile.noise_weight[word] *= per_pair
                tile.usual_step[word] = usual_sigmoid * tile.rate[word] * tile.noise_weight[word]
            first_noise = next_noise
            for index in range(tile.n_text, tile.n_contexts):
                tile.contexts[index] = &contexts[noise[next_noise], 0]
                tile.upcoming[index] = &contexts[noise[min(next_noise + capacity // 2, n_noise - 1)], 0]
                next_noise = next_noise + 1 if next_noise + 1 < n_noise else 0
            if not move_contexts:
                next_noise = first_noise + (n_drawn + REUSE - 1) // REUSE
                if next_noise >= n_noise:
                    next_noise %= n_noise

            for index in range(tile.n_text):
                tile.upcoming[index] = tile.contexts[index]
            for word in range(TILE):
                row = tokens[min(at + TILE + widest + word, stop - 1)]
                tile.upcoming[min(word, tile.n_text - 1)] = &contexts[context_rows[row], 0]
                prefetch_floats(&words[row, 0], width)
                if &sinks[0, 0] != &words[0, 0]:
                    prefetch_floats(&sinks[row, 0], width)
            loss += variant.train_tile(&tile, mode)
    return loss, all_pairs


def copy_rows(const float[:, ::1] matrix, const int32_t[::1] rows, float[:, ::1] out, float[:, ::1] copy):
    cdef Py_ssize_t size = matrix.shape[1], index
    with nogil:
        for index in range(rows.shape[0]):
            prefetch_floats(&matrix[rows[min(index + ROWS_AHEAD, rows.shape[0] - 1)], 0], size)
            memcpy(&out[index, 0], &matrix[rows[index], 0], size * sizeof(float))
            memcpy(&copy[index, 0], &matrix[rows[index], 0], size * sizeof(float))


def sum_deltas(
    const float[:, :, ::1] sums,
    const float[:, :, ::1] deltas,
    int spacing,
    int period,
    const int32_t[::1] rows,
    float[:, ::1] out,
    float[:, ::1] copy,
):
    cdef:
        int size = sums.shape[2], slot
        int nearest = min((period + 1 + spacing // 2) // spacing, sums.shape[1] - 1)
        int low = min(nearest * spacing, period + 1), high = max(nearest * spacing, period + 1)
        float sign = 1 if low == nearest * spacing else -1
        Py_ssize_t index, ahead
    with nogil:
        for index in range(rows.shape[0]):
            ahead = rows[min(index + ROWS_AHEAD, rows.shape[0] - 1)]
            prefetch_floats(&sums[ahead, nearest, 0], size)
            if high > low:
                prefetch_floats(&deltas[ahead, low, 0], (high - low) * size)
            memcpy(&out[index, 0], &sums[rows[index], nearest, 0], size * sizeof(float))
            for slot in range(low, high):
                variant.add_scaled(&out[index, 0], &deltas[rows[index], slot, 0], sign, size)
            memcpy(&copy[index, 0], &out[index, 0], size * sizeof(float))


def add_displacement(
    float[:, ::1] matrix,
    const int32_t[::1] rows,
    const float[:, ::1] before,
    const float[:, ::1] after,
    const float[::1] factors,
    const float[::1] along,
    const float[::1] direction,
):
    cdef:
        int size = matrix.shape[1]
        float[::1] step = np.empty(size, np.float32)
        Py_ssize_t index
    with nogil:
        for index in range(rows.shape[0]):
            prefetch_floats(&matrix[rows[min(index + ROWS_AHEAD, rows.shape[0] - 1)], 0], size)
            if factors[index]:
                variant.displacement(&step[0], &before[index, 0], &after[index, 0], &direction[0], along[index], size)
                variant.add_scaled(&matrix[rows[index], 0], &step[0], factors[index], size)


def spread_and_shrink(
    float[:, :, ::1] sums,
    float[:, :, ::1] deltas,
    int spacing,
    int first_slot,
    const float[:, ::1] slot_weights,
    const int32_t[::1] rows,
    const float[:, ::1] before,
    const float[:, ::1] after,
    const float[::1] factors,
    const float[::1] along,
    const float[::1] direction,
    const float[::1] exposures,
):
    cdef:
        int size = sums.shape[2], n_slots = slot_weights.shape[1], n_sums = sums.shape[1]
        int first_sum = first_slot // spacing + 1, slot, next_sum
        float[::1] step = np.empty(size, np.float32), moved = np.empty(size, np.float32)
        Py_ssize_t index, row, ahead
    with nogil:
        for index in range(rows.shape[0]):
            row = rows[index]
            ahead = rows[min(index + ROWS_AHEAD, rows.shape[0] - 1)]
            prefetch_floats(&deltas[ahead, first_slot, 0], n_slots * size)
            if first_sum < n_sums:
                prefetch_floats(&sums[ahead, first_sum, 0], (n_sums - first_sum) * size)
            variant.displacement(&step[0], &before[index, 0], &after[index, 0], &direction[0], along[index], size)
            memset(&moved[0], 0, size * sizeof(float))
            next_sum = first_sum
            for slot in range(n_slots):
                if slot_weights[0, slot]:
                    variant.step_and_shrink(
                        &deltas[row, first_slot + slot, 0],
                        &step[0],
                        slot_weights[0, slot] * factors[index],
                        slot_weights[1, slot] * factors[index] * exposures[index],
                        &moved[0],
                        size,
                    )
                if next_sum < n_sums and first_slot + slot + 1 == next_sum * spacing:
                    variant.add_scaled(&sums[row, next_sum, 0], &moved[0], 1, size)
                    next_sum += 1
            for slot in range(next_sum, n_sums):
                variant.add_scaled(&sums[row, slot, 0], &moved[0], 1, size)

"""How alike each word's uses are on the two sides of a span of time, from its profile."""

from libc.math cimport NAN
from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t
from libc.string cimport memcpy

from timevec._sgd_inner cimport PREFETCH

cdef enum:
    BLOCK = 128


ctypedef struct Side:
    Py_ssize_t low
    Py_ssize_t high


ctypedef struct Profile:
    const float *weights
    const uint16_t *own_pairs
    const uint16_t *products
    Py_ssize_t size


cdef inline const uint16_t *row_of(const Profile *word, Py_ssize_t stretch) noexcept nogil:
    """A stretch's products, which are kept from its own on."""
    return word.products + stretch * word.size - (stretch * (stretch + 1) >> 1)


cdef inline float from_half(uint16_t half) noexcept nogil:
    cdef uint32_t bits = <uint32_t>(half & 0x7FFF) << 13 | <uint32_t>(half & 0x8000) << 16
    cdef float value
    memcpy(&value, &bits, 4)
    return value * <float>5.192296858534828e33  # 2 ** 112, which corrects the exponent's bias


cdef inline float single(const Profile *word, Py_ssize_t left, Py_ssize_t right) noexcept nogil:
    """The mean product of two witnesses' uses, in one stretch and in the same or a later one; NaN for none."""
    cdef float pairs = word.weights[left] * word.weights[right]
    cdef float[2] shares = [1, from_half(word.own_pairs[left])]
    cdef float[2] answers = [NAN, from_half(row_of(word, left)[right])]
    return answers[pairs * shares[left == right] > 0]  # a branch here could not be predicted


cdef inline float likeness(const Profile *word, Side one, Side other, float both_ways) noexcept nogil:
    """Like `single`, for two sides: the same, whose pairs count ``both_ways``, or two that share a stretch at most."""
    cdef Py_ssize_t left, right
    cdef float total = 0, n_pairs = 0, row_total, row_weight, own
    cdef const uint16_t *products
    for left in range(one.low, one.high + 1):
        products, row_total, row_weight = row_of(word, left), 0, 0
        for right in range(max(other.low, left + 1), other.high + 1):
            row_total += word.weights[right] * from_half(products[right])
            row_weight += word.weights[right]
        own = word.weights[left] * from_half(word.own_pairs[left]) * (left >= other.low)
        total += word.weights[left] * (both_ways * row_total + own * from_half(products[left]))
        n_pairs += word.weights[left] * (both_ways * row_weight + own)
    return total / n_pairs


cdef inline float weight(Side side, const float *weights) noexcept nogil:
    cdef Py_ssize_t stretch
    cdef float total = 0
    for stretch in range(side.low, side.high + 1):
        total += weights[stretch]
    return total


cdef inline float chance(float noise, float one, float other) noexcept nogil:
    """The squared distance that chance puts between the means of two sides with these weights."""
    return noise / one + noise / other


cdef inline Py_ssize_t stretch_in(uint8_t n_begun) noexcept nogil:
    """A period before a word's first stretch counts as in it."""
    return n_begun - (n_begun > 0)


cdef inline Side plateau(
    const uint8_t *begun, Py_ssize_t stride, Py_ssize_t n_periods,
    Py_ssize_t period, Py_ssize_t since, Py_ssize_t until,
) noexcept nogil:
    """A word's stretch in ``period``, and those that lie wholly in the periods from ``since`` up to ``until``."""
    cdef Py_ssize_t own = stretch_in(begun[period * stride])
    cdef Py_ssize_t low = begun[(since - 1) * stride] if since else 0
    cdef Py_ssize_t high = begun[until * stride] - 2 if until < n_periods else begun[(until - 1) * stride] - 1
    return Side(min(low, own), max(high, own))


def compare(
    Py_ssize_t first, Py_ssize_t last,
    const uint8_t[:, ::1] begun, const Py_ssize_t[::1] bounds, const int32_t[:, ::1] changes,
    const float[:, ::1] weights, const uint16_t[:, ::1] own_pairs, const uint16_t[:, ::1] products,
    const float[::1] noise, const uint32_t[::1] known_sides, const float[:, ::1] known,
    uint32_t[::1] sides, float[:, ::1] out, float[:, ::1] flags,
):
    """Write each word's arguments of `Difference.of`, and as 0 or 1 whether it changed and its sides are apart.

    ``begun`` (periods, words) counts the stretches that have begun, and ``changes[bounds[i] : bounds[i + 1]]`` are
    the first and last periods of word ``i``'s. Where its ``sides`` are the ``known_sides``, the result is ``known``.
    """
    cdef:
        Py_ssize_t n_periods = begun.shape[0], n_words = begun.shape[1], size = weights.shape[1]
        Py_ssize_t start = 0, word, place, n_still, n_changed, change, opens, closes, column, one, other
        Py_ssize_t since_first, until_first, since_last, until_last
        Py_ssize_t still[BLOCK]
        Py_ssize_t changed[BLOCK]
        bint has_changed
        Side before, after
        Profile profile
    with nogil:
        while start < n_words:
            # Which words changed could not be predicted, so they are first listed apart, without a branch.
            n_still = n_changed = 0
            for word in range(start, min(start + BLOCK, n_words)):
                has_changed = False
                for change in range(bounds[word], bounds[word + 1]):
                    has_changed |= (changes[change, 0] <= last) & (changes[change, 1] > first)
                flags[0, word], still[n_still], changed[n_changed] = has_changed, word, word
                n_still, n_changed = n_still + 1 - has_changed, n_changed + has_changed
            for place in range(n_still):
                word = still[place]
                profile = Profile(&weights[word, 0], &own_pairs[word, 0], &products[word, 0], size)
                one, other = stretch_in(begun[first, word]), stretch_in(begun[last, word])
                PREFETCH(row_of(&profile, one) + one)
                PREFETCH(row_of(&profile, other) + other)
            for place in range(n_changed):
                word = changed[place]
                # Around each of the two periods, the word holds still since one period and until just before another.
                since_first, until_first, since_last, until_last = 0, n_periods, 0, n_periods
                for change in range(bounds[word], bounds[word + 1]):
                    opens, closes = changes[change, 0], changes[change, 1]
                    since_first = max(since_first, min(closes, first) * (opens <= first))
                    since_last = max(since_last, min(closes, last) * (opens <= last))
                    until_first = min(until_first, max(opens, first + 1) + n_periods * (closes <= first))
                    until_last = min(until_last, max(opens, last + 1) + n_periods * (closes <= last))
                before = plateau(&begun[0, word], n_words, n_periods, first, since_first, until_first)
                after = plateau(&begun[0, word], n_words, n_periods, last, since_last, until_last)
                flags[1, word] = before.high < after.low
                sides[word] = before.low | before.high << 8 | after.low << 16 | after.high << 24
                if sides[word] == known_sides[word]:
                    for column in range(4):
                        out[column, word] = known[column, word]
                    continue
                profile = Profile(&weights[word, 0], &own_pairs[word, 0], &products[word, 0], size)
                out[0, word] = likeness(&profile, before, before, 2)
                out[1, word] = likeness(&profile, after, after, 2)
                out[2, word] = likeness(&profile, before, after, 1)
                out[3, word] = chance(noise[word], weight(before, profile.weights), weight(after, profile.weights))
            for place in range(n_still):
                word = still[place]
                one, other = stretch_in(begun[first, word]), stretch_in(begun[last, word])
                profile = Profile(&weights[word, 0], &own_pairs[word, 0], &products[word, 0], size)
                flags[1, word], sides[word] = one < other, <uint32_t>-1
                out[0, word], out[1, word] = single(&profile, one, one), single(&profile, other, other)
                out[2, word] = single(&profile, one, other)
                out[3, word] = chance(noise[word], profile.weights[one], profile.weights[other])
            start += BLOCK

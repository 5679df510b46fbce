"""Random draws that are cheap enough to make for every token."""

from libc.stdint cimport int32_t, uint32_t, uint64_t


cdef inline uint64_t next_random(uint64_t *state) noexcept nogil:
    """A linear congruential step with Knuth's constants: one multiplication, and only its high bits are used."""
    state[0] = state[0] * 6364136223846793005ULL + 1442695040888963407ULL
    return state[0]


cdef inline bint is_kept(uint32_t chance, uint64_t *state) noexcept nogil:
    """``chance`` is a probability times 2**31."""
    return (next_random(state) >> 33) < chance


cdef inline int32_t from_alias_table(const uint32_t *table, uint64_t size, uint64_t *state) noexcept nogil:
    cdef uint64_t bits = next_random(state)
    cdef const uint32_t *column = table + 3 * (((bits >> 32) * size) >> 32)
    # The sign of a difference picks the outcome; a comparison would become a branch that cannot be predicted.
    return column[2 - ((<uint64_t><uint32_t>(bits ^ (bits >> 32)) - column[0]) >> 63)]

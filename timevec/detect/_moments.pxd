"""The variance and skewness that the folds' agreement would have by chance, from the cosines of their contrasts."""

from libc.math cimport copysign, fabs, pow, sqrt
from libc.string cimport memset

from timevec._sgd_inner cimport LINE_FLOATS
from timevec.uses._sums cimport dot, dots

cdef enum:
    MOST_FOLDS = 128  # also the width of the matrices with an entry for each two folds


cdef struct Votes:
    # The folds that have a contrast at one split.
    int count
    const float *rows[MOST_FOLDS]
    float to_unit[MOST_FOLDS]  # the factor that turns a row into the direction of its fold's contrast
    double pulls[MOST_FOLDS]  # its standard deviation under chance; negative if the fold lies mostly after the split


cdef struct Moments:
    double mean_square, skewness


cdef inline double sum_of_powers(const double *values, int count, int power) noexcept nogil:
    cdef double total = 0, term
    cdef int index, _
    for index in range(count):
        term = values[index]
        for _ in range(power - 1):
            term *= values[index]
        total += term
    return total


cdef inline double over_pairs(const double *values, int count, int power) noexcept nogil:
    """The sum of the products of all ordered pairs of different entries, each to the ``power``."""
    return sum_of_powers(values, count, power) ** 2 - sum_of_powers(values, count, 2 * power)


cdef inline double over_triples(const double *values, int count, int power) noexcept nogil:
    cdef double first = sum_of_powers(values, count, power), second = sum_of_powers(values, count, 2 * power)
    return max(first * first * first - 3 * first * second + 2 * sum_of_powers(values, count, 3 * power), 1e-30)


cdef inline double untie(Votes *votes, float *shared, double *stretch) noexcept nogil:
    """Allow for the strata's means, which tie folds together: two that are alone in a stratum have the same contrast.

    ``shared`` is what taking out those means takes from the covariance of each two contrasts. Below its diagonal it
    becomes the cosines that the ties alone give. The pulls become what they were before the means were taken out, and
    ``stretch`` the factor that scales what is left of the cosines as if there were no ties.

    Returns the factor that brings the agreement back to the variance that `moments` supposes.
    """
    cdef double says[MOST_FOLDS]
    cdef double roots[MOST_FOLDS]
    cdef double variance, tie, both, spread = 0, untied = 0, supposed
    cdef int one, other, count = votes.count
    for one in range(count):
        says[one] = fabs(votes.pulls[one])
        variance = says[one] ** 2 + shared[one * MOST_FOLDS + one]
        roots[one] = sqrt(variance)
        votes.pulls[one] = copysign(roots[one], votes.pulls[one])
        # The variance of a weighted sum of sample correlations, by the delta method.
        spread += variance ** 2 * (1 - 2 * variance / says[one] ** 2)
        for other in range(one):
            tie = min(max(-shared[one * MOST_FOLDS + other] / (says[one] * says[other]), -1.0), 1.0)
            shared[one * MOST_FOLDS + other], both = tie, roots[one] * roots[other]
            spread += 2 * (both * tie) ** 2
            untied += 2 * both * (1 - tie ** 2) ** 2
    spread += sum_of_powers(roots, count, 2) ** 2
    stretch[0], supposed = 1 / sqrt(max(untied / over_pairs(roots, count, 1), 0.01)), over_pairs(says, count, 2)
    return sqrt(supposed / max(spread, supposed / 10))


cdef inline Moments moments(
    Votes *votes, int size, const float *ties, double stretch, float *links
) noexcept nogil:
    """The mean squared cosine of two folds, and the skewness of the statistic if any fold could have any pull.

    ``ties``, unless it is NULL, and ``stretch`` come from `untie`. ``links`` is scratch for each two folds.
    """
    cdef double pulls[MOST_FOLDS]
    cdef double says[MOST_FOLDS]
    cdef float roots[MOST_FOLDS]
    cdef float signs[MOST_FOLDS]
    cdef float cosines[MOST_FOLDS]
    cdef float paths[MOST_FOLDS]
    cdef const float *earlier[MOST_FOLDS]
    cdef float *own
    cdef double largest = 0, squares = 0, cubes = 0, triangles = 0, mean_square, third
    cdef int one, other, width, count = votes.count
    for one in range(count):
        largest = max(largest, fabs(votes.pulls[one]))
    memset(paths, 0, sizeof(paths))
    memset(cosines, 0, sizeof(cosines))
    for one in range(count):
        # A fold with a use or two has less to say about the cosines of the folds that matter.
        pulls[one] = votes.pulls[one] / largest
        says[one], roots[one], signs[one] = fabs(pulls[one]), sqrt(fabs(pulls[one])), copysign(1, pulls[one])
        own, width = links + one * MOST_FOLDS, (one + LINE_FLOATS - 1) // LINE_FLOATS * LINE_FLOATS
        earlier[one] = own
        memset(own, 0, (count + LINE_FLOATS - 1) // LINE_FLOATS * LINE_FLOATS * sizeof(float))
        dots(votes.rows, one, votes.rows[one], size, cosines)
        for other in range(one):
            cosines[other] *= votes.to_unit[one] * votes.to_unit[other]
        for other in range(one if ties != NULL else 0):
            cosines[other] = (cosines[other] - ties[one * MOST_FOLDS + other]) * stretch
        for other in range(one):
            own[other] = cosines[other] * roots[one] * roots[other]
            cosines[other] *= own[other] * signs[other]
        # Each row of the links stops short of the diagonal, so every pair and every triangle is met once.
        dots(earlier, one, own, width, paths)
        squares += dot(own, own, width)
        cubes += dot(own, cosines, width) * signs[one]
        triangles += dot(own, paths, width)
    third = 8 * 6 * triangles / over_triples(says, count, 1) * over_triples(pulls, count, 2)
    third += 4 * 2 * cubes / over_pairs(says, count, 1) * over_pairs(pulls, count, 3)
    mean_square = max(2 * squares / over_pairs(says, count, 1), 1e-6)
    return Moments(mean_square, third / pow(2 * mean_square * over_pairs(pulls, count, 2), 1.5))

"""Every variant of the compiled kernel against plain NumPy."""

import os
import subprocess
import sys

import numpy as np
import pytest
from sgns_reference import as_text, damped, expected_gradients, shrink, train_tiles

from timevec import _sgd_inner
from timevec.training import Settings
from timevec.training._sampling import alias_table
from timevec.training.blocks import Block, Contexts, padded_matrix, run_kernel

SIZES = [1, 3, 4, 7, 16, 17, 33, 48, 50, 64, 80, 100, 113, 300]


@pytest.fixture(params=_sgd_inner.variants(), autouse=True, scope="module")
def variant(request):
    chosen = _sgd_inner.current_variant()
    _sgd_inner.use_variant(request.param)
    yield request.param
    _sgd_inner.use_variant(chosen)


def padded(values):
    matrix = padded_matrix(*values.shape)
    matrix[:, : values.shape[1]] = values
    return matrix


def random_vectors(random, *shape):
    return (random.normal(size=shape) / shape[-1] ** 0.25).astype(np.float32)


def random_direction(random, size):
    vector = random_vectors(random, size)
    return vector / np.linalg.norm(vector)


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize(
    ("move_contexts", "descend", "usual"), [(True, True, 0), (True, True, 0.13), (False, True, 0), (False, False, 0)]
)
@pytest.mark.parametrize("n_words", [2, 40])
def test_training_matches_numpy(size, move_contexts, descend, usual, n_words):
    random = np.random.default_rng([size, move_contexts, descend, n_words])
    lengths, widest = random.choice([1, 2, 3, 5, 9, 30], 7), random.choice([1, 2, 5, 10, 50])
    negative, noise_share = random.choice([1, 2, 5, 15]), random.choice([1.0, 3.0])
    text = as_text([random.integers(n_words, size=length) for length in lengths])
    stop = text.shape[1]
    start = random.choice([0, 0, 3, 5])
    radii = random.integers(1, widest + 1, len(range(start, stop, _sgd_inner.TILE_SIZE)), np.int32)
    noise = random.integers(n_words + 3, size=random.choice([1, 5, 500]), dtype=np.int32)
    context_rows = random.permutation(n_words + 3)[:n_words].astype(np.int32)
    rates = np.float32(random.choice([0, 0.3, 1], n_words) / (4 * widest * negative * size**0.5))
    words, contexts = padded(random_vectors(random, n_words, size)), padded(random_vectors(random, n_words + 3, size))
    sinks = words if descend else padded_matrix(n_words, size)
    plain_words, plain_contexts = words.astype(float), contexts.astype(float)
    plain_sinks = plain_words if descend else sinks.astype(float)

    draws = text, start, stop, radii, noise
    loss, n_pairs = _sgd_inner.train_tokens(
        *draws, words, sinks, rates, contexts, context_rows, move_contexts, size, negative, noise_share, usual
    )
    plain_loss, plain_pairs = train_tiles(
        *draws,
        plain_words,
        plain_sinks,
        rates,
        plain_contexts,
        context_rows,
        move_contexts,
        negative,
        noise_share,
        usual,
    )

    assert n_pairs == plain_pairs
    assert loss == pytest.approx(plain_loss, abs=1e-3 * n_pairs * (1 + negative))
    for fast, plain in [(words, plain_words), (sinks, plain_sinks), (contexts, plain_contexts)]:
        np.testing.assert_allclose(fast, plain, atol=2e-5)
        assert not fast[:, size:].any()


@pytest.mark.parametrize("score", [-1e4, -90, -30, 0, 30, 90, 1e4])
def test_extreme_scores_give_the_limiting_step(score):
    words, contexts, sinks = padded(np.array([[score]])), padded(np.array([[1], [0]])), padded_matrix(1, 1)
    one, zero = np.ones(1, np.int32), np.zeros(1, np.int32)
    loss, _ = _sgd_inner.train_tokens(
        as_text([[0, 0]]), 0, 2, one, one, words, sinks, np.ones(1, np.float32), contexts, zero, False, 1, 1, 1.0, 0
    )
    assert sinks[0, 0] == pytest.approx(1 - np.sign(score), abs=1e-6)
    assert loss == pytest.approx(2 * np.logaddexp(0, -score) + 2 * np.log(2), rel=1e-3)


@pytest.mark.parametrize(
    ("window", "negative", "shrink_windows"), [(1, 1, True), (5, 5, True), (10, 2, True), (4, 15, False)]
)
def test_expected_gradient_is_that_of_pair_by_pair_training(window, negative, shrink_windows):
    random = np.random.default_rng(0)
    n_words, size, n_copies, rate = 9, 13, 3000, 1e-8
    sentences = [random.integers(n_words, size=length) for length in [2, 3, 5, 5, 8, 24]]
    words, shares = random_vectors(random, n_words, size), random.dirichlet(np.ones(n_words))
    rows, text = np.arange(n_words, dtype=np.int32), as_text(sentences * n_copies)
    block = Block(text, text.shape[1], rows, np.bincount(text[0]).astype(np.int32), text.shape[1])
    chosen = Settings(vector_size=size, window=window, negative=negative, shrink_windows=shrink_windows)
    radii = range(1, window + 1) if shrink_windows else [window]

    def gradients(start, rate, move):
        sinks, contexts = padded_matrix(n_words, size), Contexts(padded(start), rows, alias_table(shares, rows), move)
        run_kernel(block, padded(words), sinks, np.full(n_words, rate, np.float32), contexts, chosen, random)
        found = sinks[:, :size], contexts.matrix[:, :size] - start
        expected = expected_gradients(as_text(sentences), radii, words, start, shares, negative)
        return found[move] / rate / n_copies, expected[move]

    # Contexts have no sinks, so their gradient is read from tiny steps away from zero.
    for found, expected in gradients(random_vectors(random, n_words, size), 1, False), gradients(0 * words, rate, True):
        assert np.linalg.norm(found - expected) < 0.03 * np.linalg.norm(expected)


def test_steadying_keeps_the_expected_gradient_and_cuts_its_noise():
    random = np.random.default_rng(0)
    n_words, size, rate = 400, 8, 1e-5
    text, rows = as_text(random.integers(n_words, size=(300, 20))), np.arange(n_words, dtype=np.int32)
    block = Block(text, text.shape[1], rows, np.bincount(text[0]).astype(np.int32), text.shape[1])
    # As in a trained model, words and contexts point apart, so that most noise scores near -2.
    words, start = (0.3 * random_vectors(random, n_words, size) + side for side in (0.5, -0.5))
    shares, chosen = np.full(n_words, 1 / n_words), Settings(vector_size=size, shrink_windows=False)
    expected = np.array(expected_gradients(text, [chosen.window], words, start, shares, chosen.negative))

    def errors(steadied):
        sinks, contexts = padded_matrix(n_words, size), Contexts(padded(start), rows, alias_table(shares, rows), True)
        rates = np.full(n_words, rate, np.float32)
        run_kernel(block, padded(words), sinks, rates, contexts._replace(steadied=steadied), chosen, random)
        found = np.array([sinks[:, :size], contexts.matrix[:, :size] - start]) / rate - expected
        return found - found.mean(axis=2, keepdims=True)  # along the mean, training soon corrects any error

    plain, steadied = (np.array([errors(steadied) for _ in range(30)]) for steadied in (False, True))
    assert (np.square(steadied).mean(axis=(0, 2, 3)) < 0.5 * np.square(plain).mean(axis=(0, 2, 3))).all()
    assert np.square(steadied.mean(axis=0)).mean() < np.square(plain.mean(axis=0)).mean()


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize(("n_periods", "spacing"), [(2, 3), (7, 2), (12, 4)])
def test_spreading_shrinking_and_summing_match_numpy(size, n_periods, spacing):
    random = np.random.default_rng(size)
    base = random_vectors(random, 6, size)
    sums = np.repeat(base[:, None], n_periods // spacing + 1, axis=1)
    deltas, plain = np.zeros((6, n_periods, size), np.float32), np.zeros((6, n_periods, size))
    for period in random.integers(n_periods, size=8):
        first, rows = random.integers(period + 1), np.sort(random.permutation(6)[:4]).astype(np.int32)
        shares = random.choice([0, 0.2, 1], period + 1 - first)
        penalties = random.choice([0, 0.5, 3], len(shares)) * size**0.25
        before, after = random_vectors(random, 2, 4, size)
        factors, along, exposures = random.random((3, 4), np.float32)
        damping = factors, -along, random_direction(random, size)
        weights = np.array([shares, shares * penalties], np.float32)
        _sgd_inner.spread_and_shrink(
            sums, deltas, spacing, first, weights, rows, padded(before), padded(after), *damping, exposures
        )
        stepped = plain[rows, first : period + 1] + shares[:, None] * damped(after - before, *damping)[:, None]
        plain[rows, first : period + 1] = shrink(stepped, np.outer(factors * exposures, shares * penalties))

    np.testing.assert_allclose(deltas, plain, atol=1e-5)
    np.testing.assert_array_equal(deltas.any(axis=2), plain.any(axis=2))
    out, copy, rows = padded_matrix(3, size), padded_matrix(3, size), np.array([5, 0, 2], np.int32)
    for period in range(n_periods):
        _sgd_inner.sum_deltas(sums, deltas, spacing, period, rows, out, copy)
        np.testing.assert_allclose(out[:, :size], base[rows] + plain[rows, : period + 1].sum(axis=1), atol=1e-5)
        np.testing.assert_array_equal(out, copy)


@pytest.mark.parametrize("size", SIZES)
def test_rows_are_copied_out_and_their_displacement_added_back(size):
    random = np.random.default_rng(size)
    matrix, rows, factors = random_vectors(random, 5, size), np.array([4, 0, 2], np.int32), np.float32([1, 0, 0.25])
    before, after, moves = padded_matrix(3, size), padded_matrix(3, size), random_vectors(random, 3, size)
    expected = matrix.copy()
    damping = factors, np.float32([-0.5, -0.1, 0]), random_direction(random, size)
    expected[rows] += damped(moves, *damping)

    _sgd_inner.copy_rows(matrix, rows, before, after)
    np.testing.assert_array_equal(before[:, :size], matrix[rows])
    after[:, :size] += moves
    _sgd_inner.add_displacement(matrix, rows, before, after, *damping)
    np.testing.assert_allclose(matrix, expected, atol=1e-6)


def test_the_environment_chooses_the_variant(variant):
    code = "from timevec import _sgd_inner; print(_sgd_inner.current_variant())"
    environment = os.environ | {"TIMEVEC_KERNEL": variant}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment, text=True).strip() == variant
    with pytest.raises(ValueError, match="TIMEVEC_KERNEL must be one of baseline"):
        _sgd_inner.use_variant("abacus")

"""The online solver against two statements of it in NumPy: its mini-batch form, and the thesis's Algorithm 1."""

import math

import numpy as np
import pytest
from scipy.special import expit
from sgns_reference import damped, shrink, train_tiles

from timevec import Corpus, _sgd_inner
from timevec.solvers.thesis import change_vectors, online
from timevec.solvers.thesis.online import OnlineSolver
from timevec.training import Embedding, Monitor, Settings, rounds, train_static
from timevec.training.damping import damping

N_PERIODS = 7

# Each as the solver takes it, and as the thesis writes it for t' <= t.
KERNELS = {
    "none": (None, lambda t, earlier: t == earlier),
    "full": ("full", lambda t, earlier: 1),
    "triangle": (3, lambda t, earlier: max(3 - (t - earlier), 0)),
    "box": (lambda t, earlier: t - earlier < 2,) * 2,
    "callable": (lambda t, earlier: 0.5 ** (t - earlier) * (t - earlier != 1),) * 2,
}


def normalised(kernel, n_periods, first_free):
    """Equation 3.12, over the change vectors that exist."""
    weights = np.array([[kernel(t, s) * (first_free <= s <= t) for s in range(n_periods)] for t in range(n_periods)])
    return weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)


def paths(trajectories):
    return trajectories.of(np.arange(len(trajectories.base)))


class Draws:
    """Records the random choices of a run and its damping, and none of its vectors."""

    def __init__(self, monkeypatch):
        self.blocks, self.dampings = [], []
        run, run_kernel, train_tokens = rounds.Stage.run, rounds.run_kernel, _sgd_inner.train_tokens

        def record_plan(stage, plan, monitor):
            self.plan = plan
            run(stage, plan, monitor)

        def record_block(block, *arguments, **keywords):
            self.blocks.append((block, []))
            return run_kernel(block, *arguments, **keywords)

        def record_call(*arguments):
            self.blocks[-1][1].append((arguments[:5], arguments[-2:]))
            return train_tokens(*arguments)

        def record_damping(*arguments):
            self.dampings.append(damping(*arguments))
            return self.dampings[-1]

        monkeypatch.setattr(rounds, "damping", record_damping)
        monkeypatch.setattr(rounds.Stage, "run", record_plan)
        monkeypatch.setattr(rounds, "run_kernel", record_block)
        monkeypatch.setattr(_sgd_inner, "train_tokens", record_call)


def mini_batch_form(draws, base, kernel, penalty, word_counts, settings):
    """Return the word and context vectors of each period: (2, periods, words, vector_size)."""
    base, blocks, dampings = np.array(base, float), iter(draws.blocks), iter(draws.dampings)
    deltas = np.zeros((2, len(kernel), *base.shape[1:]))
    for passages, alpha in draws.plan:
        at_start = base[:, None] + deltas.cumsum(axis=1)
        for passage in passages:
            block, calls = next(blocks)
            before = at_start[:, passage.period, block.rows]
            words, contexts = after = before.copy()
            rates, own_rows, n_pairs = np.full(len(words), alpha), np.arange(len(words)), 0
            for drawn, noise_options in calls:
                n_pairs += train_tiles(
                    *drawn, words, words, rates, contexts, own_rows, True, settings.negative, *noise_options
                )[1]

            noise = block.counts * word_counts[block.rows] ** (settings.ns_exponent - 1)
            word_updates = block.counts * (1 + settings.negative)
            context_updates = n_pairs * (block.counts / block.n_tokens + settings.negative * noise / noise.sum())
            for side, updates in enumerate([word_updates, context_updates]):
                kept = next(dampings)
                step, rate = damped(after[side] - before[side], *kept), alpha * updates * kept.factors
                for earlier, k in enumerate(kernel[passage.period]):
                    stepped = deltas[side, earlier, block.rows] + k * step
                    deltas[side, earlier, block.rows] = shrink(stepped, penalty[earlier] * k * rate)
    return base[:, None] + deltas.cumsum(axis=1)


@pytest.mark.parametrize(
    ("smoothing", "penalty", "order", "fit_first", "lanes"),
    [
        *((smoothing, penalty, "random", False, 1) for smoothing in KERNELS for penalty in [0, 0.25]),
        ("triangle", [0.3, 0, 0.1, 5, 0.2, 0.3, 0.1], "random", True, 3),
        ("full", 0.5, "chronological", True, 1),
    ],
)
def test_the_solver_is_its_mini_batch_form(monkeypatch, smoothing, penalty, order, fit_first, lanes):
    random = np.random.default_rng(0)
    words, shares = [f"w{number}" for number in range(15)], np.arange(1, 16) / 120
    texts = {2000 + t: [list(random.choice(words, 6, p=shares)) for _ in range(9 + t)] for t in range(N_PERIODS)}
    corpus = Corpus(texts | {2004: []})
    settings = Settings(vector_size=7, window=3, negative=2, sample=0, epochs=3, alpha=0.025, workers=1)
    base = Embedding(*random.normal(0, 0.4, (2, 15, 7)).astype(np.float32))
    frozen = np.array(base)
    monkeypatch.setattr(online, "lanes_and_block_size", lambda *_: (lanes, rounds.SMALLEST_BLOCK))
    monkeypatch.setattr(change_vectors, "_BYTES_PER_CALL", 800)  # four words
    draws = Draws(monkeypatch)

    fit = OnlineSolver(corpus, words, settings, penalty, KERNELS[smoothing][0], order, fit_first).fit(base, Monitor())

    kernel = normalised(KERNELS[smoothing][1], N_PERIODS, first_free=0 if fit_first else 1)
    counts, penalties = corpus.counts_of(words).sum(axis=0), np.broadcast_to(penalty, N_PERIODS)
    expected = mini_batch_form(draws, frozen, kernel, penalties, counts, settings)
    for found, plain in zip([fit.word_vectors, fit.context_vectors], expected, strict=True):
        np.testing.assert_allclose(paths(found), plain, atol=2e-5)
        np.testing.assert_array_equal(found.deltas().any(axis=2), np.diff(plain, axis=0).any(axis=2))
    np.testing.assert_array_equal(base, frozen)
    moving = fit.word_vectors.deltas().any(axis=2)[[0, 1, 2, 4, 5]].mean()
    assert 0.05 < moving < 0.9 if np.any(penalty) else moving > 0.9


def test_periods_are_visited_equally_often_in_random_order_whatever_their_size(monkeypatch):
    corpus = Corpus({2000 + t: [["a", "b", "c"] * 10] * size for t, size in enumerate([900, 3000, 700, 9000])})
    settings, draws = Settings(vector_size=2, workers=1), Draws(monkeypatch)
    OnlineSolver(corpus, corpus.words, settings, 0).fit(Embedding(*np.zeros((2, 3, 2), np.float32)), Monitor())

    periods = [passage.period for round_ in draws.plan for passage in round_.passages]
    assert np.bincount(periods).min() == np.bincount(periods).max() >= 3 * settings.epochs
    assert len({tuple(periods[start : start + 4]) for start in range(0, len(periods), 4)}) > 6
    alphas = [round_.alpha for round_ in draws.plan]
    np.testing.assert_allclose(alphas, np.linspace(settings.alpha, settings.min_alpha, len(alphas)), atol=5e-4)


@pytest.mark.parametrize("lanes", [1, 2, 32])
def test_damping_runs_from_the_sum_of_the_lanes_for_rare_words_to_their_mean_for_frequent_ones(lanes):
    partners = np.random.default_rng(0).normal(0.3, 0.3, (50, 20)).astype(np.float32)
    kept = damping(partners, np.float32([1e-6, 0.1, 1, 10, 1e4]), lanes)
    for share in kept.factors, kept.factors * (1 + kept.along):
        np.testing.assert_allclose(share[[0, -1]], [1, 1 / lanes], rtol=1e-3)
        assert (np.diff(share) <= 1e-7).all()


def algorithm_1(sentences, base, kernel, penalty, settings, n_windows):
    """The thesis's pseudo-code, line by line. Return the word vectors of each period."""
    random = np.random.default_rng(0)
    u, v = np.array(base, float)
    du, dv = np.zeros((2, len(u), len(sentences), u.shape[1]))
    noise = np.bincount(np.ravel(sentences)) ** settings.ns_exponent
    negatives = iter(random.choice(len(u), n_windows * settings.negative * 2 * settings.window, p=noise / noise.sum()))
    for alpha in np.linspace(settings.alpha, settings.min_alpha, n_windows):
        t = random.integers(1, len(sentences))
        sentence = sentences[t][random.integers(len(sentences[t]))]
        at, radius = random.integers(len(sentence)), random.integers(1, settings.window + 1)
        w, window = sentence[at], [*sentence[max(at - radius, 0) : at], *sentence[at + 1 : at + 1 + radius]]
        k_alpha = kernel[t] * alpha
        for label in [1] + [0] * settings.negative:
            u_wt, gradient = u[w] + du[w, : t + 1].sum(axis=0), 0
            for c in window if label else [next(negatives) for _ in window]:
                v_ct = v[c] + dv[c, : t + 1].sum(axis=0)
                factor = label - expit(u_wt @ v_ct)
                gradient = gradient + factor * v_ct
                dv[c] = shrink(dv[c] + np.outer(k_alpha, factor * u_wt), penalty * k_alpha)
            du[w] = shrink(du[w] + np.outer(k_alpha, gradient), penalty * k_alpha)
    return (u[:, None] + du.cumsum(axis=1)).swapaxes(0, 1)


@pytest.mark.parametrize(("smoothing", "penalty"), [("none", 0), ("none", 0.15), ("triangle", 0.15)])
def test_the_solver_finds_the_same_planted_changes_as_algorithm_1(smoothing, penalty):
    random = np.random.default_rng(1)
    dates = {0: 1, 5: 2, 10: 3}  # these words move to the next of four topics, each of five words

    def draw_sentence(t):
        topics = np.arange(20) // 5 + [t >= dates.get(word, math.inf) for word in range(20)]
        return random.choice(np.flatnonzero(topics == random.integers(4)), 5)

    sentences = [[draw_sentence(t) for _ in range(100)] for t in range(4)]
    corpus = Corpus({t: [list(map(str, sentence)) for sentence in period] for t, period in enumerate(sentences)})
    words = list(map(str, range(20)))
    settings = Settings(vector_size=8, window=2, negative=2, sample=0, alpha=0.05, epochs=4, workers=1)
    base = train_static(corpus, words, Settings(**vars(settings) | {"epochs": 40}), periods=[0])

    solver = OnlineSolver(corpus, words, settings, penalty, KERNELS[smoothing][0], fit_first=False)
    fast = paths(solver.fit(base, Monitor()).word_vectors)
    kernel = normalised(KERNELS[smoothing][1], 4, first_free=1)
    literal = algorithm_1(sentences, base, kernel, penalty, settings, n_windows=3 * 500 * settings.epochs)

    planted = list(dates)
    fast_moves, literal_moves = ((vectors[-1] - vectors[0]) for vectors in (fast, literal))
    for vectors, moves in (fast, fast_moves), (literal, literal_moves):
        assert set(np.argsort(-np.linalg.norm(moves, axis=1))[:3]) == set(planted)
        if smoothing == "none":
            assert list(np.linalg.norm(np.diff(vectors[:, planted], axis=0), axis=2).argmax(axis=0) + 1) == [1, 2, 3]
    errors = np.linalg.norm((fast_moves - literal_moves)[planted], axis=1)
    assert (errors < 0.35 * np.linalg.norm(literal_moves[planted], axis=1)).all()

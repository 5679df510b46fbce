"""Small models built by hand, and the plain dense statement of what they hold."""

import numpy as np

from timevec.time.periods import Timeline
from timevec.vectors import Changes, TemporalVectors, Trajectories

YEARS = list(range(1900, 1980, 10))
EMPTY_PERIOD = 2


def random_trajectories(rng, n_periods=8, n_words=40, size=6, n_changes=25):
    first = rng.integers(1, n_periods, n_changes)
    last = np.minimum(first + rng.integers(0, 3, n_changes), n_periods - 1)
    base, vectors = rng.normal(size=(n_words, size)), rng.normal(size=(n_changes, size))
    return Trajectories(n_periods, base, rng.integers(0, n_words, n_changes), first, last, vectors)


def dense(trajectories):
    matrices = np.repeat(trajectories.base[None].astype(float), trajectories.n_periods, axis=0)
    changes = zip(trajectories.word, trajectories.first, trajectories.last, trajectories.vectors, strict=True)
    for word, first, last, vector in changes:
        for period in range(trajectories.n_periods):
            matrices[period, word] += np.clip((period - first + 1) / (last - first + 1), 0, 1) * vector
    return matrices


def cosine(first, second):
    return first @ second / np.linalg.norm(first) / np.linalg.norm(second)


def decades():
    return Timeline.from_keys([(year, year + 9) for year in YEARS])


def random_model(kind):
    """A model with gaps in its counts and one empty period: "sparse" with q-values, or "dense" without."""
    rng = np.random.default_rng(1)
    counts = rng.integers(0, 25, size=(len(YEARS), 40))
    counts[EMPTY_PERIOD] = 0
    parts = [f"w{row}" for row in range(40)], decades(), counts, counts.sum(axis=1) * 2
    if kind == "dense":
        paths = np.float32(rng.normal(size=(len(YEARS), 40, 6))).swapaxes(0, 1)
        return TemporalVectors(*parts, Trajectories.from_steps(paths[:, 0], np.diff(paths, 1, 1, paths[:, :1])))
    changes = Changes(rng.random(40), rng.integers(1, len(YEARS), 40), rng.random(40))
    return TemporalVectors(*parts, random_trajectories(rng), random_trajectories(rng), changes, {"method": "random"})


def story_model():
    """ "mouse" steps from the animals to the machines in 1950, "web" drifts there, and "modem" arrives in 1950."""
    rng = np.random.default_rng(2)
    animals, machines = ["cat", "rat", "owl", "mouse", "web", "dodo"], ["screen", "cable", "disk", "modem"]
    words = animals + machines
    axes = np.eye(8)
    base = np.array([axes[0]] * len(animals) + [axes[1]] * len(machines)) + rng.normal(0, 0.05, (len(words), 8))
    base[words.index("modem")] = axes[2]
    counts = np.full((len(YEARS), len(words)), 100)
    counts[:5, words.index("modem")] = 1
    counts[:, words.index("dodo")] = [5, 5, 0, 0, 0, 0, 0, 0]
    movers = [words.index(word) for word in ("mouse", "web", "modem")]
    moves = [axes[1] - axes[0], (axes[1] - axes[0]) * 0.9, axes[1] - axes[2]]
    trajectories = Trajectories(len(YEARS), base, movers, [5, 2, 5], [5, 6, 5], moves)
    return TemporalVectors(words, decades(), counts, counts.sum(axis=1), trajectories, parameters={"method": "<story>"})

"""Skip-gram with negative sampling in plain NumPy, in double precision, for the fast code to be compared with."""

import numpy as np
from scipy.special import expit, log_expit

from timevec._sgd_inner import FROZEN_NOISE_REUSE, TILE_SIZE


def as_text(sentences):
    """The kernel's input: each token, and where its sentence begins and ends."""
    lengths = [len(sentence) for sentence in sentences]
    ends = np.cumsum(lengths)
    return np.array([np.concatenate(sentences), np.repeat(ends - lengths, lengths), np.repeat(ends, lengths)], np.int32)


def window(text, at, radius):
    """The places of the contexts of the token at ``at``."""
    return [place for place in range(max(at - radius, text[1, at]), min(at + radius + 1, text[2, at])) if place != at]


def train_tiles(
    text, start, stop, radii, noise, words, sinks, rates, contexts, context_rows, move_contexts, negative, noise_share,
    usual_sigmoid,
):  # fmt: skip
    """Train as the kernel does: a few neighbouring tokens at once, on one radius and one set of noise rows."""
    loss, n_pairs, n_drawn = 0.0, 0, 0
    mean_word, mean_noise = words[text[0, start:stop][:64]].mean(axis=0), contexts[noise[:64]].mean(axis=0)
    for first, radius in zip(range(start, stop, TILE_SIZE), radii, strict=True):
        places = range(first, min(first + TILE_SIZE, stop))
        rows = text[0, places]
        if not rates[rows].any():
            continue
        windows = [window(text, at, radius) for at in places]
        covered = sorted(set(places).union(*windows))
        labels = np.array([[place in own for place in covered] for own in windows], float)
        pairs = labels.sum(axis=1)

        n_noise = max(1, int(pairs.sum() * negative / (TILE_SIZE * noise_share)))
        n_noise += -(len(covered) + n_noise) % TILE_SIZE
        others = [*context_rows[text[0, covered]], *noise.take(range(n_drawn, n_drawn + n_noise), mode="wrap")]
        positive = np.hstack([labels, np.zeros((len(rows), n_noise))])
        noise_weight = np.hstack([0 * labels, np.outer(pairs * negative / n_noise, np.ones(n_noise))])

        vectors = words[rows]
        scores = vectors @ contexts[others].T
        loss -= (positive * log_expit(scores) + noise_weight * log_expit(-scores)).sum()
        steps = rates[rows, None] * (positive * expit(-scores) - noise_weight * expit(scores))
        moves, drawn = np.zeros_like(vectors), []
        usual = usual_sigmoid * rates[rows] * noise_weight[:, -1]
        for place, (other, step) in enumerate(zip(others, steps.T, strict=True)):
            moves += np.outer(step, contexts[other])
            if place >= len(covered):
                drawn.append(contexts[other].copy())
                moves += np.outer(usual, contexts[other] - mean_noise)
                contexts[other] += usual @ (vectors - mean_word)
            if move_contexts:
                contexts[other] += step @ vectors
        mean_word += (vectors[np.minimum(range(TILE_SIZE), len(rows) - 1)].mean(axis=0) - mean_word) / 16
        mean_noise += (np.mean(drawn, axis=0) - mean_noise) / 16
        np.add.at(sinks, rows, moves)
        n_pairs += int(pairs.sum())
        n_drawn += n_noise if move_contexts else -(-n_noise // FROZEN_NOISE_REUSE)
    return loss, n_pairs


def expected_gradients(text, radii, words, contexts, noise_shares, negative):
    """The gradients of the log-likelihood, pair by pair, in expectation over the noise and a radius from ``radii``."""
    pair_counts = np.zeros((len(words), len(contexts)))
    for at, word in enumerate(text[0]):
        for radius in radii:
            for place in window(text, at, radius):
                pair_counts[word, text[0, place]] += 1 / len(radii)
    scores = words @ contexts.T
    noise_counts = negative * np.outer(pair_counts.sum(axis=1), noise_shares)
    factors = pair_counts * expit(-scores) - noise_counts * expit(scores)
    return factors @ contexts, factors.T @ words


def damped(moves, factors, along, direction):
    """What is kept of each row's move when several lanes train at once."""
    direction = direction[: moves.shape[1]]
    return factors[:, None] * (moves + np.outer(along * (moves @ direction), direction))


def shrink(vectors, thresholds):
    """The group lasso's proximal operator, the thesis's equation 3.7, on the last axis."""
    lengths = np.linalg.norm(vectors, axis=-1)
    return vectors * (np.maximum(lengths - thresholds, 0) / np.maximum(lengths, 1e-300))[..., None]

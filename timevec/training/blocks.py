"""One block of text: its tokens after subsampling, its own small vocabulary, and the kernel's pass over it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from timevec import _sgd_inner
from timevec.corpus import Corpus
from timevec.support.threads import stop_if_cancelled
from timevec.training import _sampling
from timevec.training.settings import Settings

Floats = NDArray[np.float32]
Rows = NDArray[np.int32]

# A noise row serves four neighbouring words, and stands for about this many of each one's negative samples. The
# expected gradient is that of plain SGNS whatever the number; a larger one is faster and noisier: at 4.5 the default
# base takes a sixth less time, and the English novels lose 3% of their finds.
NOISE_SHARE = 3.0
# The sigmoids of a pair's negative samples add up to about this. So much of a noise step does not depend on which row
# was drawn, and a steadied pass takes it along the mean of the rows. That more than halves the variance of the noise.
USUAL_MISS = 0.65
_PRODUCTS_PER_CALL = 4e9  # keeps a kernel call well under a second, so that Ctrl-C is prompt
MAX_TOKENS_READ = 10**12  # in all epochs; a plan for more would itself take gigabytes, and its training weeks


def padded_matrix(n_rows: int, vector_size: int, zeros: bool = True) -> Floats:
    """A matrix whose rows start on cache lines, as the kernel needs them: (n_rows, at least vector_size).

    Without ``zeros`` it is left unwritten.
    """
    line = _sgd_inner.ROW_ALIGNMENT
    stride = -(-vector_size // line) * line
    memory = (np.zeros if zeros else np.empty)(n_rows * stride + line, np.float32)
    skip = -memory.ctypes.data // memory.itemsize % line
    return memory[skip : skip + n_rows * stride].reshape(n_rows, stride)


class Block(NamedTuple):
    """Subsampled text. A token is an index into ``rows``, the model's rows of the words that the block uses."""

    text: Rows  # (3, at least n_tokens): each token, and where its sentence begins and ends
    n_tokens: int
    rows: Rows
    counts: Rows
    n_read: int


def chances_kept(counts: NDArray[np.int64], sample: float) -> NDArray[np.float64]:
    """The chance that subsampling keeps a token of each word."""
    # gensim reads a sample of 1 or more as the count above which words are thinned.
    ratios = sample * ((3 + 5**0.5) / 2 if sample >= 1 else counts.sum()) / np.maximum(counts, 1)
    return np.minimum(1, np.sqrt(ratios) + ratios) if sample else np.ones(len(counts))


class Sampler:
    """Decides, from the word counts of a text, which tokens are kept and how often each word is drawn as noise.

    Parameters
    ----------
    corpus
    corpus_rows : (len(corpus.words),)
        The model's row of each of the corpus's words, or -1.
    counts : (rows,)
    settings
    """

    def __init__(self, corpus: Corpus, corpus_rows: Rows, counts: NDArray[np.int64], settings: Settings) -> None:
        if (n_tokens := int(counts.sum())) * settings.epochs > MAX_TOKENS_READ:
            raise ValueError(
                f"training reads at most {MAX_TOKENS_READ:,} tokens, got epochs={settings.epochs} over {n_tokens:,}; "
                "a text is read as often as its count says, so draw a sample of n-grams with per_period=, "
                "or lower the counts or epochs"
            )
        self._corpus = corpus
        self.n_rows = len(counts)
        used = np.maximum(counts, 1).astype(np.float64)
        self.keep = chances_kept(counts, settings.sample)
        # Noise is drawn from a block's or a period's own tokens with these weights, which over the whole text gives
        # counts ** ns_exponent. A word that grows more common thus grows as noise in step, and moves no other word.
        self._noise_per_token = used ** (settings.ns_exponent - 1) / self.keep
        known = corpus_rows >= 0
        self.lookup = np.zeros((len(corpus_rows), 2), np.uint32)  # each word's row, and its chance to be kept
        self.lookup[known] = np.column_stack([corpus_rows[known], self.keep[corpus_rows[known]] * 2**31])

    def block(self, sentences: NDArray[np.int64], random: np.random.Generator) -> Block:
        """Subsample the given sentences."""
        corpus = self._corpus
        seed = random.bit_generator.random_raw()
        return Block(
            *_sampling.subsample(corpus.tokens, corpus.sentence_starts, sentences, self.lookup, self.n_rows, seed)
        )

    def noise_shares(self, rows: Rows, kept_counts: NDArray) -> NDArray[np.float64]:
        """How likely each of ``rows`` is to be drawn as noise, in a text with these counts after subsampling."""
        weights = self._noise_per_token[rows] * kept_counts
        return weights / weights.sum()


class Contexts(NamedTuple):
    """The context side of a kernel pass."""

    matrix: Floats  # padded
    rows: Rows  # the row of ``matrix`` for each word of the block
    noise: NDArray[np.uint32]  # an alias table of rows of ``matrix``
    move: bool
    steadied: bool = False  # for moving ones: see `USUAL_MISS`


def run_kernel(
    block: Block,
    words: Floats,
    sinks: Floats,
    rates: Floats,
    contexts: Contexts,
    settings: Settings,
    random: np.random.Generator,
    noise_share: float = NOISE_SHARE,
) -> tuple[float, int]:
    """Pass once over a block, adding each word's steps to its row of ``sinks``. Return the loss and the pairs seen.

    ``words``, ``sinks`` and ``rates`` have a row for each word of the block. With ``words`` as its own ``sinks``
    this is stochastic gradient descent; with zeros there and rates of one, it sums the gradient.
    """
    tile = _sgd_inner.TILE_SIZE
    products_per_token = settings.vector_size * settings.window * (1 + settings.negative)
    call_tokens = tile * max(1, int(min(_PRODUCTS_PER_CALL / products_per_token, 2**18) / tile))
    loss, n_pairs = 0.0, 0
    for start in range(0, block.n_tokens, call_tokens):
        stop_if_cancelled()
        stop = min(start + call_tokens, block.n_tokens)
        smallest = 1 if settings.shrink_windows else settings.window
        radii = random.integers(smallest, settings.window + 1, -(-(stop - start) // tile), np.int32)
        longest = int((block.text[2, start:stop:tile] - block.text[1, start:stop:tile]).mean())
        # An estimate: the kernel starts over at the first draw if it runs out.
        n_noise = len(radii) * (2 + min(smallest + settings.window, longest) * settings.negative / noise_share)
        if not contexts.move:
            n_noise = n_noise / _sgd_inner.FROZEN_NOISE_REUSE + len(radii) + n_noise / len(radii)
        noise = _sampling.draw_noise(contexts.noise, int(n_noise), random.bit_generator.random_raw())
        call_loss, call_pairs = _sgd_inner.train_tokens(
            block.text, start, stop, radii, noise, words, sinks, rates, contexts.matrix, contexts.rows, contexts.move,
            settings.vector_size, settings.negative, noise_share, contexts.steadied * USUAL_MISS / settings.negative,
        )  # fmt: skip
        loss, n_pairs = loss + call_loss, n_pairs + call_pairs
    return loss, n_pairs

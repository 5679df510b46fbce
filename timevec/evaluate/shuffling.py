"""The time-shuffled control: the same text dealt at random into periods, so that no real change is left."""

import numpy as np

from timevec.contexts import design_of, find_design
from timevec.contexts.sampling import runs
from timevec.corpus import Corpus
from timevec.support import checks
from timevec.time.periods import Timeline
from timevec.vectors import Model, result_of


def shuffle_periods(
    corpus: Corpus, periods: int | None = None, *, groups: str | Model | None = None, share: float = 1.0, seed: int = 1
) -> Corpus:
    """Deal a corpus's witnesses at random into periods. Whatever change a method finds in the result is false.

    Related documents stay together, so that what an author or a book shares is still there to mislead a method.
    N-grams have no documents: each use of one is dealt by itself.

    Parameters
    ----------
    corpus : Corpus
    periods : int, optional
        Deal into this many periods of equal size, labelled 1, 2, ... By default the corpus's own periods are kept,
        each with its share of the witnesses.
    groups : str or model, optional
        The column whose groups are dealt whole, or a model for those that it used. By default they are the witnesses
        that `TimeWord2Vec` finds without ``groups``. With "id", documents are dealt singly unless they share an id.
    share : float
        The part of the witnesses to deal; the rest is left out.
    seed : int

    Returns
    -------
    Corpus
        Its documents keep their text, ids and columns.
    """
    share = checks.number("share", share, 0, 1)
    rng = np.random.default_rng(checks.whole_number("seed", seed, 0))
    if periods is None:
        timeline = corpus.timeline
        sizes = np.diff(corpus.period_starts) if corpus.has_documents else corpus.period_tokens
    else:
        timeline = Timeline.from_keys(range(1, checks.whole_number("periods", periods, 2, 100_000) + 1))
        sizes = np.ones(periods)
    shares = share * sizes / sizes.sum()
    design = find_design(corpus, groups) if isinstance(groups, str | None) else design_of(result_of(groups), corpus)
    if design.by_sentence:
        return _deal_ngrams(corpus, shares, timeline, rng)
    labels = design.witnesses[design.starts.searchsorted(corpus.sentence_starts[corpus.document_starts[:-1]])]
    return _deal_groups(corpus, np.unique(labels, return_inverse=True)[1], shares, timeline, rng)


def _deal_groups(
    corpus: Corpus, groups: np.ndarray, shares: np.ndarray, timeline: Timeline, rng: np.random.Generator
) -> Corpus:
    n_groups = int(groups.max()) + 1
    turns = np.argsort(rng.permutation(n_groups))[groups]
    documents = np.argsort(turns, kind="stable")[: np.count_nonzero(turns < round(shares.sum() * n_groups))]
    turns, n_periods = turns[documents], int(np.count_nonzero(shares))
    if turns.max(initial=-1) + 1 < n_periods:
        # With more periods than groups, each group takes a run of periods, as an author's life does.
        turns = np.arange(len(documents))
    if len(documents) < max(n_periods, 1):
        raise ValueError(
            f"{len(documents):,} documents cannot fill {len(timeline):,} periods; raise share or ask for fewer periods"
        )
    filled, n_turns = np.flatnonzero(shares), turns[-1] + 1
    ends = np.round(np.cumsum(shares[filled]) / shares.sum() * n_turns).astype(np.int64)
    # Each period gets one at least.
    least = np.arange(1, n_periods + 1)
    ends = np.maximum.accumulate(np.clip(ends - least, 0, n_turns - n_periods)) + least
    return corpus.regroup(documents, filled[ends.searchsorted(turns, side="right")], timeline)


def _deal_ngrams(corpus: Corpus, shares: np.ndarray, timeline: Timeline, rng: np.random.Generator) -> Corpus:
    # A multinomial draw for every n-gram, one period at a time so that no (n-grams, periods) array is needed.
    uses = corpus.sentence_counts
    left = np.full(len(corpus.sentence_starts) - 1, 1 if uses is None else uses, np.int64)
    sentences, counts = [], []
    for share, share_left in zip(shares, 1 - np.cumsum(shares) + shares, strict=True):
        dealt = rng.binomial(left, 1.0 if share > share_left - 1e-12 else share / share_left)
        left -= dealt
        sentences.append(np.flatnonzero(dealt))
        counts.append(dealt[sentences[-1]])
    chosen = np.concatenate(sentences)
    lengths = np.diff(corpus.sentence_starts)[chosen]
    return Corpus.from_arrays(
        corpus.words,
        corpus.tokens[runs(corpus.sentence_starts[chosen], lengths)],
        np.append(0, np.cumsum(lengths)),
        np.cumsum([0, *map(len, sentences)]),
        np.arange(len(shares)),
        timeline,
        sentence_counts=None if uses is None else np.concatenate(counts),
        has_documents=False,
    )

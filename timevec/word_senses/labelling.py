"""From the uses of one word to the probability of each sense for each use."""

from collections.abc import Hashable
from itertools import count

import numpy as np

from timevec.contexts.pretrained import Encoder, encode
from timevec.corpus.finding import Positions, Uses
from timevec.support.threads import one_blas_thread
from timevec.vectors import cosine
from timevec.word_senses import dividing, onset, samples, seeding
from timevec.word_senses.distinctness import Judge
from timevec.word_senses.features import UseFeatures
from timevec.word_senses.mixture import Mixture
from timevec.word_senses.seeds import Seeds
from timevec.word_senses.time_prior import TimePrior, posterior

_MOST_TO_LEARN_FROM = 600  # learning takes cubic time, and more uses than this change little
_LARGEST_PHRASE = 0.1  # a set phrase is drawn as if it had no more than this share of the uses
_USES_AT_ONCE = 2048


class Labelling:
    """Learns a word's senses from a few hundred uses, and measures their shares on a larger sample.

    Parameters
    ----------
    features : UseFeatures
    uses : Uses
    periods : int array of shape (uses,)
    n, seeds, encoder
        See `timevec.senses`.
    most : int
        The size of the sample.
    when : int
        The period into which the word changed, or -1.

    Attributes
    ----------
    uses, periods, features, when
    names : list
        Each sense's name: its seeds', or a number from 1 in order of time.
    present : int array
        The senses that were found. A seeded one may not be.
    sample : Sample
    memberships : array of shape (len(sample.numbers), senses)
    wording : int array of shape (len(sample.numbers),)
    """

    def __init__(
        self,
        features: UseFeatures,
        uses: Uses,
        periods: Positions,
        n: int | None,
        seeds: Seeds | None,
        encoder: Encoder | None,
        most: int,
        when: int = -1,
    ) -> None:
        self.features, self.uses, self.periods, self._seeds, self.when = features, uses, periods, seeds, when
        labelled = np.zeros(0, np.int64) if seeds is None else seeds.labelled
        self.sample = samples.spread_over_time(uses.copies, periods, most, labelled)
        numbers = self.sample.numbers
        self.wording = samples.wordings(uses[numbers])
        self._encoded = None if encoder is None else encode(encoder, uses[numbers])
        self._core = self._choose_core(labelled, n or 1)
        self._fit(n)

    @one_blas_thread()
    def _fit(self, n: int | None) -> None:
        numbers, periods, seeds = self.sample.numbers, self.periods, self._seeds
        mixture = Mixture(self._vectors(self._core), periods[self._core])
        memberships, self.present = self._learn(mixture, n)
        self.names: list[Hashable] = list(range(1, len(self.present) + 1)) if seeds is None else [*seeds.names]
        if self.present[-1] == len(self.names):
            self.names.append(next(name for name in (f"other{'_' * n}" for n in count()) if name not in self.names))
        self._classify, self._core_likelihoods = mixture.classifier(memberships), mixture.likelihoods(memberships)
        likelihoods = self._likelihoods(numbers)
        self._time = TimePrior(periods[numbers], self.sample.weights)
        self._priors = self._for_all(onset.fit_priors(self._with_evidence(likelihoods, numbers), self._time))
        self.memberships = self._memberships(likelihoods, numbers)

    @one_blas_thread()
    def of(self, numbers: Positions) -> np.ndarray:
        """Return the memberships of any uses, (uses, senses). Those that an encoder was not given are NaN."""
        memberships = np.full((len(numbers), len(self.names)), np.nan)
        is_sampled = np.isin(numbers, self.sample.numbers)
        memberships[is_sampled] = self.memberships[self.sample.numbers.searchsorted(numbers[is_sampled])]
        if self._encoded is None and len(rest := numbers[~is_sampled]):
            memberships[~is_sampled] = self._memberships(self._likelihoods(rest), rest)
        return memberships

    def priors_of(self, numbers: Positions) -> np.ndarray:
        """Return the shares of the senses around the date of each of these uses."""
        return self._priors[self._time.stretches_of(self.periods[numbers])]

    def _choose_core(self, labelled: Positions, fewest: int) -> Positions:
        numbers = self.sample.numbers
        if len(numbers) < fewest:
            raise ValueError(f"n must be at most the number of uses, which is {len(numbers):,}, got {fewest}")
        if len(distinct := samples.without_reprints(self.wording)) >= fewest:
            numbers = numbers[distinct]
        uses = self.uses[numbers]
        # Else "climate change", or a few common n-grams, would be all there is to learn a sense from.
        crowding = samples.set_phrases(self.features.space, uses, uses.copies)[1].max(axis=1)
        chances = uses.copies / np.maximum(crowding, _LARGEST_PHRASE)
        drawn = samples.spread_over_time(chances, self.periods[numbers], _MOST_TO_LEARN_FROM).numbers
        step = len(labelled) // _MOST_TO_LEARN_FROM + 1
        kept = [labelled] if self._seeds is None else [own[::step] for own in self._seeds.uses]
        return np.union1d(numbers[drawn], np.concatenate(kept))

    def _learn(self, mixture: Mixture, n: int | None) -> tuple[np.ndarray, Positions]:
        plain = mixture.vectors if self._encoded is None else self.features(self.uses[self._core])
        encoded = None if self._encoded is None else cosine.unit(mixture.vectors)
        space, seeds = self.features.space, self._seeds
        judge = Judge(
            plain,
            space.vector_size,
            mixture.periods,
            encoded,
            self.when,
            self.features.styles_of(self.uses[self._core]),
        )
        if seeds is None:
            memberships = dividing.divide(mixture, n, judge)
            ages = mixture.periods @ memberships / memberships.sum(axis=0)
            return memberships[:, np.argsort(ages, kind="stable")], np.arange(len(ages))
        evidence = seeds.evidence(space, self.uses, self._core)
        if any(map(len, seeds.rows)):
            return seeding.by_words(mixture, judge, self.features, plain[:, : space.vector_size], seeds.rows, evidence)
        return seeding.by_labels(mixture, judge, evidence), np.arange(len(seeds.names))

    def _vectors(self, numbers: Positions) -> np.ndarray:
        if self._encoded is None:
            return self.features(self.uses[numbers])
        return self._encoded[self.sample.numbers.searchsorted(numbers)]

    def _likelihoods(self, numbers: Positions) -> np.ndarray:
        if len(self.present) == 1:
            return np.ones((len(numbers), 1))
        parts = np.split(numbers, range(_USES_AT_ONCE, len(numbers), _USES_AT_ONCE))
        likelihoods = np.concatenate([self._classify(self._vectors(part)) for part in parts])
        is_core = np.isin(numbers, self._core)
        likelihoods[is_core] = self._core_likelihoods[self._core.searchsorted(numbers[is_core])]
        return likelihoods

    def _with_evidence(self, likelihoods: np.ndarray, numbers: Positions) -> np.ndarray:
        if self._seeds is None:
            return likelihoods
        evidence = self._seeds.evidence(self.features.space, self.uses, numbers)
        return likelihoods * np.pad(evidence, ((0, 0), (0, 1)), constant_values=1)[:, self.present]

    def _memberships(self, likelihoods: np.ndarray, numbers: Positions) -> np.ndarray:
        priors = self.priors_of(numbers)[:, self.present]
        memberships = posterior(self._with_evidence(likelihoods, numbers), priors)
        if self._seeds is not None and len(self.present) > 1:
            memberships = self._seeds.with_their_doubt(memberships, posterior(likelihoods, priors), numbers)
        return self._for_all(memberships)

    def _for_all(self, values: np.ndarray) -> np.ndarray:
        """Add zeros for the senses that are absent."""
        return values @ np.eye(len(self.names))[self.present]

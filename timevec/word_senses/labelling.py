"""From the uses of one word to the probability of each sense for each use."""

from collections.abc import Hashable
from itertools import count

import numpy as np

from timevec.contexts.pretrained import Encoder, encode
from timevec.corpus.finding import Positions, Uses
from timevec.support.threads import one_blas_thread
from timevec.word_senses import samples, seeding
from timevec.word_senses.dividing import Contexts, divide
from timevec.word_senses.features import UseFeatures
from timevec.word_senses.mixture import Mixture
from timevec.word_senses.seeds import Seeds
from timevec.word_senses.time_prior import TimePrior, posterior

_MOST_TO_LEARN_FROM = 600  # learning takes quadratic time, and more uses than this change little
_LARGEST_PHRASE = 0.1  # a set phrase is drawn as if it had no more than this share of the uses
_USES_AT_ONCE = 4096


class Labelling:
    """Learns a word's senses from a few hundred ``uses``, and gives them to a sample of the ``most`` uses.

    ``when`` is the period into which the word changed, or -1. `timevec.senses` describes the other parameters.

    Attributes
    ----------
    names : list
        Each sense's name: its seeds', or a number from 1 in order of time.
    days : int array of shape (uses,)
    sample : Sample
    vectors, wording, memberships : arrays with a row for each use of the sample
    """

    def __init__(
        self,
        features: UseFeatures,
        uses: Uses,
        periods: Positions,
        when: int,
        most: int,
        n: int | None,
        seeds: Seeds | None,
        encoder: Encoder | None,
    ) -> None:
        self.features, self.uses, self.periods, self.when, self._seeds = features, uses, periods, when, seeds
        self.labels = np.full(len(uses), -1) if seeds is None else seeds.labels
        self.days = features.space.corpus.document_days[uses.documents, 0]
        self.sample = samples.spread_over_time(uses.copies, periods, most, self.labels >= 0)
        places = self.sample.numbers
        if len(places) < (n or 1):
            raise ValueError(f"n must be at most the number of uses, which is {len(places):,}, got {n}")
        self.vectors, self.wording = features(uses[places]), samples.wordings(uses[places])
        encoded, core = None if encoder is None else encode(encoder, uses[places]), self._core(n or 1)
        with one_blas_thread():
            own, styles = self.vectors[core], features.styles_of(uses[places[core]])
            contexts = Contexts(own, own[:, : features.space.vector_size], styles, periods[places[core]] >= when)
            mixture = Mixture(own if encoded is None else encoded[core], periods[places[core]])
            memberships, self._present = self._learn(mixture, contexts, places[core], n)
            classify = mixture.classifier(memberships)
            self._classify = classify if encoded is None else None
            likelihoods = classify(self.vectors if encoded is None else encoded)
            likelihoods[:, core] = mixture.likelihoods(memberships)
            self.names: list[Hashable] = list(range(1, len(memberships) + 1)) if seeds is None else [*seeds.names]
            if self._present[-1] == len(self.names):
                self.names.append(next(name for k in count() if (name := "other" + "_" * k) not in self.names))
            self._time = TimePrior(self.days[places], self.sample.weights)
            self._priors = self._time.fit(likelihoods * self._evidence(places))
            self.memberships = self._memberships(likelihoods, places)

    @one_blas_thread()
    def of(self, places: Positions) -> np.ndarray:
        """Return the memberships of any uses, (uses, senses). Those that an encoder was not given are NaN."""
        memberships, is_sampled = np.full((len(places), len(self.names)), np.nan), np.isin(places, self.sample.numbers)
        memberships[is_sampled] = self.memberships[self.sample.numbers.searchsorted(places[is_sampled])]
        if self._classify and len(rest := np.flatnonzero(~is_sampled)):
            for part in np.split(rest, range(_USES_AT_ONCE, len(rest), _USES_AT_ONCE)):
                likelihoods = self._classify(self.features(self.uses[places[part]]))
                memberships[part] = self._memberships(likelihoods, places[part])
        return memberships

    def priors_of(self, places: Positions) -> np.ndarray:
        """Return the shares of the senses around the date of each of these uses, (uses, senses)."""
        return self._priors.T[self._time.bins_of(self.days[places])] @ np.eye(len(self.names))[self._present]

    def _core(self, fewest: int) -> Positions:
        """Choose, among the sample, the uses to learn from."""
        places = self.sample.numbers
        distinct = samples.without_reprints(self.wording)
        distinct = distinct if len(distinct) >= fewest else np.arange(len(places))
        if len(distinct) > _MOST_TO_LEARN_FROM:
            # Else "climate change", or a few common n-grams, would be all there is to learn a sense from.
            uses = self.uses[places[distinct]]
            crowding = samples.set_phrases(self.features.space, uses, uses.copies)[1].max(axis=1)
            chances, periods = uses.copies / np.maximum(crowding, _LARGEST_PHRASE), self.periods[places[distinct]]
            distinct = distinct[samples.spread_over_time(chances, periods, _MOST_TO_LEARN_FROM).numbers]
        labels = self.labels[places]
        step = np.count_nonzero(labels >= 0) // _MOST_TO_LEARN_FROM + 1
        return np.unique(np.hstack([distinct, *(np.flatnonzero(labels == k)[::step] for k in range(labels.max() + 1))]))

    def _learn(
        self, mixture: Mixture, contexts: Contexts, places: Positions, n: int | None
    ) -> tuple[np.ndarray, Positions]:
        """Return the memberships of the senses that are there, and which those are: a seeded one may be absent."""
        if self._seeds is None:
            memberships = divide(mixture, contexts, n)
            ages = memberships @ mixture.periods / memberships.sum(axis=1)
            return memberships[np.argsort(ages, kind="stable")], np.arange(len(ages))
        if self._seeds.rates.any() or self._seeds.directions.any():
            return seeding.by_words(mixture, contexts, self._seeds, places, self.features.ordinary_topics)
        return seeding.by_labels(mixture, contexts, self._seeds, places), np.arange(len(self._seeds.names))

    def _evidence(self, places: Positions) -> np.ndarray | float:
        return 1 if self._seeds is None else self._seeds.evidence(places)[self._present]

    def _memberships(self, likelihoods: np.ndarray, places: Positions) -> np.ndarray:
        priors = self.priors_of(places).T[self._present]
        memberships = posterior(likelihoods * self._evidence(places), priors)
        if self._seeds is not None and len(priors) > 1:
            memberships = self._seeds.with_their_doubt(memberships, posterior(likelihoods, priors), places)
        return memberships.T @ np.eye(len(self.names))[self._present]

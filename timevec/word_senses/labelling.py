"""From the uses of one word to the probability of each sense for each use."""

from collections.abc import Hashable
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np

from timevec.contexts import ContextEncoder
from timevec.contexts.pretrained import Encoder, encode
from timevec.corpus.concordance import numbers_of
from timevec.corpus.finding import Positions, Uses
from timevec.support.threads import one_blas_thread
from timevec.word_senses import samples, seeding
from timevec.word_senses.dividing import Contexts, divide
from timevec.word_senses.excerpts import excerpt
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
    labels : int array of shape (uses,)
        The sense that the seeds give, or -1.
    sample : Sample
    vectors, wording : arrays with a row for each use of the sample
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
        self.uses, self.periods, self.when, self._features, self._seeds = uses, periods, when, features, seeds
        self.space, self.words, self._counts = features.space, features.model.words, features.model.word_counts
        self.labels = np.full(len(uses), -1) if seeds is None else seeds.labels
        self.sample = samples.spread_over_time(uses.copies, periods, most, self.labels >= 0)
        places = self.sample.numbers
        if len(places) < (n or 1):
            raise ValueError(f"n must be at most the number of uses, which is {len(places):,}, got {n}")
        self.vectors, self.wording = features(uses[places]), samples.wordings(uses[places])
        encoded, core = None if encoder is None else encode(encoder, uses[places]), self._core(n or 1)
        with one_blas_thread():
            own, styles = self.vectors[core], features.styles_of(uses[places[core]])
            contexts = Contexts(own, own[:, : self.space.vector_size], styles, periods[places[core]] >= when)
            mixture = Mixture(own if encoded is None else encoded[core], periods[places[core]])
            memberships, self._present = self._learn(mixture, contexts, places[core], n)
            classify = mixture.classifier(memberships)
            self._classify = classify if encoded is None else None
            likelihoods = classify(self.vectors if encoded is None else encoded)
            likelihoods[:, core] = mixture.likelihoods(memberships)
            self.names: list[Hashable] = list(range(1, len(memberships) + 1)) if seeds is None else [*seeds.names]
            if self._present[-1] == len(self.names):
                self.names.append(next(name for k in count() if (name := "other" + "_" * k) not in self.names))
            self._time = TimePrior(self.days_of(places), self.sample.weights)
            self._priors = self._time.fit(likelihoods * self._evidence(places))
            self._known = np.full((len(uses), len(self.names)), np.nan)
            self._known[places] = self._memberships(likelihoods, places)

    @one_blas_thread()
    def of(self, places: Positions) -> np.ndarray:
        """Return the memberships of any uses, (uses, senses). Those that an encoder was not given are NaN."""
        if self._classify and len(rest := places[np.isnan(self._known[places, 0])]):
            for part in np.split(rest, range(_USES_AT_ONCE, len(rest), _USES_AT_ONCE)):
                self._known[part] = self._memberships(self._classify(self._features(self.uses[part])), part)
        return self._known[places]

    def __getstate__(self) -> dict[str, Any]:
        """Label every use, so that a pickle needs no word vectors, and no sentences but the word's own."""
        self.of(np.arange(len(self.uses)))
        corpus, uses = excerpt(self.space.corpus, self.uses)
        space = ContextEncoder(corpus, self.words, np.ones((len(self.words), 1), np.float32), self._counts)
        dropped = {"_features": None, "_classify": None}
        return vars(self) | dropped | {"numbers": self.numbers, "uses": uses, "space": space}

    @cached_property
    def numbers(self) -> Positions:
        """Each use's number in the concordance."""
        return numbers_of(self.uses)

    def days_of(self, places: Positions | slice) -> np.ndarray:
        """Return the date of each of these uses."""
        return self.space.corpus.document_days[self.uses[places].documents, 0]

    def priors_of(self, places: Positions) -> np.ndarray:
        """Return the shares of the senses around the date of each of these uses, (uses, senses)."""
        return self._priors.T[self._time.bins_of(self.days_of(places))] @ np.eye(len(self.names))[self._present]

    def _core(self, fewest: int) -> Positions:
        """Choose, among the sample, the uses to learn from."""
        places = self.sample.numbers
        distinct = samples.without_reprints(self.wording)
        distinct = distinct if len(distinct) >= fewest else np.arange(len(places))
        if len(distinct) > _MOST_TO_LEARN_FROM:
            # Else "climate change", or a few common n-grams, would be all there is to learn a sense from.
            uses = self.uses[places[distinct]]
            crowding = samples.set_phrases(self.space, uses, uses.copies)[1].max(axis=1)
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
        return seeding.seeded(mixture, contexts, self._seeds, places, self._features.ordinary_topics)

    def _evidence(self, places: Positions) -> np.ndarray | float:
        return 1 if self._seeds is None else self._seeds.evidence(places)[self._present]

    def _memberships(self, likelihoods: np.ndarray, places: Positions) -> np.ndarray:
        priors = self.priors_of(places).T[self._present]
        memberships = posterior(likelihoods * self._evidence(places), priors)
        if self._seeds is not None and len(priors) > 1:
            memberships = self._seeds.with_their_doubt(memberships, posterior(likelihoods, priors), places)
        return memberships.T @ np.eye(len(self.names))[self._present]

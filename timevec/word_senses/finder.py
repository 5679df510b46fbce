"""`senses`, and the set-up that it can share between words."""

import warnings
from collections.abc import Iterable
from functools import cached_property

import numpy as np
import pandas as pd

from timevec.contexts import Design, design_of, find_design
from timevec.contexts.pretrained import AnyEncoder, encoder_of
from timevec.corpus import Corpus
from timevec.corpus.finding import Positions, Uses, find_each
from timevec.corpus.queries import Query, look_up, members_of, named
from timevec.own_words.examining import examine
from timevec.own_words.proportions import limit_links
from timevec.support import checks
from timevec.time.matching import periods_in_model
from timevec.vectors import Model, result_of
from timevec.word_senses.features import UseFeatures
from timevec.word_senses.labelling import Labelling
from timevec.word_senses.result import Senses
from timevec.word_senses.seeds import AnySeeds, Seeds

_MOST_SENSES, _MOST_USES, _MOST_ENCODED = 30, 10_000, 600


def senses(
    model: Model,
    corpus: Corpus,
    word: Query,
    n: int | None = None,
    seeds: AnySeeds | None = None,
    encoder: AnyEncoder | None = None,
    *,
    groups: str | None = None,
    level: float = 0.9,
    max_uses: int | None = None,
) -> Senses:
    """Divide the uses of ``word`` into senses, and measure the share of each in every period.

    Parameters
    ----------
    model : TemporalVectors or TimeWord2Vec
    corpus : Corpus
        The model's corpus, or other text cut into the same periods.
    word : str or list of str
        A word, a phrase, a pattern with ``*``, or a list of these that counts as one word.
    n : int, optional
        How many senses. By default, as many as are clearly different: from one to six.
    seeds : dict, Series or DataFrame, optional
        Defines the senses. A dict gives each name a list of queries that go with the sense, of numbers of its uses
        in the concordance, or of both. A Series gives the sense of some uses, as does a table with a column ``sense``.
        A sense whose words fit no uses gets none, and a sense that fits no seed is added as "other".
    encoder : str, path or callable, optional
        Describe uses by a pretrained model: a Hugging Face name, a folder, or a function from texts and the word's
        (start, end) in each to vectors. By default they are described by the model's own vectors.
    groups : str, optional
        The column whose documents are one witness for the intervals. By default, the model's.
    level : float
        The chance that an interval holds the true share.
    max_uses : int, optional
        The shares come from a sample of this many uses, if there are more: by default 10,000, or 600 with an encoder.

    Returns
    -------
    Senses
    """
    return SenseFinder(model, corpus, groups=groups).senses(word, n, seeds, encoder, level=level, max_uses=max_uses)


class SenseFinder:
    """Finds the senses of many words, with one set-up and one pass over the corpus.

    Parameters
    ----------
    model, corpus, groups
        As in `senses`.
    words : list of str
        The words that will be asked for. Any other costs a pass of its own.
    periods : list of int, optional
        The positions of the model's periods in which the corpus must have text; by default, all.
    """

    def __init__(
        self,
        model: Model,
        corpus: Corpus,
        words: Iterable[str] = (),
        *,
        groups: str | None = None,
        periods: Iterable[int] | None = None,
    ) -> None:
        self.model, self.corpus = result_of(model), corpus
        self._periods = periods_in_model(corpus, self.model, periods)
        self._groups = self.model.parameters.get("groups") if groups is None else groups
        words = [words] if isinstance(words, str) else list(words)
        self._uses = dict(zip(words, find_each(corpus, words), strict=True)) if words else {}

    def senses(
        self,
        word: Query,
        n: int | None = None,
        seeds: AnySeeds | None = None,
        encoder: AnyEncoder | None = None,
        *,
        level: float = 0.9,
        max_uses: int | None = None,
    ) -> Senses:
        """See `timevec.senses`."""
        level = checks.number("level", level, 0.01, 0.9999)
        n = None if n is None else checks.whole_number("n", n, 1, _MOST_SENSES)
        most = _MOST_USES if encoder is None else _MOST_ENCODED
        most = most if max_uses is None else checks.whole_number("max_uses", max_uses, 1)
        ((word, members),) = named([word]).items()
        uses = self.uses_of(members)
        defined = None if seeds is None else Seeds(seeds, self.model, self.features.space, uses)
        if defined is not None and n not in (None, len(defined.names)):
            raise ValueError(f"seeds defines {len(defined.names)} senses, so leave n out; got n={n}")
        design, (when, kind) = self._design, self.change_of(members, uses)
        function = None if encoder is None else encoder_of(encoder)
        found = Labelling(self.features, uses, self.periods_of(uses), when, most, n, defined, function)
        sampled = uses[found.sample.numbers]
        witnesses = design.witnesses_of(sampled)
        if self.corpus.has_documents and not design.are_given:
            witnesses = limit_links(witnesses, self._ids[sampled.documents], self.periods_of(sampled))
        return Senses(word, kind, self.model.timeline, self.period_labels, found, witnesses, level)

    @cached_property
    def features(self) -> UseFeatures:
        """What makes the vectors of uses."""
        return UseFeatures(self.model, self.corpus)

    def uses_of(self, query: Query) -> Uses:
        """Return the uses of a query, or say why there are none."""
        word = "/".join(members := members_of(query))
        uses = self._uses.get(word) or look_up(self.corpus, [members], warn=len(members) > 1)[0]
        if not len(uses):
            if not set(word) & set(" */"):
                self.model.row(word)
            raise ValueError(f"the corpus never uses {word!r}; give the corpus that the model was trained on")
        return uses

    def change_of(self, query: Query, uses: Uses) -> tuple[int, str | None]:
        """Return the period into which a query with these ``uses`` changed, or -1, and the kind of that change."""
        tokens, changes = self.corpus.tokens[uses.positions], self.model.changes
        if np.all(uses.lengths == 1) and not np.ptp(tokens) and (word := self.corpus.words[tokens[0]]) in self.model:
            row = self.model.row(word)
            when, kind = changes.when[row], changes.columns["kind"][row] if "kind" in changes.columns else None
        else:
            try:
                with warnings.catch_warnings(action="ignore", category=UserWarning):
                    table = examine(self.model, self.corpus, [query], groups=self._groups)
            except ValueError:  # too few periods, or not the model's columns: senses and sentences need neither
                return -1, None
            date, kind = table[["when", "kind"]].astype(object).iloc[0]
            when = -1 if pd.isna(date) else self.model.timeline.index(date)
        return int(when), None if pd.isna(kind) else str(kind)

    @cached_property
    def period_labels(self) -> pd.Index:
        """The model's label for each period of the corpus."""
        return pd.Index(self.model.periods, tupleize_cols=False)[self._periods]

    def periods_of(self, uses: Uses) -> Positions:
        """Return the position of each use's period in the model, whose periods may be longer than the corpus's."""
        return self._periods[uses.periods]

    @cached_property
    def _ids(self) -> np.ndarray:
        return self.corpus.codes_of("id")

    @cached_property
    def _design(self) -> Design:
        return design_of(self.model, self.corpus) if self._groups is None else find_design(self.corpus, self._groups)

"""Word usage graphs in their published layout: dated uses of some words, and how much people found each changed."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

import pandas as pd

from timevec.corpus import Corpus
from timevec.corpus.tokenize.tokenizer import Tokenizer
from timevec.support.array_file import FilePath

_USE_COLUMNS = ("lemma", "grouping", "context", "indexes_target_token")
_TARGET_SPAN = re.compile(r"(\d+):(\d+)")


@dataclass(frozen=True, eq=False)
class UsageGraphs:
    """What `read_usage_graphs` read.

    Attributes
    ----------
    uses : DataFrame
        The published columns, and ``token``: the word that stands for the lemma in `corpus`.
    scores : DataFrame
        The published table, with a row for each ``lemma`` and pair of groupings.
    """

    uses: pd.DataFrame
    scores: pd.DataFrame

    @property
    def groupings(self) -> list[str]:
        """The times (or dialects) that the uses come from, in order."""
        return sorted(set(self.uses["grouping"]), key=lambda name: re.sub(r"\d+", lambda n: n[0].zfill(9), name))

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """The pairs of groupings that have ratings."""
        return [pair for pair in combinations(self.groupings, 2) if set(self.scores["grouping"]) & _spellings(pair)]

    def corpus(self, groupings: Sequence[Any] | None = None, **options: Any) -> Corpus:
        """Return the uses as a corpus with a period for each of ``groupings``, by default all.

        Each target is replaced by its ``token``, which joins its inflected forms and parts it from the word's unrated
        uses. ``options`` are those of `Corpus`.
        """
        texts: dict[str, list[str]] = {str(name): [] for name in (self.groupings if groupings is None else groupings)}
        if not texts.keys() <= set(self.groupings):
            raise ValueError(f"groupings must be among {self.groupings}, got {groupings!r}")
        for use in self.uses[self.uses["grouping"].isin(list(texts))].to_dict("records"):
            start, end = map(int, use["indexes_target_token"].split(":"))
            texts[use["grouping"]].append(f"{use['context'][:start]} {use['token']} {use['context'][end:]}")
        return Corpus({f"grouping {name}": own for name, own in texts.items()}, **options)

    def ratings(self, pair: Sequence[Any] | None = None) -> pd.Series:
        """Return, by token, how much each word changed between a ``pair`` of groupings; larger is more.

        That is ``change_graded`` or, where the graphs were not clustered, minus the relatedness ``COMPARE``.
        """
        pairs = self.pairs
        chosen = pairs[0] if pair is None and len(pairs) == 1 else tuple(map(str, pair or ()))
        if chosen not in pairs and chosen[::-1] not in pairs:
            raise ValueError(f"pair must be one of {', '.join(map(str, pairs))}, got {pair!r}")
        rows = self.scores[self.scores["grouping"].isin(_spellings(chosen))]
        column, sign = ("change_graded", 1) if "change_graded" in rows else ("COMPARE", -1)
        tokens = self.uses.groupby("lemma")["token"].first().reindex(rows["lemma"])
        ratings = sign * pd.to_numeric(rows[column], errors="coerce").set_axis(tokens.fillna(tokens.index.to_series()))
        return ratings.dropna().rename("rating").rename_axis("word")


def read_usage_graphs(folder: FilePath) -> UsageGraphs:
    """Read a DWUG, DURel, RuShiftEval or like data set, with any number of groupings.

    Parameters
    ----------
    folder : path
        It holds ``data/LEMMA/uses.csv`` for each word, and ``stats_groupings.csv`` in ``stats/opt`` or ``stats``.
        The files are tab-separated and may end in ``.tsv``.
    """
    folder = Path(folder)
    use_files = sorted(folder.glob("data/*/uses.[ct]sv"))
    score_files = [path for at in ("opt/", "", "*/") for path in folder.glob(f"stats/{at}stats_groupings.[ct]sv")]
    if not use_files or not score_files:
        missing = "stats/stats_groupings.csv or stats/opt/stats_groupings.csv" if use_files else "data/LEMMA/uses.csv"
        raise FileNotFoundError(f"{folder} has no {missing}; give the folder that holds data/ and stats/")
    uses = pd.concat(map(_read_uses, use_files), ignore_index=True)
    scores = _read_table(score_files[0], ("lemma", "grouping"))
    if "change_graded" not in scores and "COMPARE" not in scores:
        raise ValueError(f"{score_files[0]} has no column called change_graded or COMPARE")
    return UsageGraphs(uses.assign(token=uses["lemma"].map(_tokens(uses["lemma"].unique().tolist()))), scores)


def _read_table(path: Path, columns: Sequence[str]) -> pd.DataFrame:
    try:
        table = pd.read_csv(path, sep="\t", quoting=csv.QUOTE_NONE, dtype=str, na_filter=False, encoding="utf-8-sig")
    except ValueError as error:
        raise ValueError(f"{path} is not a tab-separated table in UTF-8: {error}") from None
    if missing := [column for column in columns if column not in table]:
        raise ValueError(f"{path} has no column called {' or '.join(missing)}; its columns must be parted by tabs")
    return table.assign(lemma=table["lemma"].str.normalize("NFC"))


def _read_uses(path: Path) -> pd.DataFrame:
    uses = _read_table(path, _USE_COLUMNS)
    for number, (context, span) in enumerate(zip(uses["context"], uses["indexes_target_token"], strict=True), 1):
        if not (ends := _TARGET_SPAN.fullmatch(span)) or not int(ends[1]) <= min(int(ends[2]), len(context)):
            raise ValueError(f"{path}, use {number}: expected the target's place in its context, got {span!r:.40}")
    return uses


def _tokens(lemmas: list[str]) -> dict[str, str]:
    """Name each lemma by a word that the tokeniser leaves whole and that no text uses."""
    tokens: dict[str, str] = {}
    for number, lemma in enumerate(lemmas):
        token = f"{lemma.lower()}_target"
        is_free = Tokenizer()(token) == [[token]] and token not in tokens.values()
        tokens[lemma] = token if is_free else f"word{number}_target"
    return tokens


def _spellings(pair: Sequence[str]) -> set[str]:
    return {"_".join(pair), "_".join(pair[::-1])}

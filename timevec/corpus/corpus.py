"""The Corpus class: its interface. The work is done in the modules beside this one."""

import operator
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Self

import numpy as np
from scipy.sparse import csr_array

from timevec.corpus import arrays, concordance, document_table, joining, regrouping, storage
from timevec.corpus import summary as summaries
from timevec.corpus.builder import build
from timevec.corpus.contents import Contents
from timevec.corpus.finding import draw
from timevec.corpus.ngrams import job
from timevec.corpus.queries import Query, look_up
from timevec.corpus.quoting import WINDOW
from timevec.corpus.tokenize.stream import AnyTokenizer
from timevec.corpus.tokenize.tokenizer import Tokenizer
from timevec.readers.documents import Skipped, read_pairs
from timevec.readers.files import text_codec
from timevec.readers.folder import read_folder
from timevec.readers.formats.records import Options
from timevec.readers.table import Table
from timevec.support import checks
from timevec.support.array_file import FilePath
from timevec.time.periods import Period

if TYPE_CHECKING:
    import pandas as pd

_Arguments = ParamSpec("_Arguments")


def _constructor(function: Callable[Concatenate[Any, _Arguments], Any]) -> Callable[_Arguments, "Corpus"]:
    """Make a class method of ``function``, in a way that type checkers can follow."""
    return classmethod(function)  # type: ignore[return-value]


class Corpus(Contents):
    """Dated texts, split into words once and held in memory-mapped arrays.

    Parameters
    ----------
    documents : iterable of (time, document[, id[, count]][, columns]), or mapping of time to documents
        Read once, so a generator will do. A time is a year, a date or a string that spells one; a mapping's keys may
        also be plain labels, taken in order. A document is a string, a list of tokens or a list of token lists.
        Its columns are a dict, such as ``{"author": "Eliot"}``.
    period : int, str, list of (first, last), or None
        A number of years; "quarter", "month", "week" or "day"; or inclusive spans. None makes each year a period.
    time_format : str, optional
        How times are written: a ``strptime`` format, "unix" or "unix_ms" for time since 1970, or "excel".
        With "year", numbers are taken for years however odd they look, such as 98 or 2985.
    tokenizer : Tokenizer or callable, optional
        A function takes a text and returns its tokens, or its sentences as lists of tokens.
    phrases : list of str, or gensim Phrases, optional
        Runs of words to join into one, such as ``soviet_union``.
    sentence_per_line : bool, optional
        Whether each line is one sentence. By default it is only in a text that has next to no sentence punctuation.
    keep_text : bool
        Whether to keep the text as it was written, for showing examples.

    Attributes
    ----------
    words : list of str
        Every word, most frequent first, ties by spelling.
    timeline : Timeline
    counts : scipy.sparse.csr_array of int64, shape (periods, words)
        Uses, with sentence counts honoured.
    tokens : int32 array of positions in ``words``
    sentence_starts : int64 array of shape (sentences + 1,), into ``tokens``
    document_starts : int64 array of shape (documents + 1,), into the sentences
    period_starts : int64 array of shape (periods + 1,), into the documents
        Documents are sorted by period, and keep their order inside one.
    sentence_counts : int64 array of shape (sentences,), or None if all are 1
    has_documents : bool
        False for n-grams, which are stored as one document a period.
    skipped : dict
        How many things of each kind were left out in reading.
    rules : Rules or None
        How the texts were read. None if that is not known: for arrays, and for files of format 1.
    """

    def __init__(
        self,
        documents: Iterable[Sequence[Any]] | Mapping[Any, Any],
        period: Period = None,
        *,
        time_format: str | None = None,
        tokenizer: AnyTokenizer = None,
        phrases: Any = None,
        sentence_per_line: bool | None = None,
        keep_text: bool = True,
    ) -> None:
        keys = documents.keys() if isinstance(documents, Mapping) else None
        settings = (period, time_format, tokenizer, phrases, sentence_per_line, keep_text)
        vars(self).update(vars(build(read_pairs(documents), *settings, keys=keys)))

    @classmethod
    def from_folder(
        cls,
        folder: FilePath,
        period: Period = None,
        *,
        files: str | None = None,
        pattern: str | None = None,
        table: "pd.DataFrame | FilePath | None" = None,
        text: str | None = None,
        time: str | None = None,
        id: str | None = None,
        count: str | None = None,
        keep: str | Sequence[str] | None = None,
        layer: str = "form",
        unit: str | None = None,
        encoding: str = "utf-8",
        skip_undated: bool = False,
        time_format: str | None = None,
        tokenizer: AnyTokenizer = None,
        phrases: Any = None,
        sentence_per_line: bool | None = None,
        keep_text: bool = True,
        executor: Any = None,
        work_folder: FilePath | None = None,
    ) -> Self:
        r"""Read the files in and below a folder, or in an archive, or one file.

        They may be plain text, TEI or other XML, HTML, CoNLL-U, VRT or word-lemma-tag files, compressed or not. Each
        text is dated by ``table``, or else by its header, or else by its path. A folder of tables is read as
        `from_table` reads it.

        Parameters
        ----------
        files : str, optional
            A glob such as ``"USA_*.txt"`` that chooses the files, at any depth.
        pattern : str, optional
            A regular expression that finds the date in the path below ``folder``, such as ``r"_(\d{4})_"``. The date is
            its group, or its groups ``year``, ``month`` and ``day``. Other named groups become columns.
        table : DataFrame or path, optional
            Metadata. A row names its file, with or without the suffix, or gives the id of a text inside one.
        text : str, optional
            The name or XPath of what holds the text, in XML or HTML; or the column, in a folder of tables.
        time : str, optional
            The table's column of times, by default "year" or the one named like it. With no table, it is a field of
            the files themselves, or an XPath such as ``"//date[@type='publication']"``.
        id : str, optional
            The table's column of file names or ids. By default it is the one that names the most.
        keep : list of str, optional
            What to store with the documents: columns of the table, or else fields of the files, such as the "author"
            and "title" of TEI, or "file" for the path.
        layer : {"form", "lemma"}
            Which to read from annotated files. Examples show the forms either way.
        unit : str, optional
            The element, or type of division, that is a document, such as "chapter", "sp" or "u"; or an XPath.
        encoding : str
        skip_undated : bool
            Whether to leave out a file with no date, where otherwise it is an error.
        executor : Dask Client or concurrent.futures.Executor, optional
            Where the files are read, a few whole ones to a task. The corpus is the same.
        work_folder : path, optional
            A folder that all its workers can reach, which holds the corpus while that is in use. By default it is the
            temporary folder.

        The other parameters are those of `Corpus`.
        """
        has_tokenizer = not isinstance(tokenizer, Tokenizer | None)
        options = Options(text_codec(encoding), text, time, id, count, keep, skip_undated, layer, unit, has_tokenizer)
        documents = read_folder(folder, files, pattern, table, options)
        settings = (period, time_format, tokenizer, phrases, sentence_per_line, keep_text)
        return cls._holding(build(documents, *settings, executor, work_folder))

    @classmethod
    def from_table(
        cls,
        table: "pd.DataFrame | FilePath | Iterable[FilePath] | Iterable[Mapping[str, Any]]",
        text: str | None = None,
        time: str | None = None,
        id: str | None = None,
        period: Period = None,
        *,
        count: str | None = None,
        keep: str | Sequence[str] | None = None,
        encoding: str = "utf-8",
        skip_undated: bool = False,
        time_format: str | None = None,
        tokenizer: AnyTokenizer = None,
        phrases: Any = None,
        sentence_per_line: bool | None = None,
        keep_text: bool = True,
        executor: Any = None,
        work_folder: FilePath | None = None,
    ) -> Self:
        """Read a table that has one document a row.

        Parameters
        ----------
        table : DataFrame, Hugging Face dataset, list of dicts, path, glob, folder, archive or list of paths
            Files may be CSV, TSV, JSON Lines, JSON, Parquet, Arrow or Excel, compressed or not.
        text, time, id, count : str
            The columns, in any letter case. A count says how many times the row's text was used. A nested field has a
            dotted name. By default "text" and "year" are read, or else the one column named like each ("body", "date").
            Rows that share an id are one witness.
        keep : list of str, optional
            Other columns to store with the documents, such as the author.
        encoding : str
        skip_undated : bool
            Whether to leave out a row with no time, where otherwise it is an error.
        executor, work_folder
            As in `from_folder`.

        The other parameters are those of `Corpus`.
        """
        documents = Table(table, Options(text_codec(encoding), text, time, id, count, keep, skip_undated), Skipped())
        settings = (period, time_format, tokenizer, phrases, sentence_per_line, keep_text)
        return cls._holding(build(documents, *settings, executor, work_folder))

    from_ngrams = _constructor(job.from_ngrams)
    from_arrays = _constructor(arrays.from_arrays)
    concat = _constructor(joining.concat)
    load = _constructor(storage.load)
    save = storage.save
    summary = summaries.summary
    codes_of = document_table.codes_of
    select = regrouping.select
    with_period = regrouping.with_period
    regroup = regrouping.regroup
    with_tokens = regrouping.with_tokens
    document_days = cached_property(document_table.days_of)
    _documents = cached_property(document_table.as_frame)
    _notes = cached_property(summaries.notes_on)

    @property
    def documents(self) -> "pd.DataFrame":
        """A row for each document, in the corpus's order: ``id``, ``time``, ``period``, ``tokens`` and kept columns."""
        return self._documents.copy()

    @property
    def has_ids(self) -> bool:
        """Whether any document was given an id, which others may share."""
        return self.originals is not None and bool(self.originals.ids_given[self.document_sources].any())

    @cached_property
    def periods(self) -> list[Any]:
        """Each period's label."""
        return self.timeline.labels

    @cached_property
    def word_counts(self) -> np.ndarray:
        """Each word's uses, int64 of shape (words,)."""
        return self.counts.sum(axis=0)

    @cached_property
    def period_tokens(self) -> np.ndarray:
        """Each period's tokens, int64 of shape (periods,)."""
        return self.counts.sum(axis=1)

    @cached_property
    def document_order(self) -> np.ndarray:
        """Each document's rank by its own time, of shape (documents,). Inside a period they are stored as read."""
        return np.argsort(np.argsort(self.document_days[:, 0], kind="stable"))

    def vocabulary(self, min_count: int = 5, min_period_count: int = 0, max_words: int | None = None) -> list[str]:
        """Return the words that are frequent enough to train, most frequent first.

        Parameters
        ----------
        min_count : int
            Uses needed in the whole corpus.
        min_period_count : int
            Uses needed in some one period, which is the thesis's rule.
        max_words : int, optional
            Keep only this many of them.
        """
        is_kept = self.word_counts >= checks.whole_number("min_count", min_count, 0)
        if checks.whole_number("min_period_count", min_period_count, 0):
            frequent = self.counts.indices[self.counts.data >= min_period_count]
            is_kept &= np.bincount(frequent, minlength=len(self.words)) > 0
        if max_words is not None:
            checks.whole_number("max_words", max_words, 1)
        return [self.words[i] for i in np.flatnonzero(is_kept)[:max_words].tolist()]

    def rows_in(self, words: Sequence[str]) -> np.ndarray:
        """Return each of the corpus's words' position in ``words``, or -1: int32 of shape (len(corpus.words),)."""
        ids = self._ids_of(words)
        rows = np.full(len(self.words), -1, np.int32)
        rows[ids[ids >= 0]] = np.flatnonzero(ids >= 0)
        return rows

    def counts_of(self, words: Iterable[Query]) -> np.ndarray:
        """Return the uses of each query in ``words``: int64 of shape (periods, len(words)).

        A query is as in `concordance`. One that matches nothing gets zeros, and a warning.
        """
        if isinstance(words, str):
            raise TypeError(f"words must be a list of words, got the string {words!r}")
        words = list(words)
        counts = self.sparse_counts_of([word if isinstance(word, str) else "" for word in words])
        n_periods, n_words = counts.shape
        what = f"a table of {n_words:,} words in {n_periods:,} periods"
        checks.fits_in_memory(what, 8 * n_words * n_periods, "use fewer words or a longer period")
        table = counts.toarray()
        others = [place for place in np.flatnonzero(~table.any(axis=0)).tolist() if str(words[place]).strip()]
        for place, uses in zip(others, look_up(self, [words[place] for place in others], strict=False), strict=True):
            np.add.at(table[:, place], uses.periods, uses.copies)
        return table

    def sparse_counts_of(self, words: Sequence[str]) -> csr_array:
        """Return the uses of single ``words``, spelt exactly, as a SciPy sparse array: 0 for unknown ones."""
        ids = self._ids_of(words)
        counts = self.counts[:, np.maximum(ids, 0)]
        counts.data[ids[counts.indices] < 0] = 0
        counts.eliminate_zeros()
        counts.sort_indices()
        return counts

    def sentences(self, time: Any = None) -> Iterator[list[str]]:
        """Yield the sentences of the period around ``time``, or of all periods, as lists of words.

        A sentence comes once, whatever its count.
        """
        edges = self.document_starts[self.period_starts]
        first, after = (0, edges[-1]) if time is None else edges[self.timeline.index(time) :][:2]
        return (self._words_between(*ends) for ends in pairwise(self.sentence_starts[first : after + 1]))

    def concordance(
        self,
        word: Query,
        start: Any = None,
        end: Any = None,
        *,
        sample: int | None = None,
        window: int = WINDOW,
        seed: int = 1,
    ) -> "pd.DataFrame":
        """Return every use of a word, a phrase or a pattern, in the corpus's order, as it was written.

        Parameters
        ----------
        word : str or list of str
            A word of the corpus; other text, which is split as the corpus was unless that took a custom tokeniser; a
            pattern such as "reali*"; or a list of these, which counts as one word. What matches nothing gets a warning.
        start, end : time, optional
            Keep only the documents from one time to another, both included.
        sample : int, optional
            Keep this many of the uses, drawn at random by ``seed``.
        window : int
            How many words of the sentence to show on each side, at most.
        seed : int

        Returns
        -------
        DataFrame by use
            ``left``, ``word``, ``right``, ``time``, ``period``, ``document`` (its id) and the kept columns; also
            ``count`` where a text stands for several, as an n-gram does. A use keeps its number in any span or sample,
            in other periods and in a selection.
        """
        (uses,) = look_up(self, [word])
        places = np.arange(len(uses))
        if start is not None or end is not None:
            places = places[document_table.is_within(self, start, end)[uses.documents]]
        if sample is not None:
            size, seed = checks.whole_number("sample", sample, 1), checks.whole_number("seed", seed, 0)
            places = places[draw(uses.copies[places], size, seed)[0]]
        return concordance.as_frame(uses, places, self._documents, window)

    def document_id(self, document: int) -> int | str:
        """Return a document's id: the one given, its path in the folder, or else its position in the input."""
        source = int(self.document_sources[self._position("document", document)])
        return source if self.originals is None else self.originals.cells["id"][source]

    def document_time(self, document: int) -> Any:
        """Return a document's time as it was given (a number or a string), or else its period's label."""
        document = self._position("document", document)
        if self.originals is None:
            return self.periods[np.searchsorted(self.period_starts, document, side="right") - 1]
        return self.originals.cells["time"][self.document_sources[document]]

    def document_text(self, document: int) -> str:
        """Return a document as it was written; if no text was kept, its tokens, one sentence a line."""
        document = self._position("document", document)
        text = "" if self.originals is None else self.originals.texts[self.document_sources[document]]
        return text or "\n".join(map(self.sentence_text, range(*self.document_starts[document : document + 2])))

    def sentence_text(self, sentence: int) -> str:
        """Return a sentence as it was written; if no text was kept, its tokens."""
        sentence = self._position("sentence", sentence)
        text = ""
        if self.originals is not None and self.sentence_spans is not None:
            text = self.originals.texts.between(*self.sentence_spans[sentence]).strip()
        return text or " ".join(self._words_between(*self.sentence_starts[sentence : sentence + 2]))

    def __reduce__(self) -> tuple[Any, ...]:
        """What is cached is not sent to another process."""
        return self._holding, (Contents._holding(self),)

    def __repr__(self) -> str:
        return summaries.as_text(self, self._notes)

    def _repr_html_(self) -> str:
        return summaries.as_html(self, self._notes)

    def _words_between(self, start: int, end: int) -> list[str]:
        return [self.words[token] for token in self.tokens[start:end].tolist()]

    def _position(self, what: str, position: int) -> int:
        count = len(getattr(self, f"{what}_starts")) - 1
        if not -count <= operator.index(position) < count:
            raise IndexError(f"there is no {what} {position}: the corpus has {count:,}")
        return int(position) % count

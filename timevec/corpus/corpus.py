"""The Corpus class: its interface. The work is done in the modules beside this one."""

import operator
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise, repeat
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from timevec.corpus import concordance, document_table, joining, regrouping, storage, summary
from timevec.corpus.arrays import draft_from_arrays
from timevec.corpus.assembly import assemble
from timevec.corpus.builder import build
from timevec.corpus.contents import Contents
from timevec.corpus.ngrams.job import read_ngrams
from timevec.corpus.queries import Query, look_up
from timevec.corpus.quoting import WINDOW
from timevec.corpus.tokenize.splitting import AnyTokenizer
from timevec.corpus.tokenize.tokenizer import Tokenizer
from timevec.readers.documents import Skipped, read_pairs
from timevec.readers.files import text_codec
from timevec.readers.folder import read_folder
from timevec.readers.formats.records import Options
from timevec.readers.table import Table
from timevec.support import checks
from timevec.support.array_file import FilePath
from timevec.support.tasks import runner_of
from timevec.support.text import word_spellings
from timevec.time.periods import Period, Timeline

if TYPE_CHECKING:
    import pandas as pd


class Corpus:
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
        self._hold(build(read_pairs(documents), *settings, keys=keys))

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
        with runner_of(1, executor, work_folder) as runner:
            return cls._holding(build(documents, *settings, runner=runner))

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
        with runner_of(1, executor, work_folder) as runner:
            return cls._holding(build(documents, *settings, runner=runner))

    @classmethod
    def from_ngrams(
        cls,
        files: FilePath | Iterable[FilePath],
        period: Period = None,
        *,
        per_period: int | None = None,
        years: tuple[int, int] | None = None,
        seed: int = 1,
        executor: Any = None,
        work_folder: FilePath | None = None,
        pattern: str | None = None,
        encoding: str = "utf-8",
        tokenizer: Tokenizer | None = None,
        phrases: Any = None,
        progress: bool = True,
    ) -> Self:
        """Read Google Books n-grams (2009, 2012 or 2020), or files of plain n-grams with the year in their names.

        Parameters
        ----------
        files : path, glob, folder or list of those
        per_period : int, optional
            Draw this many uses from each period, so an n-gram's chance follows its count. By default all are kept.
        years : (first, last), optional
            Read only these years.
        seed : int
            With the files' content, this alone decides the sample.
        executor : Dask Client or concurrent.futures.Executor, optional
            Where shards are read. By default, a thread on each core.
        work_folder : path, optional
            Where finished shards are kept until the end, so that the same call resumes after a kill. Every worker must
            be able to reach it. By default it is the temporary folder.
        progress : bool
            Whether a long scan shows a progress bar.

        The other parameters are those of `from_folder`.
        """
        settings = (executor, work_folder, pattern, encoding, tokenizer or Tokenizer(), phrases, progress)
        return cls._holding(read_ngrams(files, period, per_period, years, seed, *settings))

    @classmethod
    def from_arrays(
        cls,
        words: Sequence[str],
        tokens: ArrayLike,
        sentence_starts: ArrayLike,
        document_starts: ArrayLike,
        document_periods: ArrayLike,
        timeline: Timeline,
        sentence_counts: ArrayLike | None = None,
        has_documents: bool = True,
    ) -> Self:
        """Make a corpus of text that is already encoded. The arguments have the shapes of the attributes.

        Words and documents may come in any order: ``document_periods``, of shape (documents,), gives each document's
        position in ``timeline``. Unused words and empty sentences and documents are dropped.
        """
        draft = draft_from_arrays(
            words, tokens, sentence_starts, document_starts, document_periods, timeline, sentence_counts, has_documents
        )
        return cls._holding(assemble(draft))

    @classmethod
    def concat(cls, corpora: Iterable["Corpus"]) -> Self:
        """Join corpora that were split into words in the same way, and whose periods are the same or do not overlap.

        A column that one of them lacks is missing in its documents.
        """
        parts = list(corpora) if isinstance(corpora, Iterable) else []
        if not parts or not all(isinstance(part, Corpus) for part in parts):
            got = type(next((part for part in parts if not isinstance(part, Corpus)), corpora)).__name__
            raise TypeError(f"concat takes a list of one Corpus or more, got {'none' if got == 'list' else got}")
        return cls._holding(joining.concat([part._contents for part in parts]))

    @classmethod
    def load(cls, path: FilePath, mmap: str | None = None) -> Self:
        """Open a file made by `save`. It is read into memory up to 2 GB, and mapped above that or with ``mmap="r"``."""
        checks.one_of("mmap", mmap, ["r", None])
        return cls._holding(storage.load(path, mmap == "r"))

    def save(self, path: FilePath) -> None:
        """Write the corpus to one file. If that fails, an earlier file of the same name stays whole."""
        storage.save(self._contents, path)

    def summary(self) -> "pd.DataFrame":
        """Return the documents, sentences, tokens and distinct words of each period."""
        return summary.as_frame(self._contents)

    @property
    def documents(self) -> "pd.DataFrame":
        """A row for each document, in the corpus's order: ``id``, ``time``, ``period``, ``tokens`` and kept columns."""
        return self._documents.copy()

    @property
    def columns(self) -> list[str]:
        """The names of the kept columns."""
        return list(self._contents.columns)

    @property
    def has_ids(self) -> bool:
        """Whether any document was given an id, which others may share."""
        return self.originals is not None and bool(self.originals.ids_given[self.document_sources].any())

    def codes_of(self, name: str) -> np.ndarray:
        """Number the values of "id" or a kept column from 0, with -1 for missing ones: int32 of shape (documents,).

        A document that was given no id has a number of its own.
        """
        return document_table.codes_of(self._contents, name)

    def select(self, mask: ArrayLike) -> Self:
        """Return the corpus of the documents for which ``mask`` is true. Periods that are left empty are dropped."""
        return self._holding(regrouping.select(self._contents, mask))

    def with_period(self, period: Period, *, time_format: str | None = None) -> Self:
        """Return the corpus cut into other periods, by its documents' own times.

        ``time_format`` is needed only if the corpus does not know how those are written, as in a file of format 1.
        """
        return self._holding(regrouping.with_period(self._contents, period, time_format))

    def regroup(self, documents: ArrayLike, periods: ArrayLike, timeline: Timeline) -> Self:
        """Return the corpus of some ``documents`` (positions), each in its entry of ``periods`` (into ``timeline``).

        They keep their text, ids, times and columns, and inside a period the order in which they are listed.
        """
        return self._holding(regrouping.regroup(self._contents, documents, periods, timeline))

    def with_tokens(
        self, tokens: ArrayLike, sentence_starts: ArrayLike | None = None, words: Sequence[str] | None = None
    ) -> Self:
        """Return the same documents with other ``tokens`` in their sentences, keeping ids, times and columns.

        The text as it was written is not kept. ``sentence_starts`` and ``words`` default to this corpus's.
        """
        return self._holding(regrouping.with_tokens(self._contents, tokens, sentence_starts, words))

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

    @cached_property
    def document_days(self) -> np.ndarray:
        """The first and last day that each document may be from, counted from 1970: (documents, 2).

        Where the periods are plain labels, both are its period's position.
        """
        return document_table.days_of(self._contents)

    @cached_property
    def _word_ids(self) -> dict[str, int]:
        return {word: i for i, word in enumerate(self.words)}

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
        numbers = concordance.choose(self._contents, uses, start, end, sample, seed)
        return concordance.as_frame(uses, numbers, self._documents, window)

    def document_id(self, document: int) -> int | str:
        """Return a document's id: the one given, its path in the folder, or else its position in the input."""
        source = int(self.document_sources[self._position("document", document)])
        return source if self.originals is None else self.originals.ids[source]

    def document_time(self, document: int) -> Any:
        """Return a document's time as it was given (a number or a string), or else its period's label."""
        document = self._position("document", document)
        if self.originals is None:
            return self.periods[np.searchsorted(self.period_starts, document, side="right") - 1]
        return self.originals.times[self.document_sources[document]]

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
        return self._holding, (self._contents,)

    def __repr__(self) -> str:
        return summary.as_text(self._contents, self._notes)

    def _repr_html_(self) -> str:
        return summary.as_html(self._contents, self._notes)

    @cached_property
    def _notes(self) -> list[str]:
        return summary.notes_on(self._contents)

    @cached_property
    def _documents(self) -> "pd.DataFrame":
        return document_table.as_frame(self._contents)

    def _words_between(self, start: int, end: int) -> list[str]:
        return [self.words[token] for token in self.tokens[start:end].tolist()]

    def _ids_of(self, words: Iterable[str]) -> np.ndarray:
        if isinstance(words, str):
            raise TypeError(f"words must be a list of words, got the string {words!r}")
        if isinstance(words, list) and words == self.words[: len(words)]:  # a vocabulary, as in training
            return np.arange(len(words))
        return np.fromiter(map(self._word_ids.get, word_spellings(words), repeat(-1)), np.int64)

    def _position(self, what: str, position: int) -> int:
        count = len(getattr(self, f"{what}_starts")) - 1
        if not -count <= operator.index(position) < count:
            raise IndexError(f"there is no {what} {position}: the corpus has {count:,}")
        return int(position) % count

    @classmethod
    def _holding(cls, contents: Contents) -> Self:
        corpus = cls.__new__(cls)
        corpus._hold(contents)
        return corpus

    def _hold(self, contents: Contents) -> None:
        self._contents = contents
        self.words, self.timeline, self.counts = contents.words, contents.timeline, contents.counts
        self.tokens, self.sentence_starts = contents.tokens, contents.sentence_starts
        self.document_starts, self.period_starts = contents.document_starts, contents.period_starts
        self.sentence_counts, self.has_documents = contents.sentence_counts, contents.has_documents
        self.skipped, self.rules = contents.skipped, contents.rules
        self.originals, self.document_sources = contents.originals, contents.document_sources
        self.sentence_spans = contents.sentence_spans

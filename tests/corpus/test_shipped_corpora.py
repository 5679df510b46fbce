"""Small made-up inputs in the shapes of real corpora and exports, each with its right result."""

from pathlib import Path

import pytest
from corpus_checks import said

from timevec import Corpus
from timevec.evaluate import read_ratings

CASES = Path(__file__).parent / "cases"
GRAIN = {1850: ["the miller sold his grain"], 1950: ["the driver sold her van"]}
TOAST = {2015: ["a note on toast"], 2020: ["a note on toast"]}

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("files", [None, "*.xml"])
def test_tei(files):
    corpus = Corpus.from_folder(CASES / "tei", files=files)
    assert said(corpus)[1850] == ["the miller sold bread salt at the market", "it rained all evening"]


@pytest.mark.parametrize(("folder", "copies"), [("conllu", 1), ("coha-wlp", 3)])
def test_one_token_a_line(folder, copies):
    assert said(Corpus.from_folder(CASES / folder)) == {year: copies * text for year, text in GRAIN.items()}
    lemmas = Corpus.from_folder(CASES / folder, layer="lemma")
    assert said(lemmas)[1850] == copies * ["the miller sell he grain"]
    assert lemmas.sentence_text(0).startswith("The miller sold his grain")


def test_coha_text():
    sentences = ["the miller didn't sell the", "river was high that spring", "the cart stayed home"]
    assert said(Corpus.from_folder(CASES / "coha-text"))[1850] == sentences


def test_clmet():
    corpus = Corpus.from_folder(CASES / "clmet", keep=["genre"])
    assert said(corpus) == {year: [*text, "it rained all day"] for year, text in GRAIN.items()}
    assert corpus.documents.genre.tolist() == ["Treatise", "Treatise"]


def test_gutenberg():
    assert said(Corpus.from_folder(CASES / "gutenberg-boilerplate")) == GRAIN
    for files in (None, "pg*"):
        with pytest.raises(ValueError, match=r"(1234|2050) is a book number.*table="):
            Corpus.from_folder(CASES / "gutenberg-number-as-year", files=files)


def test_a_table_of_metadata():
    assert said(Corpus.from_folder(CASES / "metadata-table", table="metadata.csv")) == GRAIN
    with pytest.raises(ValueError, match=r"holds names of files.*table="):
        Corpus.from_table(CASES / "metadata-table/metadata.csv", text="filename")


def test_zips_of_many_files():
    corpus = Corpus.from_folder(CASES / "zip-of-many")
    assert corpus.periods == [1850, 1851, 1950, 1951]
    assert corpus.document_id(0) == "text_1850s_abc.zip/fic_1850_70001.txt"


@pytest.mark.parametrize("name", ["archive.json", "tweets.js"])
def test_a_twitter_archive(name):
    path = CASES / "nested-json" / name
    assert said(Corpus.from_table(path, text="tweet.full_text", time="tweet.created_at")) == TOAST
    with pytest.warns(UserWarning, match=r"from the column 'tweet\.(full_text|created_at)'"):
        assert said(Corpus.from_table(path)) == TOAST


def test_nested_json():
    assert Corpus.from_table(CASES / "nested-json/utterances.jsonl", time="meta.year").periods == [1960, 2010]
    with pytest.warns(UserWarning, match="neither a text nor a time: 1 .*line 2"):
        stream = Corpus.from_table(CASES / "nested-json/stream.jsonl", time="created_at")
    assert said(stream)[2020] == ["a long note that is cut in the middle of a word"]
    assert stream.skipped == {"rows with neither a text nor a time": 1}


@pytest.mark.parametrize("read", [Corpus.from_table, Corpus.from_folder])
@pytest.mark.parametrize("time_format", [None, "unix"])
def test_reddit(read, time_format):
    options = {"text": "body", "time": "created_utc", "time_format": time_format}
    assert read(CASES / "pushshift-no-suffix", **options).periods == [2015, 2020]
    corpus = read(CASES / "reddit-entities", **options)
    assert said(corpus) == {
        2015: ["tea toast is fine coffee", "see this <url> in r cooking"],
        2020: ["toast is cheap quick"],
    }
    assert corpus.skipped == {"deleted posts": 1}


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("two-digit-years.csv", {}, r"century is not known \(98 \(.*line 2\)"),
        ("placeholder-years.csv", {}, r"0 \(.*line 3\); -1 \(.*line 4\); 198 \(.*line 6\); 9999 \(.*line 5\); 2985 "),
        ("clock-times.csv", {}, "no column 'year'.*Choose with time="),
        ("clock-times.csv", {"time": "time"}, r"times of day \(0915 "),
        ("birth-year.csv", {"time": "year"}, "no column 'year'"),
        (
            "row-like-a-header.csv",
            {},
            "no column 'text'; its columns are 'headline', 'date', 'type'. Choose with text=",
        ),
        ("stray-quotes.csv", {}, "line 2: a double quote opens a text that runs over 3 lines"),
        ("unquoted-comma.csv", {}, "line 2: the row has 3 fields and the header 2"),
        ("thousands.csv", {"count": "count"}, "line 2: the count '2.000' is ambiguous"),
    ],
)
def test_tables_that_are_refused(name, options, message):
    with pytest.raises(ValueError, match=message):
        Corpus.from_table(CASES / "tables" / name, **options)


def test_tables_that_are_read():
    tables = CASES / "tables"
    dates = Corpus.from_table(tables / "two-digit-dates.csv", time="date", time_format="%d/%m/%y")
    assert dates.periods == [1955, 1968, 1969, 1985]
    assert Corpus.from_table(tables / "two-digit-years.csv", time_format="%y").periods == [1998, 1999, 2000, 2001]
    paragraphs = Corpus.from_table(tables / "paragraphs.jsonl")
    assert said(paragraphs) == {1985: ["first paragraph is here", "second paragraph too"]}
    with pytest.warns(UserWarning, match="took the times from the column 'published_in'"):
        assert Corpus.from_table(tables / "birth-year.csv").periods == [1850]
    assert read_ratings(tables / "decimal-comma-ratings.txt")["power"] == 2.5

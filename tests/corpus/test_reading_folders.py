import bz2
import gzip
import lzma
import zipfile

import pytest
from corpus_checks import assert_same, by_period, fill, seeded
from hypothesis import given
from hypothesis import strategies as st

from timevec import Corpus
from timevec.readers import files
from timevec.readers.path_dates import date_in


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("Session 40 - 1985/USA_40_1985.txt", 1985),
        ("1985/speech17.txt", 1985),
        ("1980s/a1985.txt", 1985),
        ("1980s/a.txt", "1980s"),
        ("1810-1860/a.txt", "1810-1860"),
        ("1815-02-18-the-war-of-1812.txt", "1815-02-18"),
        ("1985/03/04/a.txt", "1985-03-04"),
        ("1985/03/a.txt", "1985-03"),
        ("1985/March/a.txt", "March 1985"),
        ("news_19850304.txt.gz", "1985-03-04"),
        ("4 March 1985.txt", "March 4, 1985"),
        ("25.03.1985.txt", "25-03-1985"),
        ("report-1985-86.txt", 1985),
        ("123456.txt", None),
    ],
)
def test_the_date_in_a_path(path, expected):
    assert date_in(path, None) == expected


def test_two_years_in_a_path_ask_for_a_pattern(tmp_path):
    fill(tmp_path, {"fic_1985_1234.txt": "a", "fic_1990_77.txt": "b"})
    with pytest.raises(ValueError, match=r"fic_1985_1234\.txt could be dated 1985 or 1234.*pattern="):
        Corpus.from_folder(tmp_path)
    assert Corpus.from_folder(tmp_path, pattern=r"fic_(\d+)").periods == [1985, 1990]


def test_a_pattern_with_named_groups(tmp_path):
    fill(tmp_path, {"04x03x1985.txt": "a"})
    corpus = Corpus.from_folder(tmp_path, "day", pattern=r"(?P<day>\d+)x(?P<month>\d+)x(?P<year>\d+)")
    assert (str(corpus.periods[0]), corpus.document_id(0)) == ("1985-03-04", "04x03x1985.txt")


def test_files_as_people_save_them(tmp_path):
    text = "The café\nshut. It was late."
    data = text.encode()
    fill(tmp_path, {"1901.txt": "\ufeff" + text.replace("\n", "\r\n"), "1902": text.replace("\n", "\r")})
    fill(tmp_path, {"1903.TXT.GZ": gzip.compress(data), "1904.bz2": bz2.compress(data), "1905.xz": lzma.compress(data)})
    with zipfile.ZipFile(tmp_path / "1906.zip", "w") as archive:
        archive.writestr("inner.txt", data)
    corpus = Corpus.from_folder(tmp_path)
    assert_same(corpus, Corpus((year, text) for year in range(1901, 1907)))
    assert {corpus.document_text(i) for i in range(6)} == {text}


def test_whatever_is_skipped_is_counted(tmp_path):
    fill(tmp_path, {"1990.txt": "a", "1991.txt": "", "1992.pdf": "%PDF", "README.md": "about", ".git/1993": "x"})
    with pytest.warns(UserWarning) as caught:
        corpus = Corpus.from_folder(tmp_path)
    assert corpus.skipped == {
        "files that are not plain text": 1,
        "README and licence files": 1,
        "documents with no words": 1,
    }
    assert "1992.pdf" in str(caught[0].message) and "1991.txt" in str(caught[1].message)


def test_a_file_with_no_date_is_an_error_unless_the_user_leaves_it_out(tmp_path):
    fill(tmp_path, {"a/1990.txt": "a", "notes.txt": "b"})
    with pytest.raises(ValueError, match=r"notes\.txt has no year.*skip_undated=True"):
        Corpus.from_folder(tmp_path)
    assert Corpus.from_folder(tmp_path, skip_undated=True).skipped == {"files with no date": 1}
    assert Corpus.from_folder(tmp_path, files="19*").words == ["a"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_is_named_with_the_option(tmp_path, encoding):
    fill(tmp_path, {"1990.txt": ("cafe au lait" if encoding == "utf-16-le" else "café au lait").encode(encoding)})
    with pytest.raises(ValueError, match=r"1990\.txt is not utf-8 text.*encoding="):
        Corpus.from_folder(tmp_path)
    assert "lait" in Corpus.from_folder(tmp_path, encoding=encoding).words


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma), ("zip", gzip)])
def test_a_damaged_compressed_file_is_named(tmp_path, suffix, module):
    data = module.compress(b"some words here " * 50)
    for damaged in (data[:-9], b"", b"plain text", data[:12] + bytes(20) + data[32:]):
        fill(tmp_path, {f"1990.{suffix}": damaged})
        with pytest.raises(ValueError, match=f"1990.{suffix} is cut short or damaged"):
            Corpus.from_folder(tmp_path)


def test_a_missing_or_empty_folder(tmp_path):
    with pytest.raises(FileNotFoundError, match="no folder"):
        Corpus.from_folder(tmp_path / "absent")
    with pytest.raises(FileNotFoundError, match="no file in"):
        Corpus.from_folder(tmp_path)


def test_a_link_back_to_the_folder_is_not_read_twice(tmp_path):
    fill(tmp_path, {"a/1990.txt": "word"})
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    assert Corpus.from_folder(tmp_path).counts.sum() == 1


def test_one_sentence_a_line_as_in_semeval(tmp_path):
    lines = "the plane_nn fly\nhe be here\nso it go\n"
    fill(
        tmp_path, {f"corpus{n}/lemma/c{n}.txt.gz": gzip.compress(lines.encode()) for n in (1, 2)} | {"targets.txt": "x"}
    )
    sentences = [line.split() for line in lines.splitlines()]
    corpus = Corpus.from_folder(tmp_path, files="lemma/*", pattern=r"corpus(\d)")
    assert by_period(corpus) == {1: sentences, 2: sentences}
    unsplit = Corpus.from_folder(tmp_path, files="lemma/*", pattern=r"corpus(\d)", sentence_per_line=False)
    assert len(unsplit.sentence_starts) == 3


@seeded
@given(st.lists(st.sampled_from(["The ", "cat", "s ", ". ", "Mr", "\n", "\n\n", "-\n", "é", "’"])), st.booleans())
def test_a_file_read_in_pieces_is_the_same_as_its_text(tmp_path, monkeypatch, parts, by_line):
    monkeypatch.setattr(files, "PIECE", 5)
    monkeypatch.setattr("timevec.corpus.tokenize.stream._TEXT_HELD", 5)
    text = "Start " + "".join(parts)
    corpus = Corpus.from_folder(fill(tmp_path, {"1990.txt": text}), sentence_per_line=by_line)
    expected = Corpus([(1990, text)], sentence_per_line=by_line)
    assert_same(corpus, expected)
    assert corpus.sentence_spans.tolist() == expected.sentence_spans.tolist()
    assert corpus.document_text(0) == text


@pytest.mark.parametrize("line", ["one line of words\n", "A sentence that is\nwrapped. ", "no end at all "])
def test_a_file_of_many_batches_is_split_as_its_text_is(tmp_path, line):
    text = line * (7_000_000 // len(line))
    corpus, expected = Corpus.from_folder(fill(tmp_path, {"1990.txt": text})), Corpus([(1990, text)])
    for name in "tokens", "sentence_starts", "sentence_spans":
        assert (getattr(corpus, name) == getattr(expected, name)).all()


@pytest.mark.parametrize(
    ("codes", "times"), [("FRA MAR USA", [1956] * 3), ("JAN MAR MAY", ["JAN 11, 1956", "MAR 11, 1956", "MAY 11, 1956"])]
)
def test_a_code_is_a_month_only_among_months(tmp_path, codes, times):
    (tmp_path / "Session 11 - 1956").mkdir()
    for code in codes.split():
        (tmp_path / "Session 11 - 1956" / f"{code}_11_1956.txt").write_text("A speech.")
    corpus = Corpus.from_folder(tmp_path)
    assert [corpus.document_time(document) for document in range(3)] == times

import pytest
from corpus_checks import fill, said

from timevec import Corpus
from timevec.corpus import Tokenizer

pytestmark = pytest.mark.filterwarnings("error")


def conllu(*lines):
    """Each line is a comment, or an id, form and lemma with commas between."""
    return (
        "".join(f"{line}\n" if line[0] == "#" else line.replace(",", "\t") + "\t_" * 7 + "\n" for line in lines) + "\n"
    )


def read(tmp_path, content, name, **options):
    return Corpus.from_folder(fill(tmp_path, {name: content}), **options)


@pytest.mark.parametrize("name", ["1850.conllu", "1850.txt"])
def test_conllu_counts_each_word_once(tmp_path, name):
    content = conllu("1,Dixit,dico#2", "2-3,du,_", "2,de,de", "3,le,le", "3.1,x,x", "4,New York,_", "5,12,12", "6,!,!")
    assert said(read(tmp_path, content.rstrip(), name)) == {1850: ["dixit de le new_york <number>"]}
    assert said(Corpus.from_folder(tmp_path, layer="lemma")) == {1850: ["dico#2 de le new_york <number>"]}
    cased = Corpus.from_folder(tmp_path, tokenizer=Tokenizer(lowercase=False, keep_numbers=True))
    assert said(cased) == {1850: ["Dixit de le New_York 12"]}
    assert "!" in Corpus.from_folder(tmp_path, tokenizer=str.split).words


def test_conllu_documents_are_dated_by_their_comments(tmp_path):
    content = conllu("# newdoc id = a", "# meta::date = 1850-03-04", "# meta::author = X", "1,One,one")
    content += conllu("# sent_id = 2", "1,Two,two") + conllu("# newdoc id = b", "# year = 1950", "1,Three,three")
    corpus = read(tmp_path, content, "all.conllu", keep="author")
    assert said(corpus) == {1850: ["one", "two"], 1950: ["three"]}
    assert corpus.documents.id.tolist() == ["all.conllu#a", "all.conllu#b"]
    assert corpus.documents.author.isna().tolist() == [False, True]


def test_conllu_plus_and_broken_lines(tmp_path):
    plus = "# global.columns = ID LEMMA FORM\n1\tgo\tWent\n"
    assert read(tmp_path, plus, "1850.conllu").words == ["went"]
    with pytest.raises(ValueError, match=r"1850\.conllu: line 2 has 1 columns"):
        read(tmp_path, conllu("1,a,a")[:-1] + "2 b b\n", "1850.conllu")
    with pytest.raises(ValueError, match="before line 3 has ' 2' for the number of a word"):
        read(tmp_path, conllu("1,a,a", " 2,b,b"), "1850.conllu")


VRT = """<!-- #vrt positional-attributes: word ref lemma pos lex/ -->
<text id="a" datefrom="18500304" dateto="18500304" paper="A &amp; B">
<sentence id="1">
Mills\t1\t|mill|mills|\tN\t|
<ne type="x">
&amp;\t2\t&amp;\tC\t|
</ne>
turned\t3\tturn\tV\t|
</sentence>
<sentence id="2">
Dr.\t1\t|\tN\t|
</sentence>
</text>
<text id="b" datefrom="19500101" dateto="19501231" paper="C">
<sentence>
Vans\t1\tvan\tN\t|
</sentence>
</text>
"""


@pytest.mark.parametrize("name", ["all.vrt", "all.txt", "all.xml"])
def test_vrt_has_many_texts_to_a_file(tmp_path, name):
    corpus = read(tmp_path, VRT, name, keep="paper")
    assert said(corpus) == {1850: ["mills turned", "dr."], 1950: ["vans"]}
    assert corpus.documents.paper.tolist() == ["A & B", "C"]
    assert said(Corpus.from_folder(tmp_path / name, layer="lemma")) == {1850: ["mill turn", "dr."], 1950: ["van"]}


def test_a_text_with_no_date_in_a_file_of_many(tmp_path):
    content = VRT.replace("19500101", "").replace("19501231", "")
    with pytest.raises(ValueError, match=r"all\.vrt.* has no year"):
        read(tmp_path, content, "all.vrt")
    assert Corpus.from_folder(tmp_path, skip_undated=True).skipped == {"documents with no date": 1}


@pytest.mark.parametrize(
    ("name", "before", "line"),
    [
        ("1850.txt", "", "{0}\t{1}\tnn1"),
        ("1850.txt", "", "{0}\tNN\t{1}"),
        ("1850.txt", "A title\n# exported today\n", "nn1\t{1}\t{0}"),
        ("1850.tsv", "token\tpos\tlemma\n", "{0}\tNN\t{1}"),
        ("1850.txt", "", "4001\t17\t{0}\t{1}\tnn1"),
        ("a.vert", "<doc year=1850>\n", "{0}\tNN\t{1}"),
    ],
)
def test_the_lemma_is_found_in_any_column(tmp_path, name, before, line):
    words = [("Mills", "mill"), ("turned", "turn"), (".", "."), ("Vans", "van"), ("@", "@"), ("Zorp", "<unknown>")]
    content = before + "\n".join(line.format(*word) for word in words)
    assert said(read(tmp_path, content, name)) == {1850: ["mills turned", "vans", "zorp"]}
    assert said(Corpus.from_folder(tmp_path, layer="lemma")) == {1850: ["mill turn", "van", "zorp"]}


@pytest.mark.parametrize("line", ["Mills,mill,nn2", "Mills NNS mill", '"Mills"\t"mill"\t"nn2"'])
def test_columns_that_have_lost_their_tabs_are_not_prose(tmp_path, line):
    with pytest.raises(ValueError, match=r"1850\.txt, one token a line, with quotes or another separator"):
        read(tmp_path, f"{line}\n" * 6, "1850.txt")


def test_spaces_between_columns_and_sentences_without_spaces(tmp_path):
    with pytest.raises(ValueError, match="another separator"):
        read(tmp_path / "a", "The DT B-NP\nmill NN I-NP\n", "1850.conll")
    assert "雨" in read(tmp_path / "b", "A\t今天下雨\nB\t很好\nA\t是的\n", "1850.txt", tokenizer=list).words


def test_prose_with_tabs_is_prose_and_has_no_lemmas(tmp_path):
    assert said(read(tmp_path, "1.\tThe mill turns.\n2.\tIt stops.\n", "1850.txt"))[1850][1] == "<number> it stops"
    with pytest.raises(ValueError, match=r"1850\.txt: it has no lemmas"):
        Corpus.from_folder(tmp_path, layer="lemma")
    with pytest.raises(ValueError, match="no lemmas"):
        read(tmp_path, conllu("1,a,_"), "1850.txt", layer="lemma")


def test_forms_and_lemmas_are_not_joined(tmp_path):
    with pytest.raises(ValueError, match="same layer="):
        Corpus.concat([read(tmp_path, VRT, "a.vrt"), Corpus.from_folder(tmp_path, layer="lemma")])


def test_cohas_numbers_are_not_years_and_may_be_many_to_a_file(tmp_path):
    fill(tmp_path, {"fic_1817_1554.txt": "@@1554\n\nOne .", "w_acad_1990.txt": "##4000001 <p> Two .\n##4000002 Three"})
    corpus = Corpus.from_folder(tmp_path)
    assert said(corpus) == {1817: ["one"], 1990: ["two", "three"]}
    assert len(corpus.documents) == 3

from pathlib import Path

import pytest
from corpus_checks import fill, said, seeded
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from timevec import Corpus
from timevec.readers import files
from timevec.readers.formats import _collector, choosing, markup, web, xml_files
from timevec.readers.formats.stray_markup import without_markup

pytestmark = pytest.mark.filterwarnings("error")

SOURCE = "<fileDesc><sourceDesc><bibl><date>1850</date></bibl></sourceDesc></fileDesc>"
RELEASE = '<publicationStmt><date when="2021-04-09"/></publicationStmt>'


def tei(body, header=SOURCE, prolog=""):
    start = f'{prolog}<TEI xmlns="http://www.tei-c.org/ns/1.0" xml:id="t">'
    return f"{start}<teiHeader>{header}</teiHeader><text><body>{body}</body></text></TEI>"


def read(tmp_path, content, name="a.xml", **options):
    return Corpus.from_folder(fill(tmp_path, {name: content}), **options)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("<p><hi>T</hi>he <persName>mill</persName>er<note><p>A note.</p></note> left</p>", "the miller left"),
        ("<head>One</head><p>Two</p><lg><l>Three and</l><l>four.</l></lg>", "one | two | three and four"),
        ("<p>a <choice>\n<sic>tpyo</sic>\n<corr>typo</corr>\n</choice> b</p>", "a typo b"),
        ("<p>lo<choice><reg>v</reg><orig>u</orig></choice>e <del>no</del><add>it</add></p>", "love it"),
        ("<p><app><rdg>one</rdg><lem>two</lem></app> <app><rdg>x</rdg><rdg>y</rdg></app></p>", "two x"),
        ("<p>mar\n <lb break='no'/>\n ket, mar-<lb break='no'/>ket, one<lb/>two</p>", "market market one two"),
        (
            "<p>Ge¬<lb/>\nſchichte und Ge-<lb/>\n<fw type='catch'>dicht</fw><pb/><fw>12</fw>dicht</p>",
            "geschichte und gedicht",
        ),
        ("<p>it is as it is<note>no</note>now, Sir<note>no</note>.</p>", "it is as it is now sir"),
        ("<p>Kien-\n   und Ruß</p>", "kien und ruß"),
        ("<p>so schlep<pb/>pen wir und<pb/>ihr und er<pb/>Herr</p>", "so schleppen wir und ihr und er herr"),
        ("<p>wo<gap extent='1 letter'><desc>•</desc></gap>d a<gap><desc>illegible</desc></gap>b</p>", "wo·d a b"),
        ("<div type='contents'><p>Index</p></div><p>x<figure><figDesc>A cut</figDesc></figure></p>", "x"),
        ("<p>caf&eacute; &mdash; <!-- no -->b<?pi no?>ar <![CDATA[a<b]]></p>", "café bar a b"),
        ("<p><restore><del>a</del></restore> <del>no <restore>b</restore></del></p>", "a b"),
        ("<p>m<subst>\n<del>a</del>\n<add>i</add>\n</subst>ll</p>", "mill"),
        ("<p><app><rdg>x</rdg><rdgGrp><rdg>y</rdg><lem>one</lem></rdgGrp></app></p>", "one"),
        ("<p>a b<gap unit='char'/>c<gap unit='char'/> <hi>d</hi><gap unit='chars'/>, e</p>", "a e"),
        ("<p>o<gap reason='illegible'/>d g<gap reason='damage'/> a<gap reason='damage' unit='word'/>b</p>", "o·d a b"),
        ("<p>a<gap reason='damage' extent='2 leaves'/>b<gap reason='illegible' unit='sentence'/>c</p>", "a b c"),
        ("<p><w><w>up</w><w>on</w></w><w>it</w></p>", "upon it"),
        ("<table><row><cell>a</cell><cell>b</cell></row></table>", "a b"),
        ("<u><seg><s><w>One</w><w>two</w><pc>.</pc></s></seg><vocal><desc>Laughter</desc></vocal></u>", "one two"),
    ],
)
def test_the_text_of_tei(tmp_path, body, expected):
    assert " | ".join(said(read(tmp_path, tei(body)))[1850]) == expected


@pytest.mark.parametrize(
    "header",
    [
        f"<fileDesc>{RELEASE}<sourceDesc><biblFull><publicationStmt><date type='publication'>1850</date>"
        "</publicationStmt></biblFull></sourceDesc></fileDesc>",
        f"<fileDesc>{RELEASE}<sourceDesc><bibl type='digitalSource'><date>2004</date></bibl><bibl type='printSource'>"
        "<date>1964</date></bibl><bibl type='firstEdition'><date>1850</date></bibl></sourceDesc></fileDesc>",
        "<fileDesc><sourceDesc><bibl><author>A, <date>1790</date></author><date>Printed in the yeare 1849 [i.e. 1850]"
        "</date></bibl></sourceDesc></fileDesc>",
        f"<fileDesc><editionStmt><edition><date>1850</date></edition></editionStmt>{RELEASE}</fileDesc>",
        "<profileDesc><settingDesc><setting><date when='1850-03-04'>4.3.</date></setting></settingDesc></profileDesc>",
        f"<fileDesc>{RELEASE.replace('2021', '1850')}</fileDesc>",
        SOURCE.replace("1850", "1900") + "<profileDesc><creation date='1850'>Then</creation></profileDesc>",
        SOURCE + "<profileDesc><creation date='0000'>0000-00-00 Origination date not known</creation></profileDesc>",
    ],
)
def test_the_date_is_that_of_the_work(tmp_path, header):
    assert read(tmp_path, tei("<p>a</p>", header)).periods == [1850]


def test_neither_a_release_nor_a_late_reprint_dates_a_work(tmp_path):
    author = "<titleStmt><author>Otto, L. (1819-1895)</author></titleStmt>"
    reprint = "<sourceDesc><bibl type='printSource'><date>1977</date></bibl></sourceDesc>"
    content = tei("<p>a</p>", f"<fileDesc>{author}{RELEASE}{reprint}</fileDesc>")
    with pytest.raises(ValueError, match=r"a\.xml has no year.*no date in a header"):
        read(tmp_path, content)
    assert read(tmp_path / "dated", content, "1855.xml").periods == [1855]


def test_a_header_outranks_a_path_unless_there_is_a_pattern(tmp_path):
    with pytest.warns(UserWarning, match=r"1900\.xml says 1850"):
        assert read(tmp_path, tei("<p>a</p>"), "1900.xml").periods == [1850]
    assert Corpus.from_folder(tmp_path, pattern=r"\d+").periods == [1900]


def test_chapters_as_documents_with_the_headers_columns(tmp_path):
    name = "<author><persName><surname>Kant</surname><forename>I.</forename></persName></author>"
    header = SOURCE.replace("<fileDesc>", f"<fileDesc><titleStmt><title>On it</title>{name}</titleStmt>")
    body = "<div type='part'><div type='chapter' n='1'><p>One</p></div><div type='chapter' n='2'><p>Two</p></div></div>"
    corpus = read(tmp_path, tei(body, header), unit="chapter", keep=["author", "title", "n", "file"])
    assert corpus.documents[["id", "author", "title", "n", "file"]].to_numpy().tolist() == [
        [f"a.xml#{n}", "Kant, I.", "On it", n, "a.xml"] for n in (1, 2)
    ]
    with pytest.raises(ValueError, match="unit='canto'"):
        Corpus.from_folder(tmp_path, unit="canto")
    with pytest.raises(ValueError, match=r"keep=\['party'\].*author, title"):
        Corpus.from_folder(tmp_path, keep="party")


def test_a_corpus_in_one_file_and_the_files_that_describe_it(tmp_path):
    texts = tei("<p>a</p>") + tei("<p>b</p>", SOURCE.replace("1850", "1860")).replace('"t"', '"u"')
    whole = f"<teiCorpus><teiHeader>{SOURCE.replace('1850', '2000')}</teiHeader>{texts}</teiCorpus>"
    corpus = Corpus.from_folder(fill(tmp_path, {"all.xml": whole, "who.xml": "<listPerson><p>x</p></listPerson>"}))
    assert said(corpus) == {1850: ["a"], 1860: ["b"]}
    assert corpus.documents.id.tolist() == ["all.xml#t", "all.xml#u"]
    assert corpus.skipped == {"files that describe the corpus": 1}


def test_the_bnc_and_its_lemmas(tmp_path):
    words = "<w hw='it'>It </w><w hw='do'>does</w><w hw='not'>n't </w><mw><w hw='go'>go</w></mw><c>.</c>"
    content = f"<bncDoc><teiHeader>{SOURCE}</teiHeader><wtext><p><s>{words}</s><s><w>Oh</w></s></p></wtext></bncDoc>"
    assert said(read(tmp_path, content)) == {1850: ["it doesn't go", "oh"]}
    lemmas = Corpus.from_folder(tmp_path, layer="lemma")
    assert said(lemmas) == {1850: ["it do not go", "oh"]}
    assert lemmas.sentence_text(0) == "It does n't go."
    with pytest.raises(ValueError, match=r"a\.xml: it has no lemmas"):
        read(tmp_path, tei("<p>a</p>"), layer="lemma")


def test_the_capitals_of_early_english_books(tmp_path):
    header = "<HEADER><FILEDESC><SOURCEDESC><DATE>1641.</DATE></SOURCEDESC></FILEDESC></HEADER>"
    text = "<IDG><STC>123</STC></IDG><TEXT><DIV1><P>Par∣liament<NOTE>no</NOTE></P></DIV1></TEXT>"
    content = f'<!DOCTYPE ETS SYSTEM "eebo2prf.xml.dtd"><ETS>{header}<EEBO>{text}</EEBO></ETS>'
    assert said(read(tmp_path, content)) == {1641: ["parliament"]}


@pytest.mark.parametrize("encoding", ["iso-8859-1", "utf-16", "utf-8"])
def test_xml_says_its_own_encoding(tmp_path, encoding):
    content = tei("<p>café</p>", prolog=f'<?xml version="1.0" encoding="{encoding}"?>')
    assert read(tmp_path, content.encode(encoding)).words == ["café"]


def test_nothing_outside_the_file_is_read(tmp_path):
    fill(tmp_path, {".other": "hidden", ".dtd": '<!ENTITY x "hidden">'})
    other, dtd = (tmp_path / ".other").as_uri(), (tmp_path / ".dtd").as_uri()
    for doctype in (f'[<!ENTITY x SYSTEM "{other}">]', f'SYSTEM "{dtd}"', f'[<!ENTITY % d SYSTEM "{dtd}"> %d;]'):
        with pytest.raises(ValueError, match=r"a\.xml: .*never fetched"):
            read(tmp_path, tei("<p>a &x;</p>", prolog=f"<!DOCTYPE TEI {doctype}>"))
    assert read(tmp_path, tei("<p>&x;</p>", prolog='<!DOCTYPE TEI [<!ENTITY x "own">]>')).words == ["own"]


def test_expansion_and_depth_are_bounded(tmp_path):
    entities = '<!ENTITY e0 "ha ha ">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    with pytest.raises(ValueError, match=r"a\.xml: .*(amplification|loop)"):
        read(tmp_path, tei("<p>&e9;</p>", prolog=f"<!DOCTYPE TEI [{entities}]>"))
    with pytest.raises(ValueError, match=r"a\.xml: .*(deep|depth)"):
        read(tmp_path, tei("<hi>" * 3000 + "a" + "</hi>" * 3000))


@pytest.mark.parametrize("content", [tei("<p>a</p>")[:-20], tei("<p>a & b</p>"), tei("<p>a</q>"), tei("<p>a</p>") * 2])
def test_broken_xml_is_named(tmp_path, content):
    with pytest.raises(ValueError, match=r"a\.xml: it is cut short, or is not well-formed XML .*line 1"):
        read(tmp_path, content)


@pytest.mark.parametrize(
    ("name", "record", "around"),
    [
        ("a.xml", "<doc year='{}' by='me'>The <b>m</b>ill</doc>", "<corpus>{}</corpus>"),
        ("a.xml", "<article><by>me</by><text><p>The mill</p></text><date>{}</date></article>", "<all>{}</all>"),
        ("a.xml", "<letter><meta><year>{}</year><by>me</by></meta><para>The mill</para></letter>", "<all>{}</all>"),
        (
            "a.rss",
            "<item><by>me</by><pubDate>4 Mar {}</pubDate><description>&lt;p>The mill&lt;/p></description></item>",
            "<rss><channel><title>Feed</title>{}</channel></rss>",
        ),
        ("a.xml", "<text by='me'><year>{}</year><p>The mill</p></text>", "<all>{}</all>"),
        ("a.txt", "<DOC>\n<DATE>{}</DATE><BY>me</BY>\n<TEXT>\n<P>The & mill\n</TEXT>\n</DOC>\n", "{}"),
    ],
)
def test_other_xml(tmp_path, name, record, around):
    corpus = read(tmp_path, around.format(record.format(1850) + record.format(1950)), name, keep="by")
    assert said(corpus) == {1850: ["the mill"], 1950: ["the mill"]}
    assert corpus.documents.by.tolist() == ["me", "me"]


def test_a_short_description_does_not_hide_the_text(tmp_path):
    content = f"<doc year='1850'><description>About</description><para>{'mill ' * 50}</para></doc>"
    assert read(tmp_path, content).words == ["mill", "about"]
    content = "<doc year='1850'><abstract><p>No</p></abstract><body><p>The mill</p><p>It turns</p></body></doc>"
    assert said(read(tmp_path, content)) == {1850: ["the mill", "it turns"]}


def test_markup_among_plain_texts(tmp_path):
    fill(tmp_path, {f"{year}.txt": "a" for year in (1850, 1851)} | {"1850.html": "<p>a</p>", "index.html": "<p>b</p>"})
    with pytest.warns(UserWarning, match=r"same name: 1 \(1850|among plain texts: 1 \(index"):
        assert said(Corpus.from_folder(tmp_path)) == {1850: ["a"], 1851: ["a"]}


def test_elements_that_the_user_names(tmp_path):
    content = "<all><rec><jaar>1850</jaar><date>2020</date><kop>No</kop><tekst>De molen</tekst></rec></all>"
    assert said(read(tmp_path, content, text="tekst", time="jaar")) == {1850: ["de molen"]}
    with pytest.raises(ValueError, match=r"no element 'prose'.*tekst"):
        Corpus.from_folder(tmp_path, text="prose")


@pytest.mark.parametrize("name", ["a.html", "a.txt"])
@pytest.mark.parametrize("encoding", ["utf-8", "windows-1252"])
def test_a_web_page(tmp_path, name, encoding):
    page = f"""<!DOCTYPE html><html><head><meta charset={encoding}><title>Site</title><style>p {{}}</style>
        <meta property="article:published_time" content="2015-03-04T10:00:00Z"></head><body><nav>Home</nav>
        <h1>Caf&eacute; news</h1><p>The <b>mill</b>er’s<span class=pagenum>12</span> son<br>left<script>no()</script>
        <p>He came back.<footer>Terms</footer>"""
    corpus = read(tmp_path, page.encode(encoding), name)
    assert said(corpus) == {2015: ["café news", "the miller 's son left", "he came back"]}


def test_a_page_from_project_gutenberg(tmp_path):
    page = """<html><head><title>The Project Gutenberg eBook of It</title><meta name="dcterms.issued" content="1998">
        </head><body><p>Free</p><div>*** START OF THE PROJECT GUTENBERG EBOOK IT ***</div><p>The mill</p>
        <div>*** END OF THE PROJECT GUTENBERG EBOOK IT ***</div><p>Licence</p></body></html>"""
    assert said(read(tmp_path, page, "1850.html")) == {1850: ["the mill"]}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<p>One<br/>t<i>w</i>o</p><script>a<b</script><!-- no -->", "One two"),
        ("<a href='x'>a</a> &amp;amp; b&nbsp;c &#233;", "a & b c é"),
        ("\x1b[32ma\x1b[0m", "a"),
        ("&lt;p&gt;a&lt;/p&gt;", "a"),
        ("a<b and c>d, <unk> R&D ?a=1&copy=2 &c; <3", "a<b and c>d, <unk> R&D ?a=1&copy=2 &c; <3"),
    ],
)
def test_markup_in_a_post(text, expected):
    assert " ".join(without_markup(text).split()) == expected


inline = st.recursive(
    st.text("abé \n&<", max_size=6).map(lambda text: text.replace("&", "&amp;").replace("<", "&lt;")),
    lambda inner: st.lists(inner | inner.map("<hi>{}</hi>".format) | inner.map("<del>{}</del>".format)).map("".join),
)


@settings(seeded, max_examples=40)
@given(st.lists(inline, max_size=4))
def test_the_stream_agrees_with_the_tree(tmp_path, monkeypatch, paragraphs):
    monkeypatch.setattr(choosing, "_HEAD", 64)
    content = tei("".join(f"<p>{paragraph}</p>" for paragraph in ["a", *paragraphs]))
    tree = etree.fromstring(content)
    etree.strip_elements(tree, "{*}del", with_tail=False)
    texts = [" ".join("".join(paragraph.itertext()).split()) for paragraph in tree.iter("{*}p")]
    assert read(tmp_path, content).document_text(0) == "\n\n".join(filter(None, texts))


@pytest.mark.parametrize(("name", "wrap"), [("a.xml", tei), ("1850.html", "<html><body>{}</body></html>".format)])
def test_a_long_text_is_handed_over_in_pieces(tmp_path, name, wrap):
    corpus = read(tmp_path, wrap("<p>The mill&eacute; <b>tur</b>ns.</p>" * 100_000), name)
    assert dict(zip(corpus.words, corpus.word_counts, strict=True)) == dict.fromkeys(["the", "millé", "turns"], 100_000)
    assert len(corpus.sentence_starts) == 100_001


@pytest.mark.parametrize(
    ("name", "around", "record", "options"),
    [
        ("a.xml", "<all><set>{}</set></all>", "<r><id>x{0}</id><a><year>{0}</year><text>A {0}th</text></a></r>", {}),
        ("a.xml", "<all>{}</all>", "<doc year='{0}'>A <b>{0}</b>th</doc>\n", {}),
        ("a.xml", "<all>{}</all>", "<row at='{0}' says='A {0}th'/>", {"text": "@says", "time": "//row/@at"}),
        ("a.xml", "<all>{}</all>", "<issue year='{0}'><a>A {0}th</a></issue>", {"unit": "a"}),
        ("a.xml", "<all>{}</all>", "<date>{0}</date><post>A {0}th</post>", {}),
        ("a.txt", "{}", "<DOC><DATE>{0}</DATE><TEXT><P>A {0}th</TEXT></DOC>\n", {}),
        ("a.xml", "<teiCorpus>{}</teiCorpus>", tei("<p>A {0}th</p>", SOURCE.replace("1850", "{0}")), {"unit": "p"}),
    ],
)
def test_how_much_is_held_at_once_changes_nothing(tmp_path, monkeypatch, name, around, record, options):
    years = range(1800, 1900)
    whole = read(tmp_path, around.format("".join(map(record.format, years))), name, **options)
    assert said(whole) == {year: [f"a {year}th"] for year in years}
    monkeypatch.setattr(markup, "BATCH", 300)
    monkeypatch.setattr(xml_files, "_CHUNK", 137)
    monkeypatch.setattr(files, "PIECE", 137)
    streamed = Corpus.from_folder(tmp_path, **options)
    assert said(streamed) == said(whole) and streamed.documents.equals(whole.documents)


@pytest.mark.parametrize("layer", ["form", "lemma"])
@pytest.mark.parametrize("wrap", [tei, "<doc><date>1850</date><by>me</by><text>{}</text></doc>".format])
def test_one_very_long_text_is_let_go_block_by_block(tmp_path, monkeypatch, wrap, layer):
    block = "<p><w lemma='a'>An</w> <hi>o</hi>ld<note><p>no</p><p>no</p></note> <w lemma='mill'>mills</w>.</p>\n"
    content = wrap(f"<div>Start{block * 20}</div>" * 20)
    whole = read(tmp_path, content, layer=layer)
    monkeypatch.setattr(markup, "BATCH", 300)
    monkeypatch.setattr(xml_files, "_CHUNK", 37)
    streamed = Corpus.from_folder(tmp_path, layer=layer)
    assert said(streamed) == said(whole) and streamed.documents.equals(whole.documents)
    late = read(tmp_path / "late", f"<doc><text>{block * 100}</text><date>1850</date></doc>")
    assert said(late) == {1850: ["an old mills"] * 100}


WORDS = "<p><w lemma='a'>An</w> <b>o</b>ld<note><p>no</p></note> <w lemma='mill'>mills</w></p> and <p>more</p>\n" * 30
GUTENBERG = "<p>Project Gutenberg</p>" * 9 + "<p>*** START OF THE PROJECT GUTENBERG EBOOK MILLS ***</p>"


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("a.xml", tei(f"<head>On</head>{f'<div><head>I</head><sp>{WORDS}</sp>so</div>' * 3}"), {"unit": "sp"}),
        ("a.xml", tei(f"<sp>{WORDS}</sp>{WORDS}" * 3), {"unit": "sp", "layer": "lemma"}),
        ("a.xml", tei(f"<sp>{WORDS}</sp>{WORDS}" * 3), {"text": "sp"}),
        ("a.xml", tei(WORDS), {"text": "p[2]"}),
        ("a.xml", tei(f"<div>{WORDS}<dateline><date when='1750'/></dateline>{WORDS}</div>"), {"unit": "div"}),
        ("a.xml", f"<TEI><text>{WORDS}</text><standOff><event type='written' when='1750'/></standOff></TEI>", {}),
        ("a.xml", f"<all>{f'<r><text>{WORDS}</text><year>1850</year></r>' * 3}</all>", {}),
        ("a.xml", f"<all>{WORDS}<r><year>1850</year>{WORDS}</r></all>", {"skip_undated": True}),
        ("a.html", f"<body>{WORDS}<div hidden>{WORDS}</div><font size=2>{WORDS}<meta name=date content=1850>", {}),
        ("1850.html", f"<body>{GUTENBERG}{WORDS}<p>*** END OF THE PROJECT GUTENBERG EBOOK ***</p>{WORDS}", {}),
    ],
    ids=range(10),
)
def test_text_that_waits_on_disk_changes_nothing(tmp_path, monkeypatch, name, content, options):
    whole = read(tmp_path, content, name, **options)
    monkeypatch.setattr(markup, "BATCH", 300)
    monkeypatch.setattr(xml_files, "_CHUNK", 137)
    monkeypatch.setattr(web, "_CHUNK", 137)
    streamed = Corpus.from_folder(tmp_path, **options)
    assert said(streamed) == said(whole) and streamed.documents.equals(whole.documents)
    assert streamed.document_text(0) == whole.document_text(0) and streamed.skipped == whole.skipped


@pytest.mark.parametrize(("name", "start"), [("1850.xml", "<TEI><text>{}</text></TEI>"), ("1850.html", "<html>{}")])
def test_few_elements_are_held_or_else_the_file_is_refused(tmp_path, monkeypatch, name, start):
    monkeypatch.setattr(markup, "MOST_HELD", 100_000)
    assert len(read(tmp_path, start.format(f"<p>{'<q>word</q> ' * 100}</p>" * 3000), name).tokens) == 300_000
    with pytest.raises(ValueError, match="100,000 of its elements would be in memory"):
        read(tmp_path, start.format("<q>word</q> " * 300_000), name)
    with pytest.raises(ValueError, match="empty tags in a row"):
        read(tmp_path, start.format("<p/>" * 1_000_000), name)


@pytest.mark.parametrize("ending", ["<p>café au lait", "<p>café", "</b>" * 500 + "<p>café au lait"])
def test_a_page_in_an_encoding_that_it_does_not_declare(tmp_path, ending):
    with pytest.raises(ValueError, match=r"1850\.html is not utf-8 text.*encoding="):
        read(tmp_path, f"<html><body>{ending}".encode("cp1252"), "1850.html")
    assert "café" in Corpus.from_folder(tmp_path, encoding="cp1252").words


def test_the_date_at_which_a_manuscript_was_bought_is_not_its_own(tmp_path):
    history = "<history><acquisition><date when='1920'/></acquisition></history>"
    header = f"<fileDesc><sourceDesc><msDesc>{history}</msDesc></sourceDesc></fileDesc>"
    assert read(tmp_path, tei("<p>a</p>", header), "letter_1700.xml").periods == [1700]


def test_a_dtd_that_an_older_file_calls_in_is_passed_over(tmp_path):
    (tmp_path / "mine.dtd").write_text('<!ENTITY own "leaked">')
    prolog = f'<!DOCTYPE TEI [<!ENTITY % mine SYSTEM "{tmp_path / "mine.dtd"}">\n%mine;%other;]>'
    assert said(read(tmp_path / "a", tei("<p>caf&eacute;</p>", prolog=prolog))) == {1850: ["café"]}
    with pytest.raises(ValueError, match="never fetched"):
        read(tmp_path / "b", tei("<p>&own;</p>", prolog=prolog))


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.xml", tei("<app><rdgGrp><rdg>x</rdg><lem>one</lem></rdgGrp></app>"), {1850: ["one"]}),
        (
            "journal.xml",
            "<article><front><pub-date><month>4</month><year>1999</year></pub-date><history><date><year>1998</year>"
            "</date></history></front><body><p>cells</p></body><back><ref-list><ref><year>1953</year></ref></ref-list>"
            "</back></article>",
            {1999: ["cells"]},
        ),
        (
            "blog.xml",
            "<Blog><date>14,May,2004</date><post>new</post><date>13,May,2003</date><post>old</post></Blog>",
            {2003: ["old"], 2004: ["new"]},
        ),
        (
            "news.xml",
            "<nitf><head><meta content='1987' name='publication_year'/></head><body><p>one fish</p></body></nitf>",
            {1987: ["one fish"]},
        ),
        (
            "a.html",
            '<html><head><script>{"datePublished": "2015-03-04"}</script></head><body><p>seen</p>'
            '<p style="display: none">no</p><p class="footnote">no</p>',
            {2015: ["seen"]},
        ),
    ],
)
def test_other_shapes_of_markup(tmp_path, name, content, expected):
    assert said(read(tmp_path, content, name)) == expected


def test_dates_that_trail_their_texts_with_nothing_around_each_are_refused(tmp_path):
    with pytest.raises(ValueError, match=r"dates disagree: 1850 \(time='//a/date\[1\]'\), 1950.*unit="):
        read(tmp_path, "<a><post>old</post><date>1850</date><post>new</post><date>1950</date></a>")


def test_lemmas_of_korp_in_xml(tmp_path):
    tokens = "<token lemma='|hund|hunda|'>hunden</token><token lemma='|'>voffade</token>"
    content = f"<corpus><text date='1850'><sentence>{tokens}</sentence></text></corpus>"
    assert said(read(tmp_path, content, layer="lemma")) == {1850: ["hund voffade"]}


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        (
            "1850.xml",
            "<s><t word='The' lemma='the' pos='DT'/><t word='mill' pos='NN' morph='singular.common'/></s>",
            "attr",
        ),
        ("1850.txt", "The/at miller/nn sold/vbd his/pp$ grain/nn ./.\n", "word/TAG"),
        ("1850.txt", "The DT O\nmiller NN O\nsold VBD O\nhis PRP$ O\ngrain NN O\n. . O\n", "one token a line"),
        ("1850.eml", "From: a@example.org\nSubject: Grain\n\nSold.", "e-mail"),
    ],
)
def test_annotation_that_is_not_read_is_not_taken_for_prose(tmp_path, name, content, kind):
    with pytest.raises(ValueError, match=f"no text in a format that is read.*{kind}"):
        read(tmp_path, content, name)


def test_a_tokenizer_of_the_users_own_is_given_tagged_words(tmp_path):
    text = "The/at miller/nn sold/vbd his/pp$ grain/nn"
    assert said(read(tmp_path, text, "1850.txt", tokenizer=str.split)) == {1850: [text]}


def test_speakers_and_stumps_are_no_words():
    cases = Path(__file__).parent / "cases"
    assert said(Corpus.from_folder(cases / "tei-speaker-labels")) == {1780: ["the grain is wet", "then dry it"]}
    assert said(Corpus.from_folder(cases / "tei-gap-at-word-edge")) == {1578: ["they trust in and king"]}


def test_a_files_own_entities_outrank_those_of_html(tmp_path):
    prolog = '<!DOCTYPE TEI [<!ENTITY pi "pious"><!ENTITY mu "m&uuml;">]>'
    assert said(read(tmp_path, tei("<p>&pi; &mu;de &alpha;</p>", prolog=prolog))) == {1850: ["pious müde α"]}


@pytest.mark.parametrize(
    ("word", "label", "encoding"),
    [
        ("café", "windows-1252", "utf-8-sig"),
        ("café", "utf-8", "utf-16"),
        ("café", "utf-16", "utf-8"),
        ("café", "nonsense", "utf-8"),
        ("镕𠀀", "gb2312", "gb18030"),
        ("œuf", "iso-8859-9", "cp1254"),
        ("œuf", "latin1", "cp1252"),
        ("髙", "shift_jis", "cp932"),
    ],
)
def test_a_pages_encoding_is_that_of_the_standard(tmp_path, word, label, encoding):
    page = f"<!-- <meta charset=koi8-r> --><meta charset='{label}'><p>{word}"
    assert read(tmp_path, page.encode(encoding), "1850.html", tokenizer=str.split).words == [word]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("<table hidden><tr><td>no</table><dl style='DISPLAY : none'><dt>no</dl><ul><li hidden>no<li>a</ul>", "a"),
        ("<h1 hidden>no</h1><p hidden=until-found>a</p><dialog>no</dialog><b hidden>no</b>", "a"),
        ("a<form>b<fieldset><legend>c</legend>d</fieldset></form>e", "a | b | c | d | e"),
        ("<p>" + "<font size=2>a " * 3000 + "<p>b", "a " * 3000 + "| b"),
        ("<p>" + "<b>a " * 300 + "<p>b", "a " * 300 + "| b"),
        ("<title>no</title><main>a</main></body></html><p>b", "a | b"),
    ],
    ids=range(6),
)
def test_a_page_is_read_as_a_browser_shows_it(tmp_path, body, expected):
    assert " | ".join(said(read(tmp_path, body, "1850.html"))[1850]) == expected


def test_a_page_that_is_too_deep_is_not_cut_short_in_silence(tmp_path):
    with pytest.raises(ValueError, match="depth"):
        read(tmp_path, "<div>a" * 3000, "1850.html")


@pytest.mark.parametrize("chunk", [7, 1 << 18])
@pytest.mark.parametrize(
    "between",
    [
        "<aside><div>no</aside>",
        "<BUTTON><div><div>no</div></BUTTON>",
        "<button>no<button>no</button>",
        "<nav><nav><div>no</nav>no</nav>",
        "<section hidden><div>no</section>",
        "<footer><table><tr><td>no<td>no</table><div>no</footer>",
        "<table><tr><td><button>no<td>",
        "<div><button>no</div>",
        "<ul><li><div style='display:none'>no</li></ul>",
        "<button><div>no<button>no</button>",
        "<p><font hidden>no<font size=2>no</font>no</font><font style='display: none'>no</font><font size=1><p>",
    ],
)
def test_what_is_left_out_ends_where_a_browser_ends_it(tmp_path, monkeypatch, between, chunk):
    monkeypatch.setattr(web, "_CHUNK", chunk)
    assert said(read(tmp_path, f"<div><p>a</p>{between}b</div>", "1850.html")) == {1850: ["a", "b"]}


@pytest.mark.parametrize("shift", [-8, 8])
def test_an_lxml_whose_fields_have_moved_is_refused(shift):
    with pytest.raises(ImportError, match="install lxml 6"):
        _collector.check_layout(object.__basicsize__ + shift)


def test_a_table_with_hyphens_in_its_header_is_not_taken_for_words_and_lemmas(tmp_path):
    rows = [f"novels\tN{n}\tN{n}\tA title\t1850\t{'NA' if n else 'comic'}\tNA\n" for n in range(9)]
    table = "corpus-id\tfilename\txmlid\ttitle\treference-year\tsubgenre\tnarrator\n" + "".join(rows)
    with pytest.warns(UserWarning, match="a table"):
        corpus = Corpus.from_folder(fill(tmp_path, {"N1.xml": tei("<p>Mills turned</p>"), "list-2021.tsv": table}))
    assert said(corpus) == {1850: ["mills turned"]}

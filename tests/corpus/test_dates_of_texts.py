"""A text has the date of its writing or first publication, or is refused: never that of an edition or a download."""

import gzip
import re
from pathlib import Path

import pytest
from corpus_checks import fill, said
from test_reading_markup import read, tei

from timevec import Corpus

CASES = Path(__file__).parent / "cases"

pytestmark = pytest.mark.filterwarnings("error")


def source(inner, statements=""):
    return f"<fileDesc>{statements}<sourceDesc>{inner}</sourceDesc></fileDesc>"


REPRINT = source("<bibl><date>1962</date></bibl>")
EDITED = "<monogr><author>Vergil</author><editor>Greene</editor><imprint><date>1881</date></imprint></monogr>"


def choices(error):
    """Return each date that an error lists, with the time= that it gives for it."""
    return re.findall(r"(\d{4})[-\d]* \(time=['\"](.*?)['\"]\)", str(error.value))


def test_plays_are_dated_by_their_writing():
    assert Corpus.from_folder(CASES / "tei-standoff-date").periods == [1780, 1890]
    assert Corpus.from_folder(CASES / "tei-standoff-date", time="//event[@type='print']/@when").periods == [1781, 1891]


@pytest.mark.parametrize(
    "header",
    [
        source("<p/>", "<editionStmt><edition><date>9-11-2022</date></edition></editionStmt>"
               "<publicationStmt><date type='publication'>1850</date></publicationStmt>"),
        source("<bibl><date>1962</date><date type='first' when='1852'/><date type='premiere' when='1850'/></bibl>"),
        REPRINT + "<creation><date notBefore-iso='1850-01' notAfter-iso='1850-06'/></creation>",
        source("<bibl><date>1850</date></bibl>") + "<profileDesc><creation><date>2019</date></creation></profileDesc>",
        source("<bibl type='firstEdition'><date>1850</date></bibl>")
        + "<profileDesc><creation><date notBefore='1819' notAfter='1895'/></creation></profileDesc>",
        source("<bibl><author>A</author><editor role='translator'>B</editor><date>1850</date></bibl>"),
        source("<bibl><date>1850</date><relatedItem><bibl><date>1600</date></bibl></relatedItem></bibl>"),
        REPRINT + "<creation><listChange><change when='1850'>A draft</change></listChange></creation>",
        source("<msDesc><history><origin><origDate when='1850'/></origin></history></msDesc>" + EDITED),
    ],
)  # fmt: skip
def test_the_work_outranks_its_editions(tmp_path, header):
    assert read(tmp_path, tei("<p>a</p>", header)).document_time(0) in ("1850", "1850-01/1850-06")


@pytest.mark.parametrize(
    ("header", "year"),
    [
        (source(f"<biblStruct>{EDITED}</biblStruct>"), 1881),
        (
            source("<biblFull><publicationStmt><availability/><date>April, 2015</date></publicationStmt></biblFull>"),
            2015,
        ),
        (REPRINT + "<creation><date>12th century</date></creation>", 1962),
        (source("<p/>", "<editionStmt><edition><date>2022</date></edition></editionStmt>"), 2022),
        (source("<bibl><date>1962</date></bibl>", "<titleStmt><author>A (1700-1780)</author></titleStmt>"), 1962),
        (
            source(
                "<bibl type='firstEdition'><date>1957</date></bibl>",
                "<titleStmt><author>A (1822-1856)</author></titleStmt>",
            ),
            1957,
        ),
    ],
)
def test_a_later_edition_dates_a_text_only_when_asked_to(tmp_path, header, year):
    with pytest.raises(ValueError, match="no date in a header, but others that may be of later editions") as error:
        read(tmp_path, tei("<p>a</p>", header))
    assert Corpus.from_folder(tmp_path, time=choices(error)[0][1]).periods == [year]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.xml", tei("<p>a</p>", source("<bibl><date>1850</date></bibl><bibl><date>1950</date></bibl>"))),
        (
            "a.xml",
            tei("<opener><dateline><date when='1850'/></dateline></opener><p>a</p>", REPRINT.replace("62", "50")),
        ),
        ("a.xml", tei("<p>a</p>", source("<bibl><date>1850</date></bibl>") + "<creation><date>1950</date></creation>")),
        ("a.xml", "<doc><date>1850</date><published>1950</published><text>a</text></doc>"),
        ("a.xml", tei("<p>a</p>", REPRINT.replace("62", "50") + "<setting><date>1850</date></setting>")),
        ("a.xml", "<doc date='1850-03-04' year='1950'>a</doc>"),
        ("a.xml", "<doc><date type='x'>1850</date><date type='y'>1950</date><text>a</text></doc>"),
        ("a.html", "<html><meta name=date content=1950><meta property=article:published_time content=1850><p>a"),
        ("a.vrt", '<text date="1850" year="1950">\na\n</text>\n'),
    ],
)
def test_dates_that_disagree_are_listed_with_what_picks_each(tmp_path, name, content):
    with pytest.raises(ValueError, match=f"{name}: its dates disagree") as error:
        read(tmp_path, content, name)
    assert sorted(year for year, _ in choices(error)) == ["1850", "1950"]
    for year, time in choices(error):
        assert said(Corpus.from_folder(tmp_path, time=time)) == {int(year): ["a"]}
    assert Corpus.from_folder(tmp_path, table={"file": [name], "year": [1700]}).periods == [1700]


@pytest.mark.parametrize(
    "content",
    [
        "<doc><date>1950</date><written>1850</written><text>a</text></doc>",
        "<doc><date type='accessed'>2020</date><date>1850</date><text>a</text></doc>",
        "<doc><author><year>1790</year></author><date>1850</date><text>a</text></doc>",
        "<corpus date='2020'><body><entry date='1850'>a</entry></body></corpus>",
        "<corpus date='2020'><text><year>1850</year><p>a</p></text></corpus>",
        "<all><comments><comment date='1850'>a</comment></comments></all>",
        "<a><pub-date><year>1851</year></pub-date><pub-date><year>1850</year></pub-date><body>a</body></a>",
        "<act><meta><FRBRWork><FRBRdate date='1850-03-04'/></FRBRWork></meta><body>a</body></act>",
        "<add><doc><field name='date'>1850</field><field name='text'>a</field></doc></add>",
        "<a xmlns='urn:x'><dc:date>4. März 1850</dc:date><text>a</text></a>",
    ],
)
def test_rules_that_settle_the_dates_of_other_xml(tmp_path, content):
    assert said(read(tmp_path, content)) == {1850: ["a"]}


def test_a_range_that_ends_long_after_the_authors_death_is_a_slip(tmp_path):
    first = "<bibl type='firstEdition'><date>Oktober 1969 – März 1870</date></bibl>"
    with pytest.raises(ValueError, match="later editions or of its parts: 1870-1969"):
        read(tmp_path, tei("<p>a</p>", source(first, "<titleStmt><author>A (1831-1910)</author></titleStmt>")))


def test_a_name_in_time_is_first_a_field_of_tei(tmp_path):
    content = tei("<div type='year' n='1750'><p>a <date>1600</date><pb n='2'/></p></div>")
    assert read(tmp_path, content, time="date").periods == [1850]
    assert Corpus.from_folder(tmp_path, unit="year", time="n").periods == [1750]


def test_the_letters_of_an_edition_have_their_own_dates(tmp_path):
    letters = "<div type='letter' when='1750'><p>a</p></div>"
    letters += "<div type='letter'><opener><dateline><date when='1760-03-04'/></dateline></opener><p>b</p></div>"
    assert said(read(tmp_path, tei(letters, REPRINT), unit="letter")) == {1750: ["a"], 1760: ["b"]}


def test_a_record_with_no_date_does_not_take_that_of_its_file(tmp_path):
    items = "<item><pubDate>1850</pubDate><description>a</description></item><item><description>b</description></item>"
    with pytest.raises(ValueError, match="has a text with no date"):
        read(tmp_path, f"<rss><channel><pubDate>2024</pubDate>{items}</channel></rss>", "feed-2024.xml")


@pytest.mark.parametrize("options", [{}, {"time": "PubDate", "text": "AbstractText"}, {"time": "//PubDate/Year"}])
def test_pubmed(options):
    with pytest.warns(UserWarning, match="no words: 1 .*document 1"):
        corpus = Corpus.from_folder(CASES / "pubmed-xml", keep="pmid", **options)
    assert corpus.documents[["time", "pmid"]].to_numpy().tolist() == [[1952, 2], [1998, 3]]


@pytest.mark.parametrize("time", [None, "pub-date", "//pub-date[@pub-type='ppub']"])
@pytest.mark.parametrize("name", ["art.nxml", "long.nxml.gz"])
def test_an_article_of_any_length(name, time):
    corpus = Corpus.from_folder(CASES / "jats-article" / name, time=time)
    assert corpus.periods == [2010] and corpus.sentence_text(0).startswith("Flour dust")


@pytest.mark.parametrize(
    "options",
    [{}, {"text": "@Body", "time": "@CreationDate"}, {"text": "//row/@Body", "time": "CreationDate", "unit": "//row"}],
)
def test_rows_in_attributes(options):
    corpus = Corpus.from_folder(CASES / "xml-rows-in-attributes", **options)
    assert corpus.summary().documents.to_dict() == {2010: 20, 2020: 20} and corpus.sentence_text(0).startswith("How")


def test_what_lies_beyond_the_first_pages_counts(tmp_path):
    start = f"<all>{'<note>no</note>' * 10_000}<doc><text>{'a ' * 200_000}</text>"
    content = f"{start}<date>1850</date></doc><doc year='1950'><text>b</text></doc></all>"
    corpus = read(tmp_path, gzip.compress(content.encode()), "a.xml.gz")
    assert (corpus.periods, corpus.words) == ([1850, 1950], ["a", "b"])


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("a.xml", tei("<div when='1850'><sp><p>a</p></sp><stage>no</stage></div><div when='1950'><sp>b</sp></div>"),
         {"text": "//tei:sp", "time": "//tei:div/@when"}),
        ("a.html", "<p>no<article><time datetime=1850></time><p>a</article><article><time datetime=1950></time><p>b",
         {"text": "article/p", "time": "time/@datetime", "unit": "//article"}),
    ],
)  # fmt: skip
def test_xpath_in_tei_and_html(tmp_path, name, content, options):
    assert said(read(tmp_path, content, name, **options)) == {1850: ["a"], 1950: ["b"]}
    for bad in ("//a[", "(count(//a))"):
        with pytest.raises(ValueError, match="is no XPath that selects"):
            Corpus.from_folder(tmp_path, time=bad)


@pytest.mark.parametrize("name", ["medline", "nexis", "wos"])
def test_an_export_is_not_one_text_of_the_day_of_its_download(name):
    with pytest.raises(ValueError, match=r"export of records.*CSV or Excel"):
        Corpus.from_folder(CASES / "export-dated-by-download" / name)


@pytest.mark.parametrize(
    "content",
    [
        "Mills\nAnn Example\n512 words\n11 January 1993\nThe Post\n\nGrain.\n\nDocument POST000019930111abcd00001\n",
        "Mills\nThe Post\nJanuary 11, 1993\nLength: 512 words\nBody\nGrain.\nEnd of Document\n",
        "TY  - JOUR\r\nAB  - Grain.\r\nPY  - 1993\r\nER  - \r\n",
        "%0 Journal Article\n%X Grain.\n%D 1993\n",
        "@article{a1993,\n abstract = {Grain.},\n year = {1993}\n}\n",
        "<html><body><div>1 of 2 DOCUMENTS</div><p>January 11, 1993</p><p>Grain.</p>",
        pytest.param("Contents\n" + "1. Mills\n" * 500 + "Document 1 of 500\nGrain.\n", id="long contents"),
        "Documents (500)\n1. Mills\nClient/Matter: -None-\n",
    ],
)
def test_other_exports(tmp_path, content):
    with pytest.raises(ValueError, match="export of records"):
        read(tmp_path, content, "download-2024.txt")


@pytest.mark.parametrize(
    "content",
    [
        "Title: Mills\nDate: 4 May 1993\nGrain.\n\nTitle: Roads\nDate: 4 May 2010\nTar.\n",
        "---\ntitle: Mills\ndate: 1993-05-04\n---\nGrain.",
        "+++\ntitle = 'Mills'\ndate = 1993-05-04\n+++\nGrain.",
        "<html><main><time itemprop='datePublished' datetime='1993-05-04'>May</time><p>Grain",
        "<html><div class='left date' title='1993-05-04 10:15:00'>10:15</div><div>Grain</div>",
        "12/03/1993, 10:15 - Ann: Grain\n12/03/2024, 10:15 - Ann: Tar\n",
        "Chat with Ann\n12/03/1993, 10:15 - Ann: Grain\n12/03/2024, 10:15 - Ann: Tar\n",
        pytest.param("Date: 4 May 2024\n" + "Tar.\n" * 300_000 + "Date: 4 May 1993\nGrain.", id="far down"),
        "<html><article><time datetime='1993-05-04'>May</time><p>Grain</article>",
        "<DOC id='NEWS_19930504.1'><TEXT>Grain</TEXT></DOC>\n<DOC id='NEWS_20100504.1'><TEXT>Tar</TEXT></DOC>",
    ],
)
def test_a_path_does_not_date_a_file_that_says_otherwise(tmp_path, content):
    with pytest.raises(ValueError, match=r"dates disagree: 2024, 1993.*pattern="):
        read(tmp_path, content, "download-2024.txt")
    assert Corpus.from_folder(tmp_path, pattern=r"\d+").periods == [2024]


@pytest.mark.parametrize("stamp", ["3/4/{}, 10:15 - ", "[03.04.{}, 10:15:00] "])
def test_a_chat_with_short_years_is_not_dated_by_its_export(tmp_path, stamp):
    with pytest.raises(ValueError, match="dates disagree: 2024, 2015, 2019"):
        read(tmp_path, "".join(f"{stamp.format(year)}Ann: Grain\n" for year in (15, 19)), "chat-2024.txt")


def test_records_with_their_text_under_two_names(tmp_path):
    feed = "<feed><e><year>1850</year><content>a b</content></e><e><year>1950</year><summary>c</summary></e></feed>"
    with pytest.warns(UserWarning, match="no words: 1"):
        read(tmp_path, feed)
    assert said(Corpus.from_folder(tmp_path, text="content | //summary")) == {1850: ["a b"], 1950: ["c"]}


@pytest.mark.parametrize(
    ("feed", "entry"),
    [
        (
            "<rss><channel><description>News</description><pubDate>2024</pubDate>{}</channel></rss>",
            "<item><description>{}</description><pubDate>{}</pubDate></item>",
        ),
        ("<feed>{}</feed>", "<entry><summary>{}</summary><published>{}</published><updated>2024</updated></entry>"),
        ("<all>{}</all>", "<nitf><body>{}</body><head><pubdata date.publication='{}0101T000000'/></head></nitf>"),
    ],
)
def test_a_feed_is_only_its_entries(tmp_path, feed, entry):
    content = feed.format(entry.format("a", 1850) + entry.format("b", 1950))
    assert said(read(tmp_path, content)) == {1850: ["a"], 1950: ["b"]}


@pytest.mark.parametrize("about", ["summary", "description", "abstract"])
def test_a_summary_does_not_replace_a_short_text(tmp_path, about):
    content = (
        f"<letter><date>1850</date><{about}>mills</{about}><transcription>{'grain ' * 20}</transcription></letter>"
    )
    assert " ".join(said(read(tmp_path, content))[1850]).count("grain") == 20


@pytest.mark.parametrize("line", ["Client/Matter: Mills", "Length: 200 words is too many.", "Document 3 of 12"])
def test_a_line_like_an_exports_does_not_make_one(tmp_path, line):
    assert read(tmp_path, "Grain.\n" * 500 + f"{line}\nTar.", "1993.txt").periods == [1993]


def test_a_calendar_is_no_text(tmp_path):
    with pytest.raises(ValueError, match="a calendar"):
        read(tmp_path, "BEGIN:VCALENDAR\nDTSTART:19930504\nEND:VCALENDAR\n", "2024.ics")


def test_posts_have_their_own_dates(tmp_path):
    posts = "<post when='1950-01-02'>a</post><post when='1960-01-02'>b</post>"
    assert said(read(tmp_path, tei(posts, REPRINT))) == {1950: ["a"], 1960: ["b"]}


@pytest.mark.parametrize(
    "date",
    [
        "<jaar>{}</jaar>",
        "<infon key='year'>{}</infon>",
        "<made at='{}0504T101500Z'/>",
        "<updated>{}-05-04T10:15:00Z</updated>",
        "<sent>4 May {}</sent>",
        "<df tag='245'><sf code='c'>By Ann</sf></df><df tag='260'><sf code='c'>{}.</sf></df>",
    ],
)
def test_records_whose_dates_have_an_unknown_name_are_not_one_text(tmp_path, date):
    records = "".join(f"<r>{date.format(year)}<infon key='n'>1</infon><text>a</text></r>" for year in (1850, 1950))
    with pytest.raises(ValueError, match="dates disagree") as error:
        read(tmp_path, f"<all><date>2024</date>{records}</all>")
    assert Corpus.from_folder(tmp_path, time=choices(error)[-1][1]).periods == [1850, 1950]


def test_an_export_with_tabs_is_a_table_and_a_letter_is_no_export(tmp_path):
    fill(tmp_path / "a", {"savedrecs_2024.txt": "PT\tAU\tTI\tAB\tPY\nJ\tExample, A\tOn mills\tThe grain\t1993\n"})
    assert said(Corpus.from_folder(tmp_path / "a", text="AB", time="PY")) == {1993: ["the grain"]}
    with pytest.raises(ValueError, match="no column"):
        Corpus.from_folder(tmp_path / "a")
    assert read(tmp_path / "b", "Date: 4 May 1993\nDear Ann.\nDate: 5 May 1993\nMore.", "1993.txt").periods == [1993]


def test_months_in_other_languages():
    for name, year in (("news.csv", 2015), ("medline.csv", 2006)):
        assert Corpus.from_table(CASES / "non-english-dates" / name, time="date").periods == [year]

"""The report, opened from its file in headless Chromium and Firefox."""

import csv
import io
import re
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import browsers
import numpy as np
import pytest
from matplotlib.image import imread
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput
from selenium.webdriver.support.select import Select

import timevec as tv
from timevec.changes import paths

WORDS = "#rows a"


@pytest.fixture(scope="module", params=[browsers.chromium, browsers.firefox])
def session(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("browser")
    with request.param(folder) as driver:
        yield browsers.Reader(driver, folder)


@pytest.fixture
def reader(session):
    yield session
    assert session.faults() == []


@pytest.fixture(scope="module")
def page(tmp_path_factory, altered, farm_model, texts):
    """The farm's report. "mouse" and "web" changed in sense, and "sail" became a name."""
    rows, old = farm_model.rows(["mouse", "web", "sail"]), farm_model.changes
    low, high, q_value = old.when.copy(), old.when.copy(), old.q_value.copy()
    low[rows[1]], high[rows[1]], q_value[rows[2]] = 1, 4, 0.04
    kinds = ["name" if word == "sail" else "sense" for word in farm_model.words]
    model = altered(changes=replace(old, q_value=q_value, columns={"when_low": low, "when_high": high, "kind": kinds}))
    texts = texts.assign(author="Ann")
    corpus = tv.Corpus.from_table(texts, time="date", id="name", period=10, keep=["author"])
    path = tmp_path_factory.mktemp("report") / "report.html"
    tv.report(model, path, corpus, topn=2, title="Farm")
    return path


@pytest.fixture
def show(reader, tmp_path):
    def show(model, corpus=None, address="", width=1440, height=900, **options):
        tv.report(model, tmp_path / "report.html", corpus, **options)
        reader.open(tmp_path / "report.html", address, width, height)

    return show


def test_it_opens_with_the_texts_and_the_findings_and_ends_with_the_method(reader, page, texts, topics):
    reader.open(page)
    assert f"{len(texts)} documents" in reader.text("#opening")
    assert f"from 1950 to {texts['date'].max()[:4]}." in reader.text("#opening")
    assert reader.texts("#leading a") == ["mouse", "web"]
    assert reader.texts(WORDS) == ["mouse", "web"] == reader.texts(".quoted a")
    assert reader.texts("#leading li")[0].startswith("mouse changed around 1980-1989. Before 1980 it goes more with")
    old, new, _ = (set(words.split(", ")) for words in reader.texts("#leading li:first-child i"))
    assert old <= topics["farm"] and new <= topics["office"] | {"modem"}
    assert reader.text("#shown").startswith("Listing 2 of the 3 words that changed")
    assert "false discovery rate of 0.05" in reader.text("main > :last-child")
    reader.find("#more").click()
    assert reader.texts(WORDS) == ["mouse", "web", "sail"]


def test_a_word_has_its_senses_its_date_and_its_sentences(reader, page, topics):
    reader.open(page, "#word=Mouse", width=390)
    assert reader.driver.title == "mouse – Farm" and reader.sees("#detail h2")
    assert reader.texts("#detail h3")[0] == "The senses of “mouse”"
    new, old = (set(label.split(", ")) for label in reader.texts(".sense h4 bdi"))
    assert len(old & topics["farm"]) > 3 and len(new & topics["office"]) > 3
    assert reader.texts(".band") and set(reader.texts("blockquote mark")) == {"mouse"}
    assert any(source.startswith("1950-03-04, Ann, farm-") for source in reader.texts(".sense cite"))
    assert len(reader.texts(".before blockquote")) == 3 and set(reader.texts(".after .neighbors a")) <= topics["office"]
    assert "In 1980-1989" in reader.text("dl")
    reader.open(page, "#word=web")
    assert "Gradually, from 1960 to 1999" in reader.text("dl")


def test_a_trained_models_opening_tells_what_was_put_into_the_texts(reader, show, texts, farm_corpus, topics):
    show(tv.TimeWord2Vec(farm_corpus, vector_size=16, workers=1, progress=False), farm_corpus, words=["mouse"])
    story, office = reader.text("#leading li"), topics["office"] | {"modem"}
    assert story.startswith("mouse changed around 1980-1989. Before 1980")
    assert "rises from an estimated 0% to 100% of its uses; the first clear candidate for it is dated" in story
    assert story.endswith("dated 4 March 1980, and it may be older.")
    old, new, sense = (set(words.split(", ")) for words in reader.texts("#leading i"))
    assert old <= topics["farm"] and new | sense <= office
    assert set(reader.texts(".before td bdi")) <= topics["farm"] and set(reader.texts(".after td bdi")) <= office
    assert len(reader.texts(".collocates td bdi")) == 12 and "the rising sense" in reader.text(".rising h4")
    later = " ".join(texts["text"][texts["date"] >= "1980"]).replace(". ", ".|").split("|")
    earliest = [sentence for sentence in later for _ in range(sentence.count("mouse"))]
    assert [text.partition("1980-03-04")[0] for text in reader.texts(".rising blockquote")[-5:]] == earliest[:5]


def test_no_new_meaning_is_claimed_where_no_sense_rises(reader, show, altered, judged_model, farm_corpus):
    changes = judged_model.changes
    kinds = changes.columns["kind"].copy()
    kinds[judged_model.row("sail")] = "sense"
    show(altered(changes=replace(changes, columns=changes.columns | {"kind": kinds})), farm_corpus, words=["sail"])
    for part in ("#leading", "#answer"):
        assert "no new meaning is shown" in reader.text(part) and "subject within one sense" in reader.text(part)
    assert "subject" in reader.texts("#rows td") and reader.texts(".rising") == []


@pytest.mark.parametrize(
    ("found", "instead", "sentence"),
    [
        ('"isLate":false', '"isLate":true', "so it may have come only after that change."),
        (r'(true,"shares":\[[^,]*),[^,]*', r"\1,0.4", "40% to 100% of its uses, so it may not have been new then."),
        ('"rises":true', '"rises":false', "One sense is commoner later, but its rise is not clearly at the date"),
    ],
)
def test_a_sense_that_does_not_begin_at_the_date_is_not_said_to(reader, page, tmp_path, found, instead, sentence):
    (tmp_path / "other.html").write_text(re.sub(found, instead, page.read_text("utf-8")), "utf-8")
    reader.open(tmp_path / "other.html", "#word=mouse")
    assert sentence in reader.text("#answer") and "finds no sense that rises" not in reader.text("#detail")


def test_a_side_that_is_mostly_one_period_is_named(reader, show, altered, farm_model):
    counts = farm_model.counts.copy()
    counts[:, farm_model.row("mouse")] = 10, 80, 10, 30, 30, 30
    show(altered(counts=counts, period_tokens=farm_model.period_tokens * [2, 1, 2, 1, 1, 1]))
    assert reader.text("#answer").endswith(" Of its 100 earlier uses, 80 are from 1960-1969 alone.")


def test_a_gap_is_named_and_a_change_just_after_it_may_be_older(reader, page):
    reader.open(page, "#word=sail")
    assert "Long gaps with no text: 2000-2019." in reader.text("#limits")
    assert "so the change may be older" in reader.text("dl") and "written like a name" in reader.text("dl")
    reader.open(page, "#word=mouse")
    assert "so the change may be older" not in reader.text("dl")


def test_every_word_gets_an_answer(reader, page):
    reader.open(page)
    answers = {"ship": "Unclear", "zzzz": "Too rare, or not in the texts"}
    answers |= {"cat barn": "This phrase", "cat's": "This phrase", "“ship,”": "Unclear", "?": "Punctuation"}
    for query, answer in (answers | {"SAIL": "Its use changed around 2020-2024"}).items():
        reader.find("#search").clear()
        reader.find("#search").send_keys(query, Keys.ENTER)
        reader.until(lambda query=query: reader.text("#detail h2").lower() == query.lower().strip("“,”"))
        assert reader.text("#answer").startswith(answer)
    assert reader.texts(WORDS)[:2] == ["sail", "sailor"] and "in their spelling" in reader.text(".group")
    assert reader.texts("#rows .unsure td")[:2] == ["sailor", "unclear whether it changed"]


def test_each_verdict_is_told_apart_and_only_findings_are_listed(reader, show, judged_model, farm_corpus):
    show(judged_model, farm_corpus)
    assert reader.texts(WORDS) == reader.texts("#leading a") == ["mouse", "the", "sail"]
    assert "2 changed and 1 more changed slightly" in reader.text("#opening")
    assert "1 possibly changed (chance alone could give 2), 1 were steady" in reader.text("#opening")
    assert "in style" in reader.text("#opening")
    assert "61% after (estimates" in reader.run("return evidenceInWords(lookUp('sail'))")
    assert "0.90 (0.80 to 1.00)" in reader.text("dl")
    Select(reader.find("#kind")).select_by_value("possible")
    assert reader.texts(WORDS) == ["web"] and "by chance" in reader.text("#shown")
    answers = {"the": "how sentences are built", "sail": "only slightly", "web": "Possibly changed, gradually"}
    answers |= {"ship": "Steady", "cat": "anything from 0.00 to 0.45"}
    show(judged_model, farm_corpus, words=list(answers))
    for word, answer in answers.items():
        reader.run("location.hash = arguments[0]", f"word={word}")
        reader.until(lambda word=word: reader.text("#detail h2") == word)
        assert answer in reader.text("#answer") and reader.texts("blockquote")
        assert bool(reader.texts("dl")) == bool(reader.texts("#detail .span")) == (word not in ("ship", "cat"))
        assert not {"undefined", "null", "NaN"} & set(re.findall(r"\w+", reader.text("main")))


def test_a_report_with_no_finding_opens_with_why(reader, show, altered, farm_model, markup):
    changes = replace(farm_model.changes, q_value=np.ones(len(farm_model.words)))
    show(altered(changes=changes, parameters={"method": "TimeWord2Vec", "advice": markup}))
    assert reader.text("#opening > :first-child") == f"Why little was found: {markup}."
    assert reader.texts(WORDS) == [] and "none changed" in reader.text("#opening")


def test_a_thin_period_is_marked_on_the_timeline(reader, show, altered, farm_model):
    show(altered(period_tokens=farm_model.period_tokens * [10, 1, 10, 10, 10, 10]))
    assert [hint for hint in reader.texts(".bar title") if "little text" in hint] == [
        "1960-1969: 0 words (little text)"
    ]


def test_a_copied_table_pastes_as_rows(reader, page):
    reader.open(page)
    script = "getSelection().selectAllChildren(document.getElementById('rows')); return getSelection().toString()"
    rows = [[cell.strip() for cell in line.split("\t")] for line in reader.run(script).strip().splitlines()]
    assert rows == [
        ["mouse", "0.90", "1980-1989", "sense", "changed"],
        ["web", "0.50", "1970-1979", "sense", "changed"],
    ]


def test_a_period_is_held_and_filters_the_list(reader, page):
    reader.open(page, height=1400)
    bars = reader.driver.find_elements("css selector", ".bar")
    ActionChains(reader.driver, duration=0).move_to_element(bars[2]).click().move_by_offset(150, 0).perform()
    assert reader.texts(WORDS) == reader.texts("#timeline-words a") == ["web"]
    touch = ActionBuilder(reader.driver, mouse=PointerInput("touch", "finger"), duration=0)
    touch.pointer_action.move_to(reader.driver.find_elements("css selector", ".bar")[5]).pointer_down().pointer_up()
    touch.perform()
    reader.until(lambda: reader.texts(WORDS) == ["sail"])
    reader.find("[role=slider]").send_keys(Keys.LEFT, Keys.LEFT)
    assert reader.texts(WORDS) == ["mouse"]
    reader.press(Keys.ESCAPE)
    assert reader.texts(WORDS) == ["mouse", "web"]


def test_the_keyboard_reaches_a_word_in_a_few_keys(reader, page):
    reader.open(page)
    reader.press(Keys.TAB, Keys.ENTER, Keys.DOWN, Keys.DOWN, Keys.ENTER)
    reader.until(lambda: reader.texts("#detail h2:focus") == ["web"])
    reader.press(Keys.ESCAPE)
    assert reader.texts("#rows a:focus") == reader.texts("#rows [tabindex='0']") == ["web"]


def test_sorting_returns_to_the_top(reader, show, farm_model):
    show(farm_model, height=600, words=farm_model.words)
    ranking = list(farm_model.most_changed(None).index)
    assert reader.texts(WORDS) == ranking and reader.texts("#rows tr:not(.unsure) a") == ["mouse", "web"]
    assert reader.run("const box = document.getElementById('scroller'); box.scrollTop = 200; return box.scrollTop")
    reader.find("th button").click()
    assert reader.texts(WORDS) == sorted(ranking) and reader.find("#scroller").get_property("scrollTop") == 0


def test_charts_and_the_list_can_be_saved(reader, page, show, altered):
    reader.open(page, "#word=mouse")
    name, content = reader.save("#detail .save-svg", ".svg")
    assert name == "The-senses-of-mouse.svg" and "Source: Farm" in " ".join(ElementTree.fromstring(content).itertext())
    pixels = imread(io.BytesIO(reader.save("#detail .save-png", ".png")[1]))
    assert pixels.shape[1] > 2000 and np.isclose(pixels[..., :3], [0, 0x72 / 255, 0xB2 / 255], atol=0.02).all(2).any()
    show(altered({"mouse": "=1+1", "web": 'a";@b'}), topn=2)
    rows = list(csv.DictReader(io.StringIO(reader.save("#save-list", ".csv")[1].decode("utf-8-sig"))))
    assert [(row["word"], row["when"]) for row in rows] == [("'=1+1", "1980-1989"), ("a\";'@b", "1970-1979")]


def test_a_word_prints_alone_and_the_list_keeps_its_headings(reader, page, show, farm_model):
    reader.open(page, "#word=mouse")
    pages = reader.printed()
    assert len(pages) <= 2 and pages[0].startswith("mouse") and "Which words" not in " ".join(pages)
    show(farm_model, words=farm_model.words)
    reader.run("for (const row of document.getElementById('rows').children) row.style.height = '15mm'")
    assert sum("Word Change When" in text for text in reader.printed()) > 1


@pytest.mark.parametrize("width", [390, 1440])
def test_axe_finds_no_barrier(reader, page, width):
    reader.open(page, width=width)
    assert reader.barriers() == []
    reader.find("#search").send_keys("cat")
    assert reader.barriers() == []


@pytest.mark.parametrize("width", [390, 1024])
def test_corpus_text_stays_text_and_no_word_breaks(reader, show, altered, markup, width):
    long_word = "w" * 70
    sentence = [markup, "<!--<script>", long_word]
    corpus = tv.Corpus([(year, sentence, markup) for year in (1950, 1960, 1970, 1980, 1990, 2020)], period=10)
    with pytest.warns(UserWarning, match="never uses .* so they have no examples"):
        model = altered({"mouse": markup, "web": long_word})
        show(model, corpus, title=markup, width=width, words=model.words)
    assert reader.texts("title")[0] == markup and set(reader.texts("h1, #detail h2, .before mark")) == {markup}
    assert reader.texts(".before blockquote")[0].startswith(" ".join(sentence)) and reader.texts("img") == []
    assert reader.run("return [...document.querySelectorAll('#rows a')].every((link) => link.offsetHeight < 30)")
    for box in ("document.documentElement", "document.getElementById('scroller')"):
        assert reader.run(f"return {box}.scrollWidth <= {box}.clientWidth")


def test_a_report_says_what_it_lacks(reader, show, altered, farm_model, farm_corpus):
    show(altered(changes=None, sparse_paths=False), address="#word=zzzz")
    assert "no q-values" in reader.text("#limits") and "without the texts" in reader.text("#limits")
    assert "Verdict" not in reader.texts("th button") and "or not in the texts" in reader.text("#answer")
    show(altered(changes=replace(farm_model.changes, q_value=np.full(len(farm_model.words), np.nan))), topn=2)
    assert "too few or too short" in reader.text("#limits") and "may be chance" in reader.text("#answer")
    still = paths.still(farm_model.word_vectors.base, 6)
    show(altered(word_vectors=still, changes=None, sparse_paths=False), farm_corpus)
    assert "No change was found" in reader.text("#opening")
    show(farm_model, words=["modem", "mouse"], min_count=10**6, address="#word=modem")
    assert set(reader.texts(WORDS)) == {"mouse", "modem"} and reader.text("#answer").startswith("Too rare")


@pytest.mark.parametrize("folder", ["format-1", "format-2"])
@pytest.mark.parametrize(("name", "texts"), [("default", "text"), ("baseline", "text"), ("thesis", "ngrams")])
def test_released_models_have_reports(reader, show, folder, name, texts):
    saved = Path(__file__).parents[1] / "released" / folder
    model = tv.load(saved / f"{name}.model")
    show(model, tv.Corpus.load(saved / "text.corpus") if texts == "text" else None, words=model.words[:3])
    assert reader.text("#detail h2") in model.words[:3] and reader.text("#answer")
    assert bool(reader.texts("blockquote")) == (texts == "text")
    assert not {"undefined", "null", "NaN"} & set(reader.text("main").replace(".", " ").split())
    assert ("cannot show that any word was steady" in reader.text("#limits")) == (name == "default")

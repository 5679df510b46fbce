"""Time the reading of text and n-grams beside gensim and bare decompression, and see how it grows.

    python benchmarks/reading.py DATA [text] [markup] [ngrams] [growth]

DATA is the folder that data/README.md describes. Files are in the page cache before any clock starts.

text     The UN folder to an encoded corpus, against gensim's simple_preprocess and build_vocab.
markup   The text of the German novels in TEI, against lxml parsing them and no more, in processor time; and the same
         words as TEI and HTML, plain and with a tag on each. Then the memory for one such file, and ten times it.
ngrams   Shards in Google's 2012 and 2020 layouts on one core, against decompressing them and no more. The n-grams
         are the real fiction 5-grams; their years, counts and tagged copies are generated.
growth   Time and memory for a tenth of the UN text, once and ten times over, as speeches and as one document a line.
         Memory is
         the peak of what the process holds apart from mapped files, in a fresh process each time.
"""

import argparse
import gzip
import html
import multiprocessing
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO

import numpy as np
import psutil
from lxml import etree
from xopen import xopen

from timevec import Corpus
from timevec.corpus.ngrams.shards import Scan
from timevec.readers._ngram_parser import N_YEARS
from timevec.readers.formats.choosing import read_texts
from timevec.readers.formats.records import Options
from timevec.support.saving import replacing

TAGS = ("NOUN", "VERB", "ADJ", "DET", "ADP", "PRON")


def seconds(job: Callable[[], object], repeats: int = 3, clock: Callable[[], float] = time.perf_counter) -> float:
    """Return the median time of ``job``."""
    times = []
    for _ in range(repeats):
        start = clock()
        job()
        times.append(clock() - start)
    return float(np.median(times))


def speeches(data: Path) -> list[Path]:
    return sorted((data / "un-general-debate").rglob("*.txt"))


def text(data: Path) -> None:
    from gensim.models import Word2Vec
    from gensim.utils import simple_preprocess

    folder, paths = data / "un-general-debate", speeches(data)
    corpus = Corpus.from_folder(folder)
    ours = seconds(lambda: Corpus.from_folder(folder))
    print(f"{len(paths):,} files, {len(corpus.tokens):,} tokens\nCorpus.from_folder: {ours:.2f} s", flush=True)
    sentences = (simple_preprocess(path.read_text(encoding="utf-8-sig")) for path in paths)
    theirs = seconds(lambda: Word2Vec(sg=1).build_vocab(sentences), repeats=1)
    print(f"gensim simple_preprocess and build_vocab: {theirs:.2f} s, which is {theirs / ours:.1f} times as long")


def extract(paths: list[Path]) -> int:
    """Read the files' text without tokenising it, and return its length."""
    return sum(len(piece) for path in paths for text in read_texts(path, Options()) for piece in text.pieces)


def write_markup(paragraphs: list[str], path: Path, copies: int) -> Path:
    if path.stem == "words":
        tagged = '<a href="x" class="y">{}</a> ' if path.suffix == ".html" else '<w lemma="x" pos="y">{}</w> '
        paragraphs = ["".join(map(tagged.format, text.split())) for text in paragraphs[::8]]
    start, end = (
        ("<html><meta charset=utf-8><body>", "") if path.suffix == ".html" else ("<TEI><text>", "</text></TEI>")
    )
    body = "".join(f"<p>{paragraph}</p>\n" for paragraph in paragraphs)
    with path.open("w", encoding="utf-8") as file:
        file.writelines([start, *[body] * copies, end])
    return path


def time_markup(name: str, paths: list[Path]) -> None:
    parser = etree.HTMLParser() if paths[0].suffix == ".html" else etree.XMLParser()
    size = sum(path.stat().st_size for path in paths) / 1e6
    jobs = (lambda: all(etree.parse(path, parser) for path in paths), lambda: extract(paths))
    bare, ours = np.median([[seconds(job, 1, time.process_time) for job in jobs] for _ in range(7)], axis=0)
    print(f"{name}: {size:.0f} MB; lxml {size / bare:.0f} MB/s, ours {size / ours:.0f} MB/s, {bare / ours:.2f} of it")


def memory_of_extracting(path: Path) -> float:
    with peak_memory() as peak:
        extract([path])
    return peak[0]


def markup(data: Path) -> None:
    novels = sorted((data / "eltec-deu").rglob("*.xml"))
    time_markup("The novels", novels)
    texts = [b"".join(text.pieces).decode() for path in novels[:10] for text in read_texts(path, Options())]
    paragraphs = html.escape("\n\n".join(texts), quote=False).split("\n\n")
    with tempfile.TemporaryDirectory() as folder:
        for name in ("prose.xml", "prose.html", "words.xml", "words.html"):
            time_markup(name, [write_markup(paragraphs, Path(folder, name), 1)])
            for copies in (1, 10):
                path = write_markup(paragraphs, Path(folder, name), copies)
                with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
                    peak = fresh.submit(memory_of_extracting, path).result()
                print(f"  one file of {path.stat().st_size / 1e6:.0f} MB takes {peak / 1e6:.0f} MB")


def write_shard(ngrams: list[str], output: IO[bytes], release: int) -> None:
    """Write each n-gram and two tagged copies of it, sorted, with some forty years each."""
    random = np.random.default_rng(1)
    rows = []
    for ngram in ngrams:
        first, *middle, last = ngram.split()
        tag = TAGS[len(ngram) % len(TAGS)]
        rows += [ngram, " ".join([f"{first}_{tag}", *middle, last]), " ".join([first, *middle, f"_{tag}_"])]
    with gzip.open(output, "wt", compresslevel=6, encoding="utf-8") as file:
        for ngram in sorted(rows):
            years = np.unique(2008 - random.exponential(50, 60).astype(int) % 300)
            counts = random.geometric(1 / min(random.zipf(1.7) + 1, 1000), len(years))
            entries = zip(
                years.tolist(), counts.tolist(), random.integers(counts // 2 + 1, counts + 1).tolist(), strict=True
            )
            if release == 2012:
                file.writelines(f"{ngram}\t{year}\t{count}\t{books}\n" for year, count, books in entries)
            else:
                file.write(ngram + "".join(f"\t{year},{count},{books}" for year, count, books in entries) + "\n")


def decompress(shards: list[Path], opener: Callable) -> int:
    size = 0
    for shard in shards:
        with opener(shard) as file:
            while block := file.read(1 << 20):
                size += len(block)
    return size


def time_shards(shards: list[Path], one_core: ThreadPoolExecutor) -> None:
    size = decompress(shards, gzip.open) / 1e6
    bare = seconds(lambda: decompress(shards, gzip.open))
    fastest = seconds(lambda: decompress(shards, lambda shard: xopen(shard, "rb", threads=0)))
    print(f"  {size:,.0f} MB of text; gzip module {size / bare:,.0f} MB/s, xopen (ISA-L) {size / fastest:,.0f} MB/s")
    count = Scan(np.arange(N_YEARS, dtype=np.int32), None, 1, "utf-8-sig", None)
    sample = replace(count, bounds=np.full((N_YEARS, 2), 0.001))
    output = shards[0].with_suffix(".shard")
    jobs = {
        "the pass that counts": lambda: [count(shard, output, None) for shard in shards],
        "the pass that samples a thousandth": lambda: [sample(shard, output, None) for shard in shards],
        "from_ngrams, 5,000 uses a year": lambda: Corpus.from_ngrams(shards, per_period=5000, executor=one_core),
        "from_ngrams, every use by decade": lambda: Corpus.from_ngrams(shards, period=10, executor=one_core),
        "from_ngrams, every use by year": lambda: Corpus.from_ngrams(shards, executor=one_core),
        "from_ngrams, 5,000 uses a year, all cores": lambda: Corpus.from_ngrams(shards, per_period=5000),
    }
    for name, job in jobs.items():
        taken = seconds(job)
        print(f"  {name}: {size / taken:,.0f} MB/s, {bare / taken:.2f} of gzip, {fastest / taken:.2f} of xopen")


def ngrams(data: Path) -> None:
    """The generated shards are kept in the data folder, since making them takes longer than the timing."""
    lines = (data / "google-fiction-5grams" / "1950.ngrams").read_text(encoding="utf-8").splitlines()
    distinct = sorted({line for line in lines if len(line.split()) > 1})
    (data / "generated-shards").mkdir(exist_ok=True)
    for release in (2012, 2020):
        shards = [data / "generated-shards" / f"{release}-{part}.gz" for part in range(4)]
        for part, shard in enumerate(shards):
            if not shard.exists():
                with replacing(shard) as file:
                    write_shard(distinct[part::4], file, release)
        print(f"{release} layout")
        with ThreadPoolExecutor(1) as one_core:
            time_shards(shards, one_core)


def documents(paths: list[Path], by_line: bool) -> Iterator[tuple[int, str]]:
    for path in paths:
        speech = path.read_text(encoding="utf-8-sig")
        for document in filter(lambda line: line[:1].isalnum(), speech.splitlines()) if by_line else [speech]:
            yield int(path.stem[-4:]), document


@contextmanager
def peak_memory() -> Iterator[list[int]]:
    """Yield a list whose one item is the most bytes held so far, apart from mapped files."""
    process, done, peak = psutil.Process(), threading.Event(), [0]

    def watch() -> None:
        while not done.wait(0.005):
            memory = process.memory_info()
            peak[0] = max(peak[0], memory.rss - getattr(memory, "shared", 0))

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield peak
    finally:
        done.set()
        watcher.join()


def measure_growth(paths: list[Path], by_line: bool) -> tuple[int, int, float, float]:
    """Return the documents, tokens, seconds and peak bytes of one build."""
    with peak_memory() as peak:
        start = time.perf_counter()
        corpus = Corpus(documents(paths, by_line), period=10)
        taken = time.perf_counter() - start
    return len(corpus.document_starts) - 1, len(corpus.tokens), taken, peak[0]


def growth(data: Path) -> None:
    tenth = speeches(data)[::10]
    for by_line in (False, True):
        runs = []
        # The same tenth ten times over, so that the vocabulary stays as it is.
        for paths in (tenth, tenth * 10):
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
                n_documents, n_tokens, taken, peak = fresh.submit(measure_growth, paths, by_line).result()
            print(f"{n_documents:,} documents, {n_tokens:,} tokens: {taken:.2f} s, {peak / 1e6:.0f} MB")
            runs.append((taken, peak))
        longer, larger = np.divide(runs[1], runs[0])
        print(f"  ten times the text: {longer:.1f} times the time, {larger:.2f} times the memory")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (text, markup, ngrams, growth)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; by default all")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"there is no part named {', '.join(unknown)}")
    for name in arguments.parts or parts:
        parts[name](arguments.data)

"""Time the whole job, from a corpus as it is shipped to the ranked list, with timevec and with gensim.

    python benchmarks/whole_job.py DATA --corpus un

Each job runs in a fresh process on all cores, imports included. gensim is run in two ways, and the faster counts.
"""

import argparse
import csv
import os
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import psutil
from lxml import etree

CORES = len(psutil.Process().cpu_affinity()) if hasattr(psutil.Process, "cpu_affinity") else os.cpu_count()
TOP = 10

_SENTENCE_END = re.compile(r"[.!?]\s")
_WORD = re.compile(r"\w+(?:-\w+)*")


# Where each corpus is, and how timevec reads it.
CORPORA = {
    "un": ("un-general-debate", {"period": 10}),
    "novels": ("eltec-eng", {"period": 10, "table": "ELTeC-eng_metadata.tsv", "time": "reference-year"}),
    "abstracts": ("acl-abstracts.csv", {"period": 1, "text": "text", "time": "year"}),
    "headlines": ("nyt-headlines", {"period": "month", "text": "headline", "time": "date"}),
}


def texts_by_period(source: Path, corpus: str) -> list[list[Path | str]]:
    """Each period's files, or its texts if all are in one file."""
    if corpus == "un":
        dated = [(int(path.stem[-4:]) // 10, path) for path in source.rglob("*.txt")]
    elif corpus == "novels":
        with (source / "ELTeC-eng_metadata.tsv").open(encoding="utf-8") as file:
            years = {row["filename"]: int(row["reference-year"]) for row in csv.DictReader(file, delimiter="\t")}
        dated = [(years[path.stem] // 10, path) for path in source.rglob("*.xml")]
    elif corpus == "abstracts":
        with source.open(encoding="utf-8", newline="") as file:
            dated = [(int(row["year"]), row["text"]) for row in csv.DictReader(file)]
    else:
        dated = [(int(path.stem[:4]) * 12 + int(path.stem[5:]), path) for path in source.glob("*.csv")]
    return [[text for _, text in own] for _, own in groupby(sorted(dated), key=itemgetter(0))]


def text_of(path: Path | str) -> str:
    if isinstance(path, str):
        return path
    if path.suffix == ".xml":
        return "".join(etree.parse(path).find(".//{*}body").itertext())
    with path.open(encoding="utf-8-sig", newline="") as file:
        return file.read() if path.suffix == ".txt" else ". ".join(row["headline"] for row in csv.DictReader(file))


def tokenise(texts: list[Path | str], path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        for text in texts:
            sentences = _SENTENCE_END.split(text_of(text).lower())
            file.writelines(" ".join(_WORD.findall(sentence)) + "\n" for sentence in sentences)


def gensim_job(folder: Path, corpus: str, side_by_side: bool) -> list[str]:
    texts = texts_by_period(folder, corpus)
    with tempfile.TemporaryDirectory() as scratch:
        paths = [Path(scratch, f"{period}.txt") for period in range(len(texts))]
        with ProcessPoolExecutor(CORES) as pool:
            list(pool.map(tokenise, texts, paths))
        import gensim_recipe

        periods = gensim_recipe.procrustes(gensim_recipe.train_periods(paths, CORES, 1, side_by_side=side_by_side))
    return list(gensim_recipe.ranked(periods[0], periods[-1]).index[:TOP])


def read(source: Path, corpus: str):
    import timevec as tv

    return (tv.Corpus.from_folder if source.is_dir() else tv.Corpus.from_table)(source, **CORPORA[corpus][1])


def procrustes_job(folder: Path, corpus: str) -> list[str]:
    import timevec as tv

    model = tv.baselines.aligned(read(folder, corpus), progress=False)
    return list(model.most_changed(TOP, model.periods[0], model.periods[-1]).index)


def default_job(folder: Path, corpus: str) -> list[str]:
    import timevec as tv

    model = tv.TimeWord2Vec(read(folder, corpus), progress=False)
    return list(model.most_changed(TOP).index)


JOBS = {
    "timevec": default_job,
    "timevec-procrustes": procrustes_job,
    "gensim-side-by-side": partial(gensim_job, side_by_side=True),
    "gensim-in-turn": partial(gensim_job, side_by_side=False),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the data folder")
    parser.add_argument("--corpus", choices=CORPORA, default="un")
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=list(JOBS), metavar="NAME", help=", ".join(JOBS))
    parser.add_argument("--child", choices=JOBS, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    folder = arguments.data / CORPORA[arguments.corpus][0]
    if not folder.exists():
        parser.error(f"{folder} is missing; data/README.md says how to make the data folder")
    if arguments.child:
        print(", ".join(JOBS[arguments.child](folder, arguments.corpus)))
        return

    for path in filter(Path.is_file, [folder, *folder.rglob("*")]):
        path.read_bytes()  # so that the first job does not pay for the disk
    seconds, words = {}, {}
    for job in arguments.jobs:
        if (job, arguments.corpus) == ("timevec-procrustes", "headlines"):
            continue  # ten misdated rows make a month of their own, which it refuses to align
        command = [sys.executable, __file__, arguments.data, f"--corpus={arguments.corpus}", f"--child={job}"]
        started = time.perf_counter()
        words[job] = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()
        seconds[job] = time.perf_counter() - started
        print(f"{job}: {seconds[job]:.1f} s", file=sys.stderr)

    gensim = min((taken for job, taken in seconds.items() if job.startswith("gensim")), default=None)
    print(f"{arguments.corpus}, {CORES} cores.\n")
    print("| job | seconds | times as fast as gensim | most changed |\n| --- | ---: | ---: | --- |")
    for job, taken in seconds.items():
        print(f"| {job} | {taken:.1f} | {f'{gensim / taken:.1f}' if gensim else ''} | {words[job]} |")


if __name__ == "__main__":
    main()

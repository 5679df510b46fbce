"""Time the whole job, from the folder of UN speeches to the ranked list, with timevec and with gensim.

    python benchmarks/whole_job.py DATA

Each job runs in a fresh process on all cores, imports included. gensim is run in two ways, and the faster counts.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import psutil

CORES = len(psutil.Process().cpu_affinity()) if hasattr(psutil.Process, "cpu_affinity") else os.cpu_count()
TOP = 10

_SENTENCE_END = re.compile(r"[.!?]\s")
_WORD = re.compile(r"\w+(?:-\w+)*")


def tokenise(speeches: list[Path], path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        for speech in speeches:
            sentences = _SENTENCE_END.split(speech.read_text(encoding="utf-8-sig").lower())
            file.writelines(" ".join(_WORD.findall(sentence)) + "\n" for sentence in sentences)


def gensim_job(folder: Path, period: int, side_by_side: bool) -> list[str]:
    speeches: dict[int, list[Path]] = {}
    for speech in sorted(folder.rglob("*.txt")):
        speeches.setdefault(int(speech.stem[-4:]) // period * period, []).append(speech)
    with tempfile.TemporaryDirectory() as scratch:
        paths = [Path(scratch, f"{start}.txt") for start in sorted(speeches)]
        with ProcessPoolExecutor(CORES) as pool:
            list(pool.map(tokenise, [speeches[start] for start in sorted(speeches)], paths))
        import gensim_recipe

        periods = gensim_recipe.procrustes(gensim_recipe.train_periods(paths, CORES, 1, side_by_side=side_by_side))
    return list(gensim_recipe.ranked(periods[0], periods[-1]).index[:TOP])


def procrustes_job(folder: Path, period: int) -> list[str]:
    import timevec as tv

    model = tv.baselines.aligned(tv.Corpus.from_folder(folder, period=period), progress=False)
    return list(model.most_changed(TOP, model.periods[0], model.periods[-1]).index)


def default_job(folder: Path, period: int) -> list[str]:
    import timevec as tv

    return list(tv.TimeWord2Vec(tv.Corpus.from_folder(folder, period=period), progress=False).most_changed(TOP).index)


JOBS = {
    "timevec": default_job,
    "timevec-procrustes": procrustes_job,
    "gensim-side-by-side": partial(gensim_job, side_by_side=True),
    "gensim-in-turn": partial(gensim_job, side_by_side=False),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the data folder")
    parser.add_argument("--period", type=int, default=10, help="years in a period (default: 10)")
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=list(JOBS), metavar="NAME", help=", ".join(JOBS))
    parser.add_argument("--child", choices=JOBS, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    folder = arguments.data / "un-general-debate"
    if not folder.is_dir():
        parser.error(f"{folder} is not a folder; data/README.md says how to make the data folder")
    if arguments.child:
        print(", ".join(JOBS[arguments.child](folder, arguments.period)))
        return

    for speech in folder.rglob("*.txt"):
        speech.read_bytes()  # so that the first job does not pay for the disk
    seconds, words = {}, {}
    for job in arguments.jobs:
        command = [sys.executable, __file__, arguments.data, f"--period={arguments.period}", f"--child={job}"]
        started = time.perf_counter()
        words[job] = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()
        seconds[job] = time.perf_counter() - started
        print(f"{job}: {seconds[job]:.1f} s", file=sys.stderr)

    gensim = min((taken for job, taken in seconds.items() if job.startswith("gensim")), default=None)
    print(f"Periods of {arguments.period} years, {CORES} cores.\n")
    print("| job | seconds | times as fast as gensim | most changed |\n| --- | ---: | ---: | --- |")
    for job, taken in seconds.items():
        print(f"| {job} | {taken:.1f} | {f'{gensim / taken:.1f}' if gensim else ''} | {words[job]} |")


if __name__ == "__main__":
    main()

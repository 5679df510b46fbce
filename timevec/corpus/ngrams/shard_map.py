"""Runs a pass over shards, keeping each finished shard so that a killed run resumes."""

import getpass
import hashlib
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from timevec.corpus.ngrams.shards import Scan
from timevec.support.parcels import require_visible
from timevec.support.progress import progress_bar
from timevec.support.saving import FilePath, protect
from timevec.support.tasks import Runner, scratch

_SECONDS_WORTH_KEEPING = 10


@contextmanager
def shard_folder(work_folder: FilePath | None, job: object) -> Iterator[Path]:
    """Yield a private folder for finished shards, which is the same whenever ``job`` has the same repr.

    It is removed at the end. After a failure it stays if it holds any, unless it is in the temporary folder and they
    are only a moment's work.
    """
    user = os.getuid() if hasattr(os, "getuid") else getpass.getuser()
    folder = scratch(work_folder) / f"timevec-ngrams-{_digest(user, job)}"
    is_resumed, started = folder.exists(), time.monotonic()
    folder.mkdir(0o700, exist_ok=True)
    # The name can be guessed. A network file system may rename users, so a new file shows who we are there.
    with tempfile.TemporaryFile(dir=folder) as ours:
        if folder.lstat().st_uid != os.fstat(ours.fileno()).st_uid:
            raise PermissionError(f"{folder} belongs to another user; choose another place with work_folder=")
    with suppress(OSError):  # an earlier release may have left it open, and not every file system has modes
        folder.chmod(0o700)
    try:
        yield folder
    except BaseException as error:
        is_wanted = work_folder is not None or is_resumed or time.monotonic() - started > _SECONDS_WORTH_KEEPING
        if is_wanted and any(folder.glob("*.shard")):
            error.add_note(f"Finished shards are kept in {folder}, and the same call will resume from them.")
        else:
            shutil.rmtree(folder, ignore_errors=True)
        raise
    shutil.rmtree(folder, ignore_errors=True)


def map_shards(scan: Scan, shards: list[Path], folder: Path, runner: Runner, label: str | None) -> list[Path]:
    """Run ``scan`` on each shard that has no output yet, and return all outputs. ``label`` names the progress bar."""
    fingerprint, sizes, outputs = scan.fingerprint(), {}, {}
    for shard in shards:
        protect(shard)  # which other processes may read
        stat = shard.stat()
        sizes[shard] = stat.st_size
        outputs[shard] = folder / f"{_digest(fingerprint, str(shard), stat.st_size, stat.st_mtime_ns)}.shard"
    # With the largest first, no worker is left with a long shard at the end.
    waiting = sorted((shard for shard in shards if not outputs[shard].exists()), key=lambda shard: -sizes[shard])

    def run(paths: tuple[Path, Path]) -> Path:
        require_visible(paths[0], "keep the shards")
        scan(*paths)
        return paths[0]

    total = sum(sizes.values())
    done = total - sum(sizes[shard] for shard in waiting)
    with progress_bar(label or "", "bytes", total=total, initial=done, delay=3, shown=label is not None) as bar:
        for shard in runner.map(run, [(shard, outputs[shard]) for shard in waiting]):
            bar.update(sizes[shard])
    return list(outputs.values())


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:24]

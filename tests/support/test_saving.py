import os
import subprocess
import sys
import time
from contextlib import contextmanager

import numpy as np
import pytest

from timevec.support import array_file, saving

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX locks, links or permissions")

SLOW_SAVE = """
import os, sys
from timevec.support import saving
if sys.argv[2] == "named":
    vars(os).pop("O_TMPFILE", None)
with saving.replacing(sys.argv[1]) as file:
    file.write(b"new" * 100_000)
    print(flush=True)
    sys.stdin.read()
"""


@contextmanager
def half_saved(path, draft):
    """Yield a process that is in the middle of a save, which it finishes when the block ends."""
    command = [sys.executable, "-c", SLOW_SAVE, path, draft]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline()
        yield process


def save(path, content=b"other", kind=None):
    with saving.replacing(path, kind) as file:
        file.write(content)


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def test_a_killed_save_leaves_nothing_where_files_can_be_nameless(tmp_path):
    if (descriptor := saving._open_nameless(tmp_path, 0o600)) is None:
        pytest.skip("this file system has no nameless files")
    os.close(descriptor)
    save(tmp_path / "file", b"old")
    with half_saved(tmp_path / "file", "nameless") as process:
        process.kill()
        process.wait()
    assert (names_in(tmp_path), (tmp_path / "file").read_bytes()) == (["file"], b"old")


@posix
def test_elsewhere_the_next_save_clears_a_dead_draft_and_spares_a_living_one(tmp_path):
    with half_saved(tmp_path / "living", "named"):
        (living,) = names_in(tmp_path)
        with half_saved(tmp_path / "dead", "named") as process:
            process.kill()
            process.wait()
        assert len(names_in(tmp_path)) == 2
        os.utime(tmp_path / living, (0, 0))
        save(tmp_path / "next")
        assert names_in(tmp_path) == [living, "next"]
    assert names_in(tmp_path) == ["living", "next"]
    assert (tmp_path / "living").read_bytes() == b"new" * 100_000


@posix
def test_drafts_of_other_hosts_are_given_a_day_and_other_files_are_left(tmp_path):
    ages = {".timevec-0123456789ab.elsewhere": 3600, ".timevec-ba9876543210.model": 10**6, ".timevec-notes": 10**6}
    for name, age in ages.items():
        (tmp_path / name).write_text("content")
        os.utime(tmp_path / name, (time.time() - age,) * 2)
    save(tmp_path / "next")
    assert names_in(tmp_path) == [".timevec-0123456789ab.elsewhere", ".timevec-notes", "next"]


@pytest.mark.parametrize("nameless", [True, False])
def test_an_interrupted_save_leaves_only_the_old_file(tmp_path, monkeypatch, nameless):
    if not nameless:
        monkeypatch.delattr(os, "O_TMPFILE", raising=False)
    save(tmp_path / "file", b"old")
    with pytest.raises(KeyboardInterrupt), saving.replacing(tmp_path / "file") as file:
        file.write(b"new")
        raise KeyboardInterrupt
    assert (names_in(tmp_path), (tmp_path / "file").read_bytes()) == (["file"], b"old")


def test_a_read_only_file_is_not_replaced(tmp_path):
    save(tmp_path / "file", b"old")
    (tmp_path / "file").chmod(0o444)
    with pytest.raises(PermissionError, match="file: it is read-only"):
        array_file.write(tmp_path / "file", "model", 2, {}, {"a": np.zeros(2)})
    assert (tmp_path / "file").read_bytes() == b"old"


@posix
def test_a_link_stays_a_link_and_a_protected_file_is_known_under_any_name(tmp_path):
    save(tmp_path / "file", b"old")
    saving.protect(tmp_path / "file", "model")
    (tmp_path / "soft").symlink_to("file")
    (tmp_path / "hard").hardlink_to(tmp_path / "file")
    for name in ("file", "soft", "hard"):
        with pytest.raises(FileExistsError, match="would replace your model"):
            save(tmp_path / name)
    save(tmp_path / "soft", b"new", "model")
    assert (tmp_path / "soft").is_symlink()
    assert (tmp_path / "file").read_bytes() == b"new"


def test_the_name_of_a_folder_does_not_become_a_file(tmp_path):
    with pytest.raises(OSError, match="it is a folder"), saving.replacing(f"{tmp_path}/models/"):
        pass

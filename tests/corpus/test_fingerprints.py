"""Corpora that were split by different functions do not pass for one reading, whatever the functions are called."""

import os
import re
import subprocess
import sys
from functools import cache, partial

import pytest

from timevec import Corpus
from timevec.corpus.fingerprints import fingerprint
from timevec.corpus.rules import Rules, common_rules

pytestmark = pytest.mark.filterwarnings("error")

FUNCTION = """
STOP = {"the", "of", "a", "and"}
def words(text): return re.findall(r"\\w+", text)
def split(text): return [word for word in words(text) if word not in STOP and word not in {"x", "y", "z"}]
"""


def read(tokenizer):
    return Corpus([(1990, "The mill2 the van")], tokenizer=tokenizer)


def without(*stop):
    return lambda text: [word for word in text.split() if word not in stop]


def defined(source):
    exec(source, names := {"re": re})
    return names["split"]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (lambda text: text.split(), lambda text: text.lower().split()),
        (lambda text: text.split()[1:], lambda text: text.split()[:1]),
        (
            lambda text: [w for w in text.split() if w.isalpha()],
            lambda text: [w for w in text.split() if not w.isalpha()],
        ),
        (without("the"), without("mill")),
        (cache(without("the")), cache(without("mill"))),
        (partial(re.findall, r"\w+"), partial(re.findall, r"\S+")),
        (re.compile(r"\w+").findall, re.compile(r"\S+").findall),
        (defined(FUNCTION), defined(FUNCTION.replace('"of"', '"mill"'))),
        (defined(FUNCTION), defined(FUNCTION.replace("w+", "S+"))),
    ],
)
def test_different_functions_of_one_name_are_told_apart(one, other):
    assert read(one).rules != read(other).rules
    with pytest.warns(UserWarning, match="split by different functions"):
        Corpus.concat([read(one), read(other)])
    assert Corpus.concat([read(one), read(one)]).rules == read(one).rules


def test_the_same_function_passes_in_a_later_process(tmp_path):
    script = f"import re, timevec\n{FUNCTION}\ntimevec.Corpus([(1991, 'Mill')], tokenizer=split).save('a.corpus')"
    paths = os.pathsep.join(map(os.path.abspath, sys.path))
    environment = os.environ | {"PYTHONHASHSEED": "7", "PYTHONPATH": paths}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, check=True)
    assert Corpus.concat([Corpus.load(tmp_path / "a.corpus"), read(defined(FUNCTION))]).periods == [1990, 1991]
    assert fingerprint(lambda text: text.split()) == fingerprint(lambda line: line.split())


def test_rules_that_were_saved_with_only_a_name_are_compared_by_it():
    rules = read(lambda text: text.split()).rules
    older = Rules.from_json({name: value for name, value in rules.to_json().items() if name != "fingerprint"})
    assert common_rules([older, rules]) == older
    with pytest.warns(UserWarning, match="no telling"):
        common_rules([older, read(str.split).rules])

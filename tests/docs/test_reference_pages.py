"""The pages that list names and defaults say what the code does."""

import ast
import inspect
import re
import runpy
from pathlib import Path

import timevec as tv
from timevec.model.gensim_surface import FIXED_PARAMETERS

ROOT = Path(__file__).parents[2]


def test_the_api_reference_is_up_to_date():
    page = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    assert page == runpy.run_path(ROOT / "tools/api_reference.py")["render"](), "run: python tools/api_reference.py"
    assert [name for name in tv.__all__ if f"`tv.{name}" not in page] == []


def test_the_training_page_gives_every_parameter_its_real_default():
    page = (ROOT / "docs/training.md").read_text(encoding="utf-8")
    table = page.partition("## Parameters")[2].partition("\n## ")[0]
    in_rows = re.findall(r"^\| `(\w+)` \| `(.+?)` \|", table, re.MULTILINE)
    in_prose = re.findall(r"`(\w+)=(.+?)`", table)
    listed = {name: ast.literal_eval(value) for name, value in in_rows + in_prose}
    parameters = inspect.signature(tv.TimeWord2Vec).parameters
    assert listed == {name: parameters[name].default for name in parameters.keys() - {"corpus", "others"}}
    assert [name for name in FIXED_PARAMETERS if f"`{name}" not in page] == []

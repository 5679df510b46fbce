import json
import re
from pathlib import Path

import nbformat
from nbclient import NotebookClient

import timevec as tv

TUTORIAL = Path(__file__).parents[2] / "examples" / "tutorial.ipynb"


def test_the_tutorial_runs_from_a_table_to_a_finding(tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND", raising=False)
    notebook = nbformat.read(TUTORIAL, as_version=4)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("image/png" in output.get("data", {}) for output in outputs) == 6
    assert [output["text"] for output in outputs if "Warning" in output.get("text", "")] == []
    model = tv.load(tmp_path / "addresses.model")
    word = model.most_changed(1, max_q=0.05).index[0]
    assert any(output.get("text", "").lower().count(word) >= 6 for output in outputs)
    page = (tmp_path / "addresses.html").read_text(encoding="utf-8")
    assert model.row(word) in json.loads(re.search(r'"listed":(\[.*?\])', page)[1])

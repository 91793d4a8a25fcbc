import re

import nbclient
import nbformat
import onnx
import pytest
from conftest import PROJECT
from test_profile import network


@pytest.mark.filterwarnings("ignore")
def test_the_notebook_finds_a_block_and_gives_a_verdict(tmp_path):
    """It downloads its two models."""
    notebook = nbformat.read(PROJECT / "python/examples/slowest_block.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=tmp_path, timeout=600)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    pages = [
        output["data"]["text/html"] for output in outputs if "text/html" in output.get("data", {})
    ]
    assert "With the profiler off" in pages[0]
    assert re.search(r"<td[^>]*>(attention|intermediate|output)", pages[1])
    assert "MatMul" in pages[-1]


def test_the_manuals_examples_run():
    onnx.save(network(("batch_size", "sequence_length")), "model.onnx")
    manual = (PROJECT / "docs/python.md").read_text(encoding="utf-8")
    blocks, names = re.findall(r"```python\n(.*?)```", manual, re.DOTALL), {}
    for block in blocks:
        exec(block.replace('"fixtures/', f'"{PROJECT.as_posix()}/fixtures/'), names)
    assert len(blocks) > 2
    assert len(names["frame"]) == 2

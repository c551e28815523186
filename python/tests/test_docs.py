"""The examples, the docstrings and the code in the manual all check themselves."""

import doctest
import importlib
import re
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).resolve().parents[1]


@pytest.mark.parametrize("example", sorted(PACKAGE.glob("examples/*.py")), ids=lambda own: own.stem)
def test_example(example):
    subprocess.run([sys.executable, example], check=True, timeout=300)


@pytest.mark.parametrize("module", ["", "._models", "._control", ".torch"])
def test_docstrings(module):
    failed, attempted = doctest.testmod(importlib.import_module("dp_engine" + module))
    assert attempted and not failed


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_manual(page):
    blocks = re.findall("```python\n(.*?)```", (PACKAGE.parent / page).read_text("utf-8"), re.S)
    assert blocks
    exec("\n".join(blocks), {})

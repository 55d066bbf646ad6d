import doctest
import importlib.util
import re
import subprocess
import sys
from pathlib import Path

import lagno
import pytest

PAGES = sorted(Path(__file__).parents[2].glob("docs/*/python.md"))
EXAMPLES = [example for page in PAGES for example in re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)]


@pytest.mark.parametrize("example", EXAMPLES, ids=range(len(EXAMPLES)))
def test_an_example_runs(example, tmp_path):
    if "import ray" in example and importlib.util.find_spec("ray") is None:
        pytest.skip("Ray is not installed")
    calls = [f"{name}()" for name in re.findall(r"^def (test_\w+)", example, re.MULTILINE)]
    (tmp_path / "example.py").write_text("\n".join([example, *calls]))
    subprocess.run([sys.executable, "example.py"], cwd=tmp_path, check=True)


def test_the_packages_own_example_runs():
    assert doctest.testmod(lagno) == (0, 4)

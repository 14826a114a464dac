"""Build the wheels of a trained pipeline and of the plugin, side by side.

The plugin is not on PyPI. Shipped alone, the pipeline's wheel would have pip look there.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from spacy.cli.package import package

from .command import run
from .corpora import ROOT


def main(model: Path, output: Path, name: str, version: str) -> None:
    output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        plugin, pipelines = Path(scratch, "plugin"), Path(scratch, "pipelines")
        # A copy, since setuptools would also pack what earlier builds left in build/.
        shutil.copytree(ROOT / "spacy_docrel", plugin / "spacy_docrel")
        for file in ("setup.cfg", "docrel_launcher.py", "pyproject.toml", "README.md", "LICENSE"):
            shutil.copy(ROOT / file, plugin)
        pipelines.mkdir()
        package(model, pipelines, name=name, version=version, create_sdist=False, silent=False)
        for source in (plugin, *pipelines.iterdir()):
            # Isolation would download setuptools, and the project has to run offline.
            command = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--quiet"]
            subprocess.run([*command, "--outdir", output, source], check=True)
    print(f"Install both wheels together: pip install {output}/*.whl")


if __name__ == "__main__":
    run(main)

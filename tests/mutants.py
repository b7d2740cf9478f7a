"""Mutation testing of compiler/ by tests/compiler/, with mutmut. `make mutants` runs this.

mutmut wants each module at the path of its name, so the package is first laid out in FOLDER.
"""

import argparse
import json
import random
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[1]
TARGET = 0.9
LAYOUT = {
    "app": "canonlog",
    "compiler": "canonlog/compiler",
    "domains": "canonlog/domains",
    "engine": "canonlog/engine",
    "tests/compiler": "tests/compiler",
    "tests/support": "tests/support",
}
SETTINGS = """
[tool.mutmut]
source_paths = ["canonlog"]
only_mutate = ["canonlog/compiler/*"]
use_git_change_detection = false
pytest_add_cli_args = ["--import-mode=importlib", "--assert=plain", "--tb=no", "-p", "no:hypothesispytest", "-p", "no:cacheprovider"]

[tool.pytest.ini_options]
pythonpath = ["."]
"""  # noqa: E501
# Quick to run, and enough to have mutmut write every mutant and learn which tests reach each.
FIRST = "canonlog.compiler.schema.x_bare__mutmut_1"


def lay_out(folder):
    for source, place in LAYOUT.items():
        skipped = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / source, folder / place, ignore=skipped, dirs_exist_ok=True)
    (folder / "pyproject.toml").write_text(SETTINGS)


def mutmut(folder, *names, workers):
    command = [sys.executable, "-m", "mutmut", "run", "--max-children", str(workers), *names]
    subprocess.run(command, cwd=folder, check=True)


def exit_codes(folder):
    files = sorted((folder / "mutants").rglob("*.py.meta"))
    found = (json.loads(file.read_text())["exit_code_by_key"] for file in files)
    return {name: code for codes in found for name, code in codes.items()}


def main():
    from mutmut.stats import status_by_exit_code

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sample", type=int, help="test this many mutants, not all")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--workers", type=int, default=1)
    options = parser.parse_args()

    lay_out(options.folder)
    mutmut(options.folder, FIRST, workers=1)
    everyone = sorted(exit_codes(options.folder))
    sample = options.sample and random.Random(options.seed).sample(everyone, options.sample)
    mutmut(options.folder, *sample or (), workers=options.workers)

    codes = exit_codes(options.folder)
    tally = Counter(status_by_exit_code[codes[name]] for name in sample or everyone)
    share = tally["killed"] / tally.total()
    print(f"{share:.1%} killed, of {tally.total():,} tested among {len(everyone):,}: {dict(tally)}")
    print(f"`mutmut results` and `mutmut show NAME` in {options.folder} list the survivors")
    return share >= TARGET


if __name__ == "__main__":
    sys.exit(not main())

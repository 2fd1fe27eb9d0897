"""Copies a build's compile commands for clang-tidy, with one command for each file.

    lint_commands.py BUILD_FOLDER LINT_FOLDER

A kernel has a command for each instruction set. The AVX2 one stands for them all.
"""

import json
import sys
from pathlib import Path

source, target = (Path(folder) / "compile_commands.json" for folder in sys.argv[1:])
commands = sorted(json.loads(source.read_text()), key=lambda c: "-DISA=avx2" in c["command"])
last_of_each_file = {command["file"]: command for command in commands}
target.parent.mkdir(exist_ok=True)
target.write_text(json.dumps(list(last_of_each_file.values())))

"""Runs the fuzzers side by side. They lie beside $TENSORD, and keep their files in fuzz/ there."""

import argparse
import hashlib
import os
import re
import subprocess
import sys
from pathlib import Path

from seeds import dictionary, seeds

from tests.support.harness import BINARY, Server

BUILD = Path(BINARY).parent
TARGETS = ["json", "formats", "request", "program", "csv", "table", "image", "gzip", "zarr"]
HANG_SECONDS = 30


def lay_out(folder, target, ops):
    """The corpus is kept, so each run carries on from the last."""
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    for seed in seeds(target, ops):
        (folder / "corpus" / f"seed-{hashlib.sha1(seed).hexdigest()}").write_bytes(seed)
    escaped = ("".join(f"\\x{byte:02x}" for byte in word) for word in dictionary(target, ops))
    (folder / "dictionary").write_text("".join(f'"{word}"\n' for word in escaped))


def start(target, seconds, seed, ops):
    folder = BUILD / "fuzz" / target
    lay_out(folder, target, ops)
    flags = {
        "max_total_time": seconds,
        "seed": seed,
        "timeout": HANG_SECONDS,
        "max_len": 4096,
        "dict": folder / "dictionary",
        "artifact_prefix": f"{folder}/",
        "entropic_scale_per_exec_time": 1,
        "reload": 0,
    }
    command = [BUILD / f"fuzz_{target}", *(f"-{name}={value}" for name, value in flags.items())]
    with (folder / "log").open("w") as log:
        return subprocess.Popen([*command, folder / "corpus"], stdout=log, stderr=log)


def report(target, process):
    """Waits for a fuzzer. True if it found nothing."""
    before = os.times().children_user
    status = process.wait()
    cpu = os.times().children_user - before
    log = (BUILD / "fuzz" / target / "log").read_text(errors="replace")
    progress = list(re.finditer(r"^#(\d+)\t\w+ +cov: (\d+) .*\n", log, re.MULTILINE))
    if status == 0:
        runs, edges = progress[-1].groups()
        print(f"{target}: no finding in {runs} runs and {cpu:.0f} s of CPU, over {edges} edges")
    else:
        print(f"{target}: FAILED\n{log[progress[-1].end() if progress else 0 :]}")
    return status == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seconds", type=int)
    parser.add_argument("targets", nargs="*", help=" ".join(TARGETS))
    parser.add_argument("--seed", type=int, default=0, help="0 draws one")
    options = parser.parse_args()
    if options.seconds < 1 or not set(options.targets) <= set(TARGETS):
        parser.error(f"expected 1 second or more, and any of: {' '.join(TARGETS)}")
    with Server() as server:
        ops = server.send("GET", "/ops").json()["ops"]
    running = {
        target: start(target, options.seconds, options.seed, ops)
        for target in options.targets or TARGETS
    }
    verdicts = [report(target, process) for target, process in running.items()]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())

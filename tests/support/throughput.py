"""Measures a route under wrk's load."""

import re
import subprocess
import sys
import tempfile
from typing import NamedTuple

from tests.support.harness import USUAL_HEADERS


class Load(NamedTuple):
    requests: int
    seconds_each: float


def apply_load(url: str, body: bytes) -> Load:
    """Repeats a JSON POST over 32 keep-alive connections. Exits if any request fails."""
    with tempfile.NamedTemporaryFile("w", suffix=".lua") as script:
        script.write('wrk.method="POST"\n')
        for name, value in (USUAL_HEADERS | {"Content-Type": "application/json"}).items():
            script.write(f'wrk.headers["{name}"]="{value}"\n')
        script.write(f"wrk.body=[==[{body.decode()}]==]\n")
        script.flush()
        command = ["wrk", "-t1", "-c32", "-d2s", "-s", script.name, url]
        report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    if "Non-2xx" in report or "Socket errors" in report:
        sys.exit(report)
    requests = int(re.search(r"(\d+) requests in", report)[1])
    return Load(requests, 1 / float(re.search(r"Requests/sec:\s+([\d.]+)", report)[1]))

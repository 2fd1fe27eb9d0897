"""A look at a running server's state, and a wait for it to change."""

import os
import re
import time
from pathlib import Path


def scrape(client):
    """From each series, less its prefix, to its value."""
    text = client.send("GET", "/metrics").body.decode()
    samples = re.findall(r"^tensord_(.+) (\S+)$", text, re.MULTILINE)
    assert len(dict(samples)) == len(samples), "a series repeats"
    return {series: float(value) for series, value in samples}


def metric(client, name):
    """A series with labels is not served until it has counted something. Any other must be."""
    metrics = scrape(client)
    return metrics.get(name, 0) if "{" in name else metrics[name]


def wait_until(condition, seconds=60):
    end = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < end, f"it did not happen within {seconds} seconds"
        time.sleep(0.02)


def memory_of(process, field):
    """Bytes, for VmRSS or VmHWM."""
    status = Path(f"/proc/{process.pid}/status").read_text()
    return 1024 * int(re.search(rf"{field}:\s+(\d+)", status)[1])


def cpu_seconds(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(") ")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def open_files(process):
    return len(list(Path(f"/proc/{process.pid}/fd").iterdir()))

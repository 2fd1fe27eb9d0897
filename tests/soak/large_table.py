"""Streams a table of over ten times --max-memory, and watches the server's resident size."""

import sys
import tempfile
import time

from tests.programs.outputs import difference, in_tensord
from tests.support.harness import Server
from tests.support.probes import memory_of
from tests.support.readings import PROGRAMS, TOO_LARGE, store_readings

MIB = 1 << 20
BUDGET, SLACK = 64 * MIB, 64 * MIB
ROWS = 5_600_000


def fault_of_refusal(server, code, op):
    reply = server.send("POST", "/run", {"code": code})
    is_right = reply.status == 413 and reply.json()["detail"].startswith(f"{op} cannot run")
    return None if is_right else f"{reply.status} {reply.body[:200]!r}"


def main():
    faults = []
    with (
        tempfile.TemporaryDirectory() as folder,
        Server("--store", f"{folder}/table.db", "--max-memory", str(BUDGET)) as tight,
        Server("--store", f"{folder}/copy.db", "--max-memory", "4G") as roomy,
    ):
        store_readings([tight, roomy], ROWS)
        for name, code in PROGRAMS.items():
            start = time.perf_counter()
            got = in_tensord(tight, code)
            seconds = time.perf_counter() - start
            faults.append(difference(got, in_tensord(roomy, code)))
            print(f"{name:36} {seconds:6.2f} s  {faults[-1] or 'right'}", flush=True)
        for code, op in TOO_LARGE.items():
            faults.append(fault_of_refusal(tight, code, op))
            print(f"{code:46} {faults[-1] or 'refused'}", flush=True)
        peak = memory_of(tight.process, "VmHWM")
    print(f"{ROWS} rows under a budget of {BUDGET // MIB}M: at most {peak // MIB}M resident")
    return any(faults) or peak > BUDGET + SLACK


if __name__ == "__main__":
    sys.exit(main())

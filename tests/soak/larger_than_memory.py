"""Streams a variable of over ten times --max-memory, and watches the server's resident size."""

import sys
import tempfile
import time

from tests.support.cube import PROGRAMS, fault_of, store_cube
from tests.support.harness import Server
from tests.support.probes import memory_of

MIB = 1 << 20
BUDGET, SLACK = 64 * MIB, 64 * MIB


def main():
    with tempfile.TemporaryDirectory() as folder:
        flags = "--store", f"{folder}/cube.db", "--max-memory", str(BUDGET)
        with Server(*flags) as server:
            cube, faults = store_cube(server, 21_600), 0
            for name, code in PROGRAMS.items():
                start = time.perf_counter()
                server.succeed("POST", "/run?layout=b64", {"code": code})
                seconds = time.perf_counter() - start
                fault = fault_of(server, code, cube)
                faults += fault is not None
                print(f"{name:28} {seconds:6.2f} s  {fault or 'right'}", flush=True)
            peak = memory_of(server.process, "VmHWM")
    print(
        f"{cube.nbytes // MIB}M under a budget of {BUDGET // MIB}M: at most {peak // MIB}M resident"
    )
    return faults > 0 or peak > BUDGET + SLACK


if __name__ == "__main__":
    sys.exit(main())

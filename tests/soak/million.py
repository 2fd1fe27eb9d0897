"""A million mixed requests, refused and abandoned ones among them.

Every request whose client waits must get its answer, and memory and open files must stay flat.
"""

import random
import sys
from concurrent.futures import ProcessPoolExecutor

from tests.support.harness import Server
from tests.support.probes import memory_of, metric, open_files, wait_until
from tests.support.wire import Wire, long_run, request_bytes

ROUNDS, REQUESTS, CLIENTS = 10, 100_000, 8
MAX_GROWTH = 8_000_000  # bytes, between the halves of the run: freed pages are kept for a while

GRAPH = {"nodes": {"m": {"op": "mean", "input": {"variable": "v"}}}}
WIDE = {"input": {"op": "ones", "shape": [300_000]}}

# Weight, request, status, and a part of the answer.
WAITED = [
    (300, request_bytes("POST", "/mean", {"input": [[1, 2], [3, 4]]}), 200, b"2.5"),
    (100, request_bytes("POST", "/unique", {"x": ["a", "b", "a"]}), 200, b'["a","b"]'),
    (100, request_bytes("GET", "/healthz"), 200, b"ok"),
    (100, request_bytes("GET", "/graphs/g/run"), 200, b"2.0"),
    (50, request_bytes("GET", "/variables/v?slice=1:"), 200, b"[2.0,3.0]"),
    (50, request_bytes("POST", "/sum", WIDE), 200, b"300000.0"),
    (5, request_bytes("POST", "/append", {"name": "w", "value": 1, "keep_last": 9}), 200, b"w"),
    (2, request_bytes("POST", "/sum", {"input": [1] * 60_000}), 200, b"60000.0"),
    (1, request_bytes("GET", "/metrics"), 200, b"tensord_"),
    (80, request_bytes("POST", "/mean", b'{"input":[1,'), 400, b"bad_json"),
    (80, request_bytes("POST", "/mean", {"input": [[1], [2, 3]]}), 422, b"bad_shape"),
    (40, request_bytes("GET", "/variables/none"), 404, b"not_found"),
    (40, request_bytes("POST", "/zeros", {"shape": [10**6, 10**6]}), 413, b"too_large"),
    (40, request_bytes("GET", "/ops", headers="Origin: http://other\r\n"), 403, b"forbidden"),
    (1, request_bytes("POST", "/mean", b" " * 300_000), 413, b"max-body"),
]
ABANDONED = [
    (4, b"POST /mean HTTP/1.1\r\nHost: loc"),
    (4, request_bytes("POST", "/mean", b'{"input":[1,', 1000)),
    (2, request_bytes("POST", "/mean", b'{"input":[1,', 200_000)),
    (2, request_bytes("POST", "/ones", {"shape": [100_000]})),
    (0.02, request_bytes("POST", "/run", long_run(50))),
]


def client(port, seed):
    mix, wire = WAITED + ABANDONED, Wire(port)
    weights = [entry[0] for entry in mix]
    for _, request, *expected in random.Random(seed).choices(mix, weights, k=REQUESTS // CLIENTS):
        if not expected:
            Wire(port).write(request).close()
            continue
        status, body = wire.write(request).read_reply()
        assert status == expected[0] and expected[1] in body, (request[:60], status, body[:200])
    wire.close()


def main():
    samples = []
    with ProcessPoolExecutor(CLIENTS) as pool, Server("--max-body", "256K") as server:
        for path, body in ("/variables/v", [1, 2, 3]), ("/variables/w", [1]), ("/graphs/g", GRAPH):
            assert server.send("PUT", path, body).status == 201
        for done in range(1, ROUNDS + 1):
            server.connection.close()  # before the clients fork, or they would keep it open
            seeds = range(done * CLIENTS, (done + 1) * CLIENTS)
            list(pool.map(client, [server.port] * CLIENTS, seeds))
            wait_until(lambda: metric(server, "connections") == 1)
            resident, files = memory_of(server.process, "VmRSS"), open_files(server.process)
            samples.append((resident, files))
            print(
                f"{done * REQUESTS:9} requests {resident / 1e6:7.1f} MB {files:4} files", flush=True
            )
    early, late = samples[1 : ROUNDS // 2], samples[ROUNDS // 2 :]
    growth = max(late)[0] - max(early)[0]
    print(f"memory grew by {growth / 1e6:.1f} MB, of {MAX_GROWTH / 1e6:.0f} allowed")
    return growth > MAX_GROWTH or len({files for _, files in samples}) > 1


if __name__ == "__main__":
    sys.exit(main())

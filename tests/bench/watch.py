"""Times an append, from its sending until the last of 1,000 watchers has the new result.

Exits 1 if any round passes 100 ms. The store is a file, so the commit's flush is included, as is
the time that this one thread takes to read 1,000 sockets.
"""

import json
import resource
import select
import socket
import statistics
import sys
import time

from tests.support.harness import Server
from tests.support.probes import metric
from tests.support.wire import Wire, request_bytes

TARGET, WATCHERS, ROUNDS, ROWS = 0.1, 1000, 30, 10_000
GRAPH = {
    "nodes": {
        "k": {"op": "placeholder"},
        "scaled": {"op": "multiply", "x": {"variable": "v", "slice": "-100:"}, "y": {"ref": "k"}},
        "total": {"op": "sum", "input": {"variable": "v"}},
    }
}


def receive_events(poller, sockets):
    """What each watcher is sent, up to the end of an event's chunk."""
    received, waiting = dict.fromkeys(sockets, b""), len(sockets)
    while waiting:
        ready = poller.poll(30)
        assert ready, f"{waiting} watchers got nothing"
        for number, _ in ready:
            piece = sockets[number].recv(65536)
            assert piece, "a stream ended"
            received[number] += piece
            waiting -= received[number].endswith(b"\n\n\r\n")
    return received.values()


def check(received, total):
    for text in received:
        result = json.loads(text.partition(b"event: result\ndata: ")[2])
        assert result["total"]["data"] == total, result["total"]


def measure(feeds):
    with Server("--heartbeat", 3600) as server, select.epoll() as poller:
        server.send("PUT", "/variables/v", [1] * ROWS)
        server.send("PUT", "/graphs/g", GRAPH)
        sockets, writer, times = {}, Wire(server.port), []
        for i in range(WATCHERS):
            watcher = socket.create_connection(("127.0.0.1", server.port))
            watcher.sendall(request_bytes("GET", f"/graphs/g/watch?k={i % feeds}"))
            sockets[watcher.fileno()] = watcher
            poller.register(watcher, select.EPOLLIN)
        check(receive_events(poller, sockets), ROWS)
        for done in range(1, ROUNDS + 1):
            time.sleep(0.05)
            start = time.perf_counter()
            writer.write(request_bytes("POST", "/append", {"name": "v", "value": 1}))
            received = receive_events(poller, sockets)
            times.append(time.perf_counter() - start)
            assert writer.read_reply()[0] == 200
            check(received, ROWS + done)
        assert metric(server, "watch_runs_total") == feeds * (ROUNDS + 1)
        for connection in (writer, *sockets.values()):
            connection.close()
    figures = f"median {statistics.median(times) * 1e3:5.1f} ms  worst {max(times) * 1e3:5.1f} ms"
    verdict = "" if max(times) <= TARGET else "  OVER"
    print(f"{WATCHERS} watchers, {feeds:3} distinct feeds  {figures}{verdict}")
    return max(times) <= TARGET


def main():
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    met = [measure(feeds) for feeds in (1, 100)]
    return not all(met)


if __name__ == "__main__":
    sys.exit(main())

"""More work at once than the memory or the threads allow: it drains, and none of it is lost."""

import json
import math
import unittest
from contextlib import closing

from tests.support.forms import op, ref, variable
from tests.support.harness import Server
from tests.support.probes import cpu_seconds, metric, wait_until
from tests.support.wire import Wire, long_run, request_bytes

MIB = 1 << 20


def hungry(count, passes):
    """The sum of 0 to count - 1. For a while it holds two tensors, so 16 bytes for each."""
    numbers = op("range", limit=count, dtype="int64")
    for _ in range(passes):
        numbers = op("roll", input=numbers, shift=1, axis=0)
    return op("sum", input=numbers)


def triangle(count):
    return count * (count - 1) // 2


def repeats_for(seconds, nodes):
    """How many runs take that much CPU time. The threads are shared by the clock, and one build may
    be a hundred times as slow as another."""
    with Server("--store", ":memory:", "--threads", 1) as server:
        before, runs = cpu_seconds(server.process), 0
        while (spent := cpu_seconds(server.process) - before) < 0.1:
            server.succeed("POST", "/run", {"nodes": nodes, "fetch": ["out"]})
            runs += 1
    return math.ceil(runs * seconds / spent)


class BacklogCase(unittest.TestCase):
    def start(self, *flags):
        self.server = self.enterContext(Server("--store", ":memory:", *flags))

    def connect(self):
        return self.enterContext(closing(Wire(self.server.port)))

    def submit(self, nodes):
        body = {"nodes": nodes, "fetch": ["out"]}
        return self.connect().write(request_bytes("POST", "/run", body))

    def outcome(self, wire):
        """The data of the node `out`, or else the problem's code."""
        status, body = wire.read_reply()
        return json.loads(body)["out"]["data"] if status == 200 else json.loads(body)["code"]


class Memory(BacklogCase):
    THIRD = 64 * MIB // 3 // 16

    @classmethod
    def setUpClass(cls):
        passes = 2 * repeats_for(0.1, {"out": hungry(cls.THIRD, passes=2)})
        cls.passes = min(passes, 12)

    def setUp(self):
        self.start("--max-memory", "64M", "--threads", 2, "--timeout", 3600)

    def test_requests_that_each_need_a_third_of_it_all_succeed(self):
        counts = range(self.THIRD, self.THIRD + 32)
        wires = [self.submit({"out": hungry(count, self.passes)}) for count in counts]
        self.assertEqual([*map(self.outcome, wires)], [*map(triangle, counts)])
        wait_until(lambda: metric(self.server, "memory_used_bytes") < 100_000)

    def test_so_do_those_that_each_need_most_of_it(self):
        count = 48 * MIB // 16
        wires = [self.submit({"out": hungry(count, self.passes)}) for _ in range(8)]
        self.assertEqual([*map(self.outcome, wires)], [triangle(count)] * 8)

    def test_a_write_that_is_tried_again_happens_once(self):
        names = [f"v{i % 8}" for i in range(24)]
        for name in set(names):
            self.server.succeed("PUT", f"/variables/{name}?dtype=int64", 0)
        wires = []
        for name in names:
            first = op("assign_add", name=name, value=1)
            late = op("multiply", x=ref("first"), y=0)
            value = hungry(op("add", x=late, y=self.THIRD), self.passes)
            wires.append(
                self.submit({"first": first, "out": op("assign", name=name + "t", value=value)})
            )
        self.assertEqual([wire.read_reply()[0] for wire in wires], [200] * len(names))
        for name in set(names):
            nodes = {"out": op("stack", values=[variable(name), variable(name + "t")])}
            self.assertEqual(self.outcome(self.submit(nodes)), [3, triangle(self.THIRD)])

    def test_short_requests_pass_them(self):
        """The hungry ones take minutes each, so an answer shows that they were not waited for."""
        nodes = long_run(2000)["nodes"]
        nodes["held"] = op("range", limit=MIB, dtype="int64")
        nodes["sum"] = op("sum", input=op("add", x=ref("held"), y=nodes["out"]))
        self.server.succeed("PUT", "/graphs/g", {"nodes": nodes})
        self.server.succeed("GET", "/graphs/g/shapes")  # so that they share one definition
        for _ in range(24):
            self.connect().write(request_bytes("POST", "/graphs/g/run"))
        wait_until(lambda: metric(self.server, "requests_in_flight") == 25)
        wait_until(lambda: metric(self.server, "memory_used_bytes") > 40 * MIB)
        for count in [10, 30_000, 100_000, 500_000] * 3:
            reply = self.server.succeed("POST", "/identity", {"input": hungry(count, passes=0)})
            self.assertEqual(reply.json()["data"], triangle(count))
        self.assertEqual(metric(self.server, "requests_in_flight"), 25)


class Time(BacklogCase):
    def test_long_requests_end_in_the_order_that_they_came(self):
        links = 4 * repeats_for(0.8, long_run(4, size=200)["nodes"])
        self.start("--threads", 1, "--timeout", 3600)
        wires = []
        for count in range(1, 7):
            wires.append(self.submit(long_run(links, size=200)["nodes"]))
            wait_until(lambda count=count: metric(self.server, "requests_in_flight") > count)
        for count, wire in enumerate(wires[:3], 1):
            self.assertIsInstance(self.outcome(wire), int)
            self.server.connection.close()  # it may have been idle for long; it opens again
            self.assertGreaterEqual(metric(self.server, "requests_in_flight"), 7 - count)

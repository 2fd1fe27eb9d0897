"""The Python client behind a proxy that fails: it tries again, and no write happens twice."""

import email.utils
import json
import os
import time

import numpy as np

from tensord import Client
from tests.clients import test_python_client
from tests.clients.relay import HANG_UP_AFTER, LOSE_THE_ANSWER, Relay


def problem(status, code, retry_after=0):
    headers = {"Content-Type": "application/problem+json", "Retry-After": retry_after}
    return status, headers, json.dumps({"status": status, "code": code, "detail": "no"}).encode()


class RetriesTest(test_python_client.ServedTest):
    def setUp(self):
        super().setUp()
        self.relay = self.enterContext(Relay(self.server.port))
        self.client = self.enterContext(Client(self.relay.url, retries=2))

    def keys(self):
        return [seen.headers["Idempotency-Key"] for seen in self.relay.seen]

    def test_it_waits_as_long_as_it_is_asked_to(self):
        date = email.utils.formatdate(time.time() + 3.5, usegmt=True)
        self.relay.faults = [problem(503, "overloaded", 1), problem(503, "overloaded", date)]
        self.assertEqual(self.client.run("x.sum()", x=np.ones(100_000)), 100_000)
        first, second, third = self.relay.seen
        self.assertGreaterEqual(second.time - first.time, 1)
        self.assertGreaterEqual(third.time - first.time, 2)
        self.assertEqual(first.body, third.body)
        self.assertLess(len(first.body), 801_000, "the array travels as bytes")

    def test_it_gives_up(self):
        for faults, code in [
            ([problem(503, "overloaded")] * 3, "overloaded"),
            ([problem(429, "rate_limited")] * 3, "rate_limited"),
            ([problem(503, "overloaded", 3600)], "overloaded"),
            ([problem(500, "internal")], "internal"),
            ([(502, {"Content-Type": "text/html"}, b"<h1>Bad Gateway</h1>")], None),
        ]:
            self.relay.faults, self.relay.seen = list(faults), []
            error = self.error_of(self.client.variables)
            self.assertEqual((error.status, error.code), (faults[0][0], code))
            self.assertEqual(len(self.relay.seen), len(faults))

    def test_a_write_whose_answer_is_lost_happens_once(self):
        self.relay.faults = [LOSE_THE_ANSWER, problem(500, "outcome_unknown")]
        self.assertEqual(self.client.append("log", 1).shape, (1,))
        self.relay.faults = [LOSE_THE_ANSWER]
        self.assert_same(self.client.run("td.assign_add('log', x)", x=[2.0]), [3.0])
        append, run = self.keys()[::3]
        self.assertEqual(self.keys(), [append] * 3 + [run] * 2)
        self.assertNotEqual(append, run)
        self.assert_same(self.client.read("log"), [3.0])

    def test_a_lost_answer_that_is_too_long_to_replay_is_an_error(self):
        self.relay.faults = [LOSE_THE_ANSWER]
        error = self.error_of(self.client.run, "td.assign('v', x)", x=np.ones(200_000))
        self.assertIn("wrote its variables", error.detail)

    def test_an_answer_that_is_cut_short_is_not_used(self):
        self.client.write("v", [1, 2])
        self.relay.faults = [(200, {"Content-Length": 99, "Connection": "close"}, b"\x93NUMPY")]
        self.assert_same(self.client.read("v"), [1, 2])

    def test_a_full_store_takes_a_delete_without_a_key(self):
        self.client.write("v", 1)
        self.relay.faults = [problem(507, "store_full")]
        self.client.delete("v")
        self.assertEqual([bool(key) for key in self.keys()], [True, True, False])
        self.assertEqual(self.client.variables(), [])

    def test_a_connection_is_kept_and_its_loss_costs_no_retry(self):
        self.relay.faults = [None, HANG_UP_AFTER]
        with Client(self.relay.url, retries=0) as client:
            for _ in range(3):
                client.variables()
        first, second, third = (seen.port for seen in self.relay.seen)
        self.assertEqual((second == first, third == first), (True, False))

    def test_a_forked_process_has_its_own_connections(self):
        self.client.variables()
        if (child := os.fork()) == 0:
            try:
                self.client.variables()
            finally:
                os._exit(0)
        os.waitpid(child, 0)
        parents, childs = (seen.port for seen in self.relay.seen)
        self.assertNotEqual(parents, childs)

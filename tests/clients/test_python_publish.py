"""A published function answers as it does in Python."""

import functools
import json
import urllib.parse

import numpy as xp
from numpy import sqrt as root
from numpy.linalg import norm
from numpy.typing import NDArray

from tests.clients import test_python_client

FLOOR = xp.float32(0.5)
LIMITS = {"clip": (-float("inf"), 4), "axes": [0]}
WEIGHTS = xp.ones(2)


def rms(a, axis=LIMITS["axes"][0]):
    return root((a**2).mean(axis=axis))


def report(x: NDArray, scale: float = 2.0, bias=None) -> dict:
    """Uses a name of each kind."""
    parts = [xp.clip(rms(x) * scale + FLOOR, *LIMITS["clip"]) for _ in range(2)]
    return {"parts": xp.stack(parts), "norm": norm(x) if bias is None else bias}


class PublishTest(test_python_client.ServedTest):
    def test_it_takes_along_what_it_uses(self):
        remote, x = self.client.publish(report), xp.array([[3.0, 1.0], [3.0, 1.0]])
        for args, kwargs in ([x], {}), ([x, 0.5, None], {}), ([], {"bias": x, "x": 2 * x}):
            got, want = remote(*args, **kwargs), report(*args, **kwargs)
            self.assertEqual(list(got), list(want))
            for name in want:
                self.assert_same(got[name], want[name])
        self.assertRaisesRegex(TypeError, "missing a required argument: 'x'", remote)
        self.assertRaisesRegex(TypeError, "scale is a NoneType", remote, x, None)
        self.assertEqual(self.server.send("GET", "/graphs/report").body.decode(), remote.source)

    def test_a_decorated_closure_has_a_url(self):
        step = 3

        @self.client.publish
        def shifted(x, n: int = 1):
            text = """a
            b"""
            return x + n * step, len(text)

        self.assertEqual(shifted(xp.int8(1), 2), (7, 15))
        self.assertEqual(shifted.url, f"{self.server.url}/graphs/shifted/run")
        reply = self.server.send("GET", urllib.parse.urlsplit(shifted.url).path + "?x=1,2")
        self.assertEqual(json.loads(reply.body)["0"]["data"], [4, 5])
        shifted.delete()
        self.assertEqual(self.error_of(shifted, 1).code, "not_found")

    def test_an_unknown_name_is_a_variable(self):
        def total(scale: float = 1):
            return scale * readings.sum()  # noqa: F821

        self.client.write("readings", [1.0, 2.0])
        remote = self.client.publish(total, "other-name")
        self.assertEqual((remote(), remote.name), (3, "other-name"))
        with remote.watch(10) as watch:
            self.assertEqual(next(watch), 30)
            self.client.append("readings", 4)
            self.assertEqual(next(watch), 70)

    def test_text(self):
        self.assertEqual(self.client.publish("x + 1", "next")(x=[1]), [2])
        self.assertRaisesRegex(TypeError, "needs a name", self.client.publish, "x")
        self.assertIn("1 | x +\n", str(self.error_of(self.client.publish, "x +", "broken")))

    def test_an_error_shows_the_functions_line(self):
        def product(a, b):
            return a @ b

        error = self.error_of(self.client.publish(product), xp.ones(2), xp.ones(3))
        self.assertIn("  2 |     return a @ b\n", str(error))

    def test_what_cannot_be_text_is_refused(self):
        def weighted(x):
            return x @ WEIGHTS

        def advised(x):
            return x @ variables["WEIGHTS"]  # noqa: F821

        @functools.wraps(rms)
        def doubled(a):
            return 2 * rms(a)

        self.assertRaisesRegex(TypeError, r'variables\["WEIGHTS"\]', self.client.publish, weighted)
        self.client.write("WEIGHTS", WEIGHTS)
        self.assertEqual(self.client.publish(advised)([1, 2]), 3)
        self.assertRaisesRegex(TypeError, "wrapper", self.client.publish, doubled)
        self.assertRaisesRegex(TypeError, "not a function", self.client.publish, xp.add)
        self.assertRaisesRegex(TypeError, "lambda", self.client.publish, lambda x: x)

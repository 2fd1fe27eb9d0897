"""Folds of variables that are larger than memory answer as they do with room to spare."""

import contextlib
import tempfile
import unittest

import numpy as np

from tests.programs.outputs import in_tensord, store
from tests.support.forms import op, variable
from tests.support.harness import Server

BUDGET = 8 << 20

SAME_BITS = [
    "x.mean(), x.std(), x.var(ddof=1), np.ptp(x), x.argmax()",
    "x.mean(0), x.std(0), x.var(1), x.sum((0, 2)), x.argmin(0)",
    "np.nanmean(gaps), np.nanstd(gaps), np.nanargmax(gaps), gaps.sum(), gaps.argmin()",
    "(np.abs((x - x.mean()) / x.std()) > 2).sum(), (np.abs((x - x.mean(0)) / x.std(0)) > 2).sum()",
    "x.reshape(-1, 12, 60, 80).mean(0), x.reshape(-1, 12, 60, 80).std(0)[3]",
    "np.average(x, axis=1, weights=np.cos(np.arange(60) / 60)).mean(1)",
    "np.linalg.norm(x), np.linalg.norm(vectors, axis=1).max()",
    "*np.histogram(x, bins=7), np.bincount(labels), np.searchsorted([0, 1], x).sum()",
    "labels.sum(), labels.mean(), np.count_nonzero(labels), (x > 9).any()",
    "np.sort(gaps)[-3:], np.argsort(labels)[::-1][:5], np.partition(gaps, 9)[9]",
    "np.argsort(vectors, axis=0)[-2:], np.median(vectors, axis=1).max()",
    "np.argsort(-(vectors @ vectors[7]) / np.linalg.norm(vectors, axis=1))[:5]",
]

CLOSE = [
    "o = np.zeros((12, 60, 80)); np.add.at(o, np.arange(240) % 12, x); o",
    "np.add.reduceat(x, [0, 31, 59], axis=0), np.bincount(labels, weights=labels / 3)",
    "vectors.T @ vectors, np.cov(vectors.T), vectors[:, 0] @ vectors",
    "x.T.mean(2), np.einsum('tij,j->t', x, np.arange(80.0)), np.dot(x.ravel(), x.ravel())",
]


class Folds(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        rng, stack = np.random.default_rng(1), contextlib.ExitStack()
        cls.addClassCleanup(stack.close)
        count = 1_100_000
        arrays = {
            "x": rng.standard_normal((240, 60, 80)),
            "gaps": np.where(rng.random(count) < 1e-5, np.nan, rng.standard_normal(count)),
            "labels": rng.integers(0, 40, count),
            "vectors": rng.standard_normal((70_000, 32), np.float32),
        }
        assert all(array.nbytes > BUDGET for array in arrays.values())
        path = f"{stack.enter_context(tempfile.TemporaryDirectory())}/store"
        with Server("--store", path) as filler:
            store(filler, arrays)
        cls.small = stack.enter_context(Server("--store", path, "--max-memory", BUDGET))
        cls.roomy = stack.enter_context(Server("--store", ":memory:"))
        store(cls.roomy, arrays)

    def pairs(self, code):
        got, want = in_tensord(self.small, code), in_tensord(self.roomy, code)
        self.assertIsInstance(got, dict, code)
        self.assertEqual(got.keys(), want.keys())
        return [(got[name], want[name]) for name in want]

    def test_reductions_and_selections_have_the_same_bits(self):
        for code in SAME_BITS:
            for got, want in self.pairs(code):
                np.testing.assert_array_equal(got, want, code, strict=True)

    def test_segments_and_products_differ_only_by_rounding(self):
        for code in CLOSE:
            for got, want in self.pairs(code):
                slack = 64 * np.finfo(want.dtype).eps * np.abs(want).max()
                np.testing.assert_allclose(got, want, rtol=0, atol=slack, err_msg=code)

    def test_an_error_names_the_same_element(self):
        count, labels, gaps = 1_100_000, variable("labels"), variable("gaps")
        rows = op("range", limit=count, dtype="int64")
        late = op("floordiv", x=rows, y=100_000)
        falls = op("floormod", x=rows, y=900_000)
        requests = [
            ("unsorted_segment_sum", {"data": gaps, "segment_ids": late, "num_segments": 9}),
            ("unsorted_segment_count", {"data": gaps, "segment_ids": late, "num_segments": 9}),
            ("segment_max", {"data": gaps, "segment_ids": falls}),
            ("bincount", {"arr": op("subtract", x=labels, y=op("floordiv", x=late, y=7))}),
            ("sum", {"input": op("cast", x=labels, dtype="int16")}),
            ("histogram_fixed_width", {"values": gaps, "value_range": [0, 1]}),
            ("histogram_bin_edges", {"values": gaps}),
        ]
        for name, body in requests:
            got, want = (each.send("POST", f"/{name}", body) for each in (self.small, self.roomy))
            self.assertEqual(want.json()["code"], "bad_value", want.json())
            self.assertEqual(got.json(), want.json())

    def test_a_vast_number_of_segments_is_refused(self):
        for name in ["variance", "count", "sum", "pick"]:
            body = {"data": variable("gaps"), "segment_ids": variable("labels")}
            body["num_segments"] = 1 << 59
            self.assertEqual(self.small.send("POST", f"/unsorted_segment_{name}", body).status, 413)

    def test_a_long_axis_that_must_be_whole_is_refused_by_name(self):
        for name in ["median", "cumsum", "sort"]:
            reply = self.small.send("POST", "/run", {"code": f"np.{name}(gaps).max()"})
            self.assertEqual(reply.status, 413)
            self.assertIn(f"{name} cannot run block by block", reply.json()["detail"])

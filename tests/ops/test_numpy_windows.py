"""The rolling ops, window_bounds, exponential weights and scans within segments."""

import itertools
from fractions import Fraction

import numpy as np

from tests.support.differential import NUMBERS, DifferentialTest
from tests.support.forms import decoded, encoded
from tests.support.harness import Server

LONG = 40_000  # more than two pieces of work


def exact_variance(numbers):
    mean = sum(map(Fraction, numbers)) / len(numbers)
    return float(sum((Fraction(x) - mean) ** 2 for x in numbers) / len(numbers))


EXACT = {
    "rolling_sum": lambda numbers: float(sum(map(Fraction, numbers))),
    "rolling_mean": lambda numbers: float(sum(map(Fraction, numbers)) / len(numbers)),
    "rolling_min": min,
    "rolling_max": max,
    "rolling_variance": exact_variance,
    "rolling_std": lambda numbers: exact_variance(numbers) ** 0.5,
    "rolling_quantile": np.median,
}


def by_window(function, x, before, after, rows, min_count=1):
    before, after = np.broadcast_to(before, x.shape), np.broadcast_to(after, x.shape)
    results = []
    for row in map(int, rows):
        window = x[max(row - int(before[row]), 0) : max(row + 1 + int(after[row]), 0)]
        numbers = window[~np.isnan(window)].tolist()
        results.append(function(numbers) if len(numbers) >= min_count else np.nan)
    return np.array(results, float)


class WindowsTest(DifferentialTest):
    def with_gaps(self, count, centre=0.0):
        x = centre + self.rng.standard_normal(count)
        return np.where(self.rng.random(count) < 0.2, np.nan, x)

    def segments(self, count, distinct):
        return np.sort(self.rng.integers(-1, distinct, count))

    def bounds(self, **arguments):
        reply = self.server.succeed("POST", "/window_bounds?layout=b64", encoded(arguments))
        outputs = reply.json()
        return decoded(outputs["before"]), decoded(outputs["after"])

    def check(self, x, before, after, rows, min_count=1):
        for op, exact in EXACT.items():
            with self.subTest(op=op, before=np.max(before), after=np.max(after)):
                got = self.call(op, input=x, before=before, after=after, min_count=min_count)
                want = by_window(exact, x, before, after, rows, min_count)
                self.assert_same(got[rows], want, 1e-14)

    def test_windows_of_any_reach_near_1e8(self):
        x, huge = self.with_gaps(40, 1e8), 2**63 - 1
        for before, after in (
            (0, 0),
            (4, 0),
            (2, 3),
            (3, -1),
            (-2, 6),
            (0, -1),
            (huge, 0),
            (1, huge),
        ):
            self.check(x, before, after, np.arange(40))
        self.check(x, -huge - 1, -huge - 1, np.arange(40))
        self.check(x, 4, 0, np.arange(40), min_count=4)

    def test_long_vectors_across_pieces(self):
        x = self.with_gaps(LONG, 1e8)
        rows = np.r_[0, 16_383:16_386, 32_767:32_770, LONG - 1]
        self.check(x, 99, 0, rows)
        starts, ends = np.sort(self.rng.integers(0, LONG, (2, LONG)) // 50 * 50)
        self.check(x, np.arange(LONG) - starts, ends + 99 - np.arange(LONG), rows)

    def test_one_reach_for_all_is_like_one_for_each(self):
        x = self.rng.integers(-99, 99, LONG).astype(float)
        x[self.rng.integers(0, LONG, LONG // 2)] = np.nan
        x[[700, 20_000]] = np.inf, -np.inf
        reaches = [(0, 0), (2, 0), (-5, 30), (40, -9), (1500, 1500)]
        for op, (before, after) in itertools.product(list(EXACT)[:-1], reaches):
            with self.subTest(op=op, before=before, after=after):
                want = self.call(op, input=x, before=np.full(LONG, before), after=after)
                self.assert_same(self.call(op, input=x, before=before, after=after), want, 1e-13)

    def test_an_odd_element_reaches_only_its_windows(self):
        plain = np.full(LONG, 0.1)
        for odd, before in itertools.product([1e300, np.inf], [1, 99, 20_000]):
            x = plain.copy()
            x[500] = odd
            others = np.r_[:500, 501 + before : LONG]
            self.assertFalse(self.call("rolling_std", input=x, before=before)[others].any())
            means = self.call("rolling_mean", input=x, before=before)
            self.assert_same(means[others], plain[others])
            self.assertTrue((means[500 : 501 + before] > 1e290).all())

    def test_infinities_and_empty_windows(self):
        x, inf, nan = np.array([1, np.inf, -np.inf, np.nan, np.nan]), np.inf, np.nan
        for op, want in {
            "rolling_sum": [1, inf, nan, -inf, 0],
            "rolling_mean": [1, inf, nan, -inf, nan],
            "rolling_max": [1, inf, inf, -inf, nan],
            "rolling_variance": [0, nan, nan, nan, nan],
            "rolling_quantile": [1, inf, nan, -inf, nan],
        }.items():
            self.assert_same(self.call(op, input=x, before=1, min_count=0), want)
        self.assert_same(self.call("rolling_variance", input=[1, 3], before=1, ddof=1), [nan, 2])

    def test_quantiles_by_each_method(self):
        x = self.with_gaps(60).round(1)
        methods = ["linear", "lower", "higher", "midpoint", "nearest"]
        for q, method in itertools.product([0, 0.25, 0.5, 0.9, 1], methods):
            got = self.call("rolling_quantile", input=x, before=8, q=q, method=method)
            want = by_window(
                lambda w, q=q, m=method: np.quantile(w, q, method=m), x, 8, 0, range(60)
            )
            self.assert_same(got, want, atol=1e-15)

    def test_bounds_stay_within_segments(self):
        ids, rows = self.segments(LONG, 3), np.arange(LONG)
        keys = np.sort(self.rng.integers(0, LONG, LONG))
        line = keys + 10 * LONG * ids  # on which no window can reach another segment
        for (back, ahead), sign in itertools.product([(0, 0), (30, -1), (500, 40)], [1, -1]):
            before, after = self.bounds(keys=sign * keys, back=back, ahead=ahead, segment_ids=ids)
            self.assert_same(rows - before, np.searchsorted(line, line - back))
            self.assert_same(rows + after + 1, np.searchsorted(line, line + ahead, "right"))
        before, after = self.bounds(keys=np.array([-(2**63), 0, 0, 2**63 - 1]), back=2**63 - 1)
        self.assertEqual((before.tolist(), after.tolist()), ([0, 0, 1, 2], [0, 0, 0, 0]))

    def test_exponential_weights_by_their_definition(self):
        x = self.with_gaps(50, 100)
        x[:2] = 99, 101
        for ignore_nan in False, True:
            steps = np.cumsum(~np.isnan(x)) if ignore_nan else np.arange(50)
            weights = np.tril(0.75 ** (steps[:, None] - steps)) * ~np.isnan(x)
            weights /= weights.sum(1, keepdims=True)
            means = weights @ np.nan_to_num(x)
            squares = (weights * (np.nan_to_num(x) - means[:, None]) ** 2).sum(1)
            arguments = {"input": x, "alpha": 0.25, "ignore_nan": ignore_nan}
            self.assert_same(self.call("exponential_mean", **arguments), means, 1e-14)
            variances = squares / (1 - (weights**2).sum(1))
            self.assert_same(self.call("exponential_variance", **arguments), variances, 1e-11)

    def test_exponential_weightings_after_a_gap(self):
        arguments = {"input": np.array([1, np.nan, 4, 8, 2]), "segment_ids": [0, 0, 0, 1, 1]}
        for weighting, want in (
            ("adjusted", [3.4, 4]),
            ("recursive", [3, 5]),
            ("elapsed", [3.25, 5]),
        ):
            got = self.call("exponential_mean", **arguments, alpha=0.5, weighting=weighting)
            self.assert_same(got, [1.0, 1, want[0], 8, want[1]], 1e-15)

    def test_scans_start_afresh_in_each_segment(self):
        ufuncs = {"sum": np.add, "prod": np.multiply, "min": np.minimum, "max": np.maximum}
        cases = [(dtype, 60, 20) for dtype in NUMBERS] + [("int64", LONG, 2), ("int64", LONG, 900)]
        for (dtype, count, distinct), (name, ufunc) in itertools.product(cases, ufuncs.items()):
            is_float = "float" in dtype
            x, ids = self.values(dtype, count, not is_float), self.segments(count, distinct)
            if is_float:
                x[::9] = np.nan
            parts = np.split(
                x.astype(float if is_float else dtype), np.flatnonzero(np.diff(ids)) + 1
            )
            want = np.concatenate([ufunc.accumulate(part) for part in parts]).astype(dtype)
            with self.subTest(name=name, dtype=dtype):
                got = self.call(f"segment_cum{name}", data=x, segment_ids=ids)
                self.assert_same(got, want, 1e-13 * is_float)

    def test_bits_depend_on_neither_threads_nor_instructions(self):
        plain = self.enterContext(Server("--threads", 1, "--isa", "baseline"))
        arguments = {"input": self.with_gaps(LONG), "before": 37}
        for op in EXACT:
            want = decoded(plain.succeed("POST", f"/{op}?layout=b64", encoded(arguments)).json())
            self.assertTrue(self.call(op, **arguments).tobytes() == want.tobytes(), op)

    def test_refusals(self):
        x, keys = [1, 2, 3], np.array([1, 3, 2])
        for op, code, pointer, arguments in [
            ("rolling_sum", "bad_shape", "/input", {"input": [x], "before": 1}),
            ("rolling_sum", "bad_shape", "/before", {"input": x, "before": [1, 1]}),
            ("rolling_sum", "bad_value", "/before", {"input": x, "before": [0, 0, 2]}),
            ("rolling_min", "bad_value", "/after", {"input": x, "before": 0, "after": [2, 0, 0]}),
            ("rolling_quantile", "bad_value", "/q", {"input": x, "before": 1, "q": 50}),
            ("window_bounds", "bad_value", "/keys", {"keys": keys, "back": 1}),
            ("exponential_mean", "bad_value", "/alpha", {"input": x, "alpha": 0}),
            ("segment_cumsum", "bad_value", "/segment_ids", {"data": x, "segment_ids": keys}),
        ]:
            self.assertEqual(self.refused(op, code, **arguments)["pointer"], pointer)

"""group_ids, join_indices and the statistics of segments."""

import collections

import numpy as np

from tests.support.differential import NUMBERS, DifferentialTest

ROWS = 140_000  # three slices


def is_missing(keys):
    return keys == "" if keys.dtype.kind == "U" else keys != keys


def numbered(keys, is_sorted, keeps_missing):
    """The ids and the first rows."""
    missing = is_missing(keys)
    ids = np.full(len(keys), -1)
    distinct, ids[~missing] = np.unique(keys[~missing], return_inverse=True)
    if keeps_missing:
        ids[missing] = len(distinct)
    values, firsts = np.unique(ids, return_index=True)
    firsts = firsts[values >= 0]
    if is_sorted:
        return ids, firsts
    return np.append(np.argsort(np.argsort(firsts)), -1)[ids], np.sort(firsts)


class GroupIds(DifferentialTest):
    def check(self, keys):
        for is_sorted, keeps_missing in (True, False), (True, True), (False, False), (False, True):
            with self.subTest(dtype=keys.dtype, sorted=is_sorted, keep_missing=keeps_missing):
                got = self.call(
                    "group_ids", keys=keys, sorted=is_sorted, keep_missing=keeps_missing
                )
                ids, firsts = numbered(keys, is_sorted, keeps_missing)
                self.assert_same(got["ids"], ids)
                self.assert_same(got["firsts"], firsts)

    def test_every_dtype(self):
        for dtype in [*NUMBERS, "bool"]:
            self.check(self.values(dtype, 5000, extremes=True))
        times = self.rng.integers(-50, 50, 5000).astype("datetime64[s]")
        times[::7] = "NaT"
        self.check(times)
        self.check(np.zeros(0))
        self.check(np.full(3, np.nan))

    def test_close_keys_runs_and_scattered_ones_share_their_groups(self):
        close = self.rng.integers(-40, 40, ROWS // 2)
        runs = np.sort(self.rng.integers(-99, 99, ROWS // 4)) ** 3
        scattered = self.rng.integers(-30_000, 30_000, ROWS // 4)
        self.check(np.concatenate([close[:9000], runs, scattered, close[9000:]]))

    def test_texts_that_differ_in_any_one_byte(self):
        texts = [
            "a" * at + letter + "a" * (length - at - 1)
            for length in range(1, 35)
            for at in range(length)
            for letter in "abé"
        ]
        self.check(self.rng.choice(["", *texts], 8000))

    def test_a_second_key(self):
        outer = self.rng.integers(-1, 300, ROWS)
        inner = np.where(self.rng.random(ROWS) < 0.1, np.nan, self.rng.integers(0, 90, ROWS))
        pairs = np.where(outer < 0, np.nan, 100 * outer + inner)
        for is_sorted in True, False:
            got = self.call("group_ids", keys=inner, within=outer, sorted=is_sorted)
            ids, firsts = numbered(pairs, is_sorted, False)
            self.assert_same(got["ids"], ids)
            self.assert_same(got["firsts"], firsts)

    def test_refusals(self):
        self.refused("group_ids", "bad_shape", keys=[[1]])
        self.refused("group_ids", "bad_shape", keys=[1, 2], within=[0])
        self.refused("group_ids", "bad_value", keys=[1, 2], within=[0, 2])


def joined(left, right, how, is_sorted):
    if how == "right":
        return [pair[::-1] for pair in joined(right, left, "left", is_sorted)]
    partners, lone = collections.defaultdict(list), [] if how == "inner" else [-1]
    for j, key in enumerate(right):
        partners[key].append(j)
    pairs = [(key, i, j) for i, key in enumerate(left) for j in partners.get(key, lone)]
    if how == "outer":
        known = set(left)
        pairs += [(key, -1, j) for j, key in enumerate(right) if key not in known]
    return [pair[1:] for pair in (sorted(pairs) if is_sorted else pairs)]


class Joins(DifferentialTest):
    def test_every_kind(self):
        for sizes in (9000, 3000), (5, 0), (0, 5), (0, 0), (40, 70):
            left, right = (self.rng.integers(0, sizes[0] // 2 + 3, size) for size in sizes)
            for how in "inner", "left", "right", "outer":
                for is_sorted in False, True:
                    with self.subTest(sizes=sizes, how=how, sorted=is_sorted):
                        got = self.call(
                            "join_indices", left=left, right=right, how=how, sorted=is_sorted
                        )
                        want = joined(left.tolist(), right.tolist(), how, is_sorted)
                        self.assertEqual(list(zip(got["left"], got["right"])), want)

    def test_missing_keys_match_and_sort_last(self):
        for left, right in ([None, 2, 1], [1, None]), (["", "b", "a"], ["a", ""]):
            got = self.call("join_indices", left=left, right=right, how="outer", sorted=True)
            self.assertEqual((list(got["left"]), list(got["right"])), ([2, 1, 0], [0, -1, 1]))

    def test_a_vast_result_is_refused(self):
        keys = np.zeros(100_000, "int8")
        problem = self.refused("join_indices", "too_large", left=keys, right=keys)
        self.assertIn("10000000000 rows", problem["detail"])


class Statistics(DifferentialTest):
    def setUp(self):
        super().setUp()
        self.ids = self.rng.choice([-1, 0, 1, 2, 4], 2 * ROWS)
        self.ids[:2] = 5, 6  # a lone value, and a lone NaN
        self.data = (1e8 + self.rng.standard_normal(2 * ROWS)).round(2)
        self.data[1::9] = np.nan

    def each(self, function, data, none):
        present = ~is_missing(data)
        rows = [np.flatnonzero(present & (self.ids == i)) for i in range(7)]
        return np.array([function(data[own], own) if len(own) else none for own in rows])

    def test_sums_means_and_counts_skip_nan(self):
        grouped = {"data": self.data, "segment_ids": self.ids}
        got = self.call("unsorted_segment_count", **grouped)
        self.assert_same(got, self.each(lambda values, _: len(values), self.data, 0))
        got = self.call("unsorted_segment_sum", **grouped, skip_nan=True)
        self.assert_same(got, self.each(lambda values, _: values.sum(), self.data, 0), 1e-14)
        got = self.call("unsorted_segment_mean", **grouped, skip_nan=True, empty_value="NaN")
        self.assert_same(got, self.each(lambda values, _: values.mean(), self.data, np.nan), 1e-14)

    def test_wider_rows_skip_each_nan_alone(self):
        grouped = {"data": [[1, None], [3, None], [None, 5]], "segment_ids": [0, 0, 2]}
        got = self.call("unsorted_segment_mean", **grouped, skip_nan=True, empty_value="NaN")
        self.assert_same(got, [[2, np.nan], [np.nan, np.nan], [np.nan, 5]])

    def test_a_spread_far_from_zero(self):
        grouped = {"data": self.data, "segment_ids": self.ids}
        for ddof in 0, 1:

            def variance(values, _, ddof=ddof):
                return (values - 1e8).var(ddof=ddof) if len(values) > ddof else np.nan

            want = self.each(variance, self.data, np.nan)
            self.assert_same(
                self.call("unsorted_segment_variance", **grouped, ddof=ddof), want, 1e-12
            )
            self.assert_same(
                self.call("unsorted_segment_std", **grouped, ddof=ddof), want**0.5, 1e-12
            )

    def test_a_spread_after_an_outlier_of_equal_values_and_of_an_infinity(self):
        data = np.stack([self.rng.standard_normal(ROWS), np.full(ROWS, 0.1), np.ones(ROWS)], 1)
        data[0, 0], data[77, 2] = 1e9, np.inf
        ids = np.tile(np.arange(3), ROWS)
        got = self.call("unsorted_segment_variance", data=data.ravel(), segment_ids=ids)
        self.assert_same(got, [float(data[:, 0].astype(np.longdouble).var()), 0, np.nan], 1e-12)

    def test_picks(self):
        places = {"first": lambda _: 0, "last": lambda _: -1, "min": np.argmin, "max": np.argmax}
        texts = self.rng.choice(["", "b", "a", "ab"], len(self.ids))
        for data, none in (self.data, np.nan), (texts, ""), (self.values("int8", len(texts)), 0):
            for which, place in places.items():
                with self.subTest(dtype=data.dtype, which=which):
                    got = self.call(
                        "unsorted_segment_pick", data=data, segment_ids=self.ids, which=which
                    )
                    rows = self.each(lambda values, own, place=place: own[place(values)], data, -1)
                    self.assert_same(got["indices"], rows)
                    np.testing.assert_equal(got["values"], np.where(rows < 0, none, data[rows]))

    def test_a_missing_element_that_is_kept_wins(self):
        for data in [1, None, 3], ["a", "", "c"]:
            for which in "min", "max":
                grouped = {"data": data, "segment_ids": [0, 0, 0], "which": which}
                got = self.call("unsorted_segment_pick", **grouped, skip_missing=False)
                self.assertEqual(list(got["indices"]), [1])

    def test_ranks(self):
        for reverse in False, True:
            want = np.full(len(self.ids), -1)
            for i in range(7):
                want[self.ids == i] = np.arange(np.sum(self.ids == i))[:: -1 if reverse else 1]
            got = self.call("unsorted_segment_rank", segment_ids=self.ids, reverse=reverse)
            self.assert_same(got, want)
        self.refused("unsorted_segment_rank", "too_large", segment_ids=[2**40])

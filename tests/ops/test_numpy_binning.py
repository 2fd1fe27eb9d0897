"""bincount, the histograms and searchsorted."""

import numpy as np

from tests.support.differential import FLOATS, NUMBERS, DifferentialTest


class Binning(DifferentialTest):
    def test_bincount(self):
        for count, bins in (400_000, 7), (300_000, 100_000), (5, 3000), (0, 1):
            arr, weights = self.rng.integers(0, bins, count), self.values("int64", count)
            got = self.call("bincount", arr=arr.astype("int32"), minlength=9)
            self.assert_same(got, np.bincount(arr, minlength=9))
            for dtype in "int32", "float32":
                got = self.call("bincount", arr=arr, weights=weights.astype(dtype))
                self.assert_same(got, np.bincount(arr, weights).astype(dtype))

    def test_bincount_of_a_matrix(self):
        self.assert_same(self.call("bincount", arr=[[0, 2], [2, 2]]), [1, 0, 3])

    def test_bincount_errors(self):
        problem = self.refused("bincount", "bad_value", arr=[[0, 1], [-1, 2]])
        self.assertIn("arr[1,0] is -1", problem["detail"])
        self.refused("bincount", "bad_value", arr=[1], minlength=-1)
        self.refused("bincount", "bad_shape", arr=[1], minlength=[1, 2])
        self.refused("bincount", "bad_shape", arr=[1], weights=[1, 2])
        self.refused("bincount", "bad_value", arr=[1, 1], weights=np.uint8([200, 200]))
        self.refused("bincount", "too_large", arr=[2**63 - 1])

    def test_histogram_of_every_dtype(self):
        for dtype in NUMBERS:
            values = self.values(dtype, 300_000 if dtype == "float32" else 3000, True)
            values = values[~np.isnan(values)]
            got = self.call("histogram_fixed_width", values=values, value_range=[-8, 24], nbins=64)
            self.assert_same(got, np.histogram(values.astype(float).clip(-8, 24), 64, (-8, 24))[0])

    def test_histogram_of_extreme_ranges(self):
        for end in 1.7e308, 2e-323:
            arguments = {"values": [-end, -end / 4, end / 4, end / 4], "value_range": [-end, end]}
            got = self.call("histogram_fixed_width", **arguments, nbins=100)
            self.assert_same(np.repeat(np.arange(100), got), [0, 37, 62, 62])

    def test_histogram_errors(self):
        op = "histogram_fixed_width"
        self.refused(op, "bad_value", values=[1, None], value_range=[0, 1])
        for ends in [1, 1], [2, 1], [0, "Infinity"], [None, 1]:
            self.refused(op, "bad_value", values=[1], value_range=ends)
        self.refused(op, "bad_shape", values=[1], value_range=[0, 1, 2])
        self.refused(op, "bad_value", values=[1], value_range=[0, 1], nbins=0)
        self.refused(op, "too_large", values=[1], value_range=[0, 1], nbins=2**62)

    def test_bin_edges_of_every_dtype(self):
        for dtype in NUMBERS:
            values = self.values(dtype, (300, 400))
            for bins in 1, 7, 50:
                low, high = values.min(), values.max()
                kind = values.dtype.type if dtype in FLOATS else np.float64
                step = (kind(high) - kind(low)) / kind(bins)
                want = np.append(np.arange(bins, dtype=kind) * step + kind(low), kind(high))
                self.assert_same(self.call("histogram_bin_edges", values=values, nbins=bins), want)

    def test_bin_edges_without_a_range(self):
        op = "histogram_bin_edges"
        self.assert_same(self.call(op, values=[3, 3], nbins=2), [2.5, 3, 3.5])
        self.assert_same(self.call(op, values=[], nbins=2), [0, 0.5, 1])

    def test_bin_edges_errors(self):
        op = "histogram_bin_edges"
        for values in [1, None], [1, "Infinity"], [1e300], [-1.7e308, 1.7e308], [0, 5e-324]:
            self.refused(op, "bad_value", values=values)
        self.refused(op, "bad_value", values=[1], nbins=0)
        self.refused(op, "too_large", values=[1], nbins=2**63 - 1)

    def test_histogram_between_any_edges(self):
        uneven = [-50, -3, -3, 0, 0.25, 7, 7]
        for dtype in NUMBERS:
            values = self.values(dtype, 300_000 if dtype == "float64" else 3000, True)
            for edges in np.linspace(-9, 9, 55), uneven, [-np.inf, 0, np.inf], [0, np.inf], [1, 1]:
                edges = np.float64(edges)
                got = self.call("histogram", values=values, edges=edges)
                self.assert_same(got, np.histogram(values.astype(float), edges)[0])

    def test_histogram_of_values_beside_the_edges(self):
        edges = np.linspace(0.1, 7.3, 1000)
        values = np.concatenate([edges, np.nextafter(edges, 0), np.nextafter(edges, 9)])
        got = self.call("histogram", values=values, edges=edges)
        self.assert_same(got, np.histogram(values, edges)[0])

    def test_histogram_refuses_bad_edges(self):
        for edges in [2, 1], [0, None], [None, 0]:
            self.refused("histogram", "bad_value", values=[1], edges=edges)
        for edges in 1, [1], [[0, 1]]:
            self.refused("histogram", "bad_shape", values=[1], edges=edges)

    def test_searchsorted_of_every_dtype(self):
        for dtype in ["bool", *NUMBERS]:
            size = 100_000 if dtype == "float32" else 500
            sequence = np.sort(self.values(dtype, size + 1, True))
            values = self.values(dtype, (2, size), True)
            for side in "left", "right":
                got = self.call("searchsorted", sorted_sequence=sequence, values=values, side=side)
                self.assert_same(got, np.searchsorted(sequence, values, side))

    def test_searchsorted_in_rows_of_every_short_length(self):
        for length in range(19):
            rows, values = np.sort(self.values("int8", (3, length))), self.values("int8", (3, 70))
            got = self.call("searchsorted", sorted_sequence=rows, values=values)
            self.assert_same(got, [np.searchsorted(*pair) for pair in zip(rows, values)])

    def test_searchsorted_of_strings(self):
        sequence, values = np.array(["", "a", "a", "ab", "é"]), np.array(["a", "", "b", "ü"])
        for side in "left", "right":
            got = self.call("searchsorted", sorted_sequence=sequence, values=values, side=side)
            self.assert_same(got, np.searchsorted(sequence, values, side))

    def test_searchsorted_errors(self):
        op = "searchsorted"
        problem = self.refused(op, "bad_value", sorted_sequence=[[1, 2], [1, 0]], values=[[1], [1]])
        self.assertIn("sorted_sequence[1,1]", problem["detail"])
        self.refused(op, "bad_value", sorted_sequence=["b", "a"], values="a")
        self.refused(op, "bad_shape", sorted_sequence=1, values=1)
        self.refused(op, "bad_shape", sorted_sequence=[[1], [2]], values=[[1]])

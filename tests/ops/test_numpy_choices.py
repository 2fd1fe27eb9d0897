"""The ops that choose the least or the greatest, on strings and booleans."""

import numpy as np

from tests.support.differential import DifferentialTest

CHOICES = {"min": np.minimum, "max": np.maximum}


class Choices(DifferentialTest):
    def tensors(self, shape):
        words = ["".join(self.rng.choice(list("abé😀"), size % 12)) for size in range(500)]
        yield self.rng.choice(np.array(words, object), shape)
        yield self.rng.random(shape) < 0.3

    def test_elementwise(self):
        for x in self.tensors((3000, 3)):
            y, z = x[0], x[::-1, :1]
            self.assert_same(self.call("minimum", x=x, y=y), np.minimum(x, y))
            self.assert_same(self.call("maximum", x=x, y=z), np.maximum(x, z))
            got = self.call("clip_by_value", t=x, clip_value_min=y, clip_value_max=z)
            self.assert_same(got, np.maximum(np.minimum(x, z), y))

    def test_reductions(self):
        for x in self.tensors((3000, 2, 3)):
            for op, choice in CHOICES.items():
                for axes in ([0], [1], [0, 2], [0, 1, 2], []):
                    got = self.call(op, input=x, axis=axes, keep_dims=True, skip_nan=True)
                    self.assert_same(got, choice.reduce(x, tuple(axes), keepdims=True))

    def test_segments(self):
        ids = self.rng.permutation(3000) % 1000
        order = np.argsort(ids)
        for x in self.tensors((3000, 2)):
            for op, choice in CHOICES.items():
                want = choice.reduce(x[order].reshape(1000, 3, 2), 1)
                got = self.call(f"unsorted_segment_{op}", data=x, segment_ids=ids, skip_nan=True)
                self.assert_same(got, want)
                got = self.call(f"segment_{op}", data=x[order], segment_ids=ids[order])
                self.assert_same(got, want)

    def test_nothing_to_choose_from(self):
        for op in CHOICES:
            self.assertEqual(self.call(op, input=np.array([], object)), "")
            self.assertEqual(self.call(op, input=np.array([], bool)), op == "min")
            for name in (f"segment_{op}", f"unsorted_segment_{op}"):
                rows = {"data": ["a", "b"], "segment_ids": [0, 2]}
                self.assertEqual(self.call(name, **rows).tolist(), ["a", "", "b"])
                self.assertEqual(self.call(name, **rows, empty_value="-").tolist(), ["a", "-", "b"])
                got = self.call(name, data=[True], segment_ids=[1])
                self.assert_same(got, [name == "unsorted_segment_min", True])

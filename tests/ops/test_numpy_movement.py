"""Reshaping, rearranging and joining."""

import itertools

import numpy as np

from tests.support.differential import DifferentialTest

WIDTHS = ["uint8", "float16", "float32", "int64"]  # moves depend only on an element's size
VAST = {"shape": [10**12, 0], "data": []}
MATRIX = [[1, 2, 3], [4, 5, 6]]


class MovementTest(DifferentialTest):
    def tensor(self, dtype, shape):
        if dtype == "string":
            return self.rng.integers(0, 1000, shape).astype(str).astype(object)
        return self.values(dtype, shape, extremes=True)

    def small_tensors(self, count):
        """Of every element size and of ranks 1 to 5, with sizes around those of the vectors."""
        for dtype in itertools.islice(itertools.cycle([*WIDTHS, "string"]), count):
            shape = self.rng.choice([1, 2, 3, 4, 5, 8, 15, 16, 17, 33], self.rng.integers(1, 6))
            while shape.prod() > 5000:
                shape = shape[1:]
            yield self.tensor(dtype, shape)

    def some_axes(self, x):
        return self.rng.permutation(x.ndim)[: self.rng.integers(1, x.ndim + 1)].tolist()

    def check_problems(self, rows):
        for op, code, pointer, arguments in rows:
            with self.subTest(op=op, arguments=arguments):
                self.assertEqual(self.refused(op, code, **arguments).get("pointer"), pointer)


class Reshaping(MovementTest):
    def test_axes_of_size_one(self):
        x = self.tensor("int16", (1, 3, 1, 2))
        for axis in range(-5, 5):
            self.assert_same(self.call("expand_dims", input=x, axis=axis), np.expand_dims(x, axis))
        self.assert_same(self.call("squeeze", input=x), x.squeeze())
        self.assert_same(self.call("squeeze", input=x, axis=[]), x.squeeze())
        self.assert_same(self.call("squeeze", input=x, axis=-2), x.squeeze(2))
        self.assert_same(self.call("identity", input=x), x)

    def test_measures(self):
        computed = {"op": "boolean_mask", "tensor": MATRIX, "mask": [False, True]}
        for x, shape in [(7, []), (MATRIX, [2, 3]), (VAST, [10**12, 0]), (computed, [1, 3])]:
            shape = np.array(shape, np.int64)
            self.assert_same(self.call("shape", input=x), shape)
            self.assert_same(self.call("rank", input=x), len(shape))
            self.assert_same(self.call("size", input=x), shape.prod())

    def test_problems(self):
        full = np.zeros([1] * 32)
        self.check_problems(
            [
                ("expand_dims", "bad_axis", "/axis", {"input": MATRIX, "axis": 3}),
                ("expand_dims", "too_large", "/input", {"input": full, "axis": 0}),
                ("squeeze", "bad_shape", "/axis", {"input": MATRIX, "axis": 0}),
            ]
        )


class Rearranging(MovementTest):
    def test_transpose(self):
        for x in self.small_tensors(300):
            perm = self.rng.permutation(x.ndim)
            self.assert_same(self.call("transpose", x=x, perm=perm), x.transpose(perm))

    def test_transpose_across_blocks(self):
        for dtype, shape in itertools.product(WIDTHS, [(769, 517), (70001, 3), (3, 70001)]):
            x = self.tensor(dtype, shape)
            self.assert_same(self.call("transpose", x=x), x.T)
        x = self.tensor("uint8", [2] * 20)
        self.assert_same(self.call("transpose", x=x), x.T)

    def test_items_of_every_width(self):
        for width in [*range(1, 70), 1024, 1025]:
            x = self.tensor("uint8", (5, 19, width))
            self.assert_same(self.call("transpose", x=x, perm=[1, 0, -1]), x.swapaxes(0, 1))

    def test_reverse_and_roll(self):
        large = [self.tensor(dtype, (301, 1003)) for dtype in WIDTHS]
        for x in [*self.small_tensors(100), *large]:
            axes = self.some_axes(x)
            shifts = self.rng.integers(-40, 40, len(axes))
            self.assert_same(self.call("reverse", tensor=x, axis=axes), np.flip(x, axes))
            rolled = self.call("roll", input=x, shift=shifts, axis=axes)
            self.assert_same(rolled, np.roll(x, shifts, axes))

    def test_roll_many_axes_and_far(self):
        x, axes = self.tensor("int32", [3] * 9), list(range(9))
        self.assert_same(self.call("roll", input=x, shift=[1] * 9, axis=axes), np.roll(x, 1, axes))
        for shift in [-(2**63), 2**63 - 1]:
            self.assert_same(
                self.call("roll", input=x, shift=shift, axis=0), np.roll(x, shift % 3, 0)
            )

    def test_the_shifts_of_a_repeated_axis_add_up(self):
        x = self.tensor("int32", (7, 5))
        for shifts in [1, 2, 3], [2**63 - 1] * 3, [-(2**63), 1, -(2**63)]:
            total = (shifts[0] + shifts[2]) % 7, shifts[1] % 5
            got = self.call("roll", input=x, shift=np.array(shifts), axis=[0, 1, -2])
            self.assert_same(got, np.roll(x, total, (0, 1)))
        self.assert_same(self.call("roll", input=x, shift=1, axis=[0] * 100), np.roll(x, 100, 0))

    def test_one_shift_serves_every_axis(self):
        x = self.tensor("int64", (3, 4, 5))
        for shift in (2, [-7]):
            got = self.call("roll", input=x, shift=shift, axis=[2, 0])
            self.assert_same(got, np.roll(x, shift, (2, 0)))

    def test_tile_and_broadcast(self):
        for x in self.small_tensors(60):
            multiples = self.rng.integers(1, 4, x.ndim)
            self.assert_same(self.call("tile", input=x, multiples=multiples), np.tile(x, multiples))
            shape = [2, *(3 if size == 1 else size for size in x.shape)]
            got = self.call("broadcast_to", input=x, shape=shape)
            self.assert_same(got, np.broadcast_to(x, shape))
        for dtype, own in itertools.product(WIDTHS, [(), (3,), (100003, 1)]):
            x = self.tensor(dtype, own)
            got = self.call("broadcast_to", input=x, shape=[100003, 3])
            self.assert_same(got, np.broadcast_to(x, (100003, 3)))

    def test_pad(self):
        for x in [*self.small_tensors(50), self.tensor("float32", (301, 203, 3))]:
            for mode, spare in [("constant", 2), ("reflect", 0), ("symmetric", 1)]:
                amounts = self.rng.integers(0, np.minimum(x.shape, 3) + spare, (2, x.ndim)).T
                zero = {"constant_values": ""} if x.dtype == object and spare == 2 else {}
                got = self.call("pad", tensor=x, paddings=amounts, mode=mode)
                self.assert_same(got, np.pad(x, amounts, mode, **zero))
        got = self.call(
            "pad", tensor=np.zeros((0, 2)), paddings=[[1, 1], [0, 1]], constant_values=7
        )
        self.assert_same(got, np.full((2, 3), 7.0))
        got = self.call("pad", tensor=["a"], paddings=[[0, 1]], constant_values="b")
        self.assertEqual(got.tolist(), ["a", "b"])

    def test_vast_and_empty(self):
        for op, arguments, shape in [
            ("transpose", {}, (0, 10**12)),
            ("roll", {"shift": 1, "axis": 1}, (10**12, 0)),
            ("tile", {"multiples": [2, 5]}, (2 * 10**12, 0)),
            ("pad", {"paddings": [[1, 0], [0, 0]]}, (10**12 + 1, 0)),
        ]:
            self.assertEqual(self.call(op, input=VAST, **arguments).shape, shape)

    def test_problems(self):
        rows = [
            ("transpose", "bad_axis", "/perm", {"perm": [0, 0]}),
            ("transpose", "bad_shape", "/perm", {"perm": [0]}),
            ("reverse", "bad_axis", "/axis", {"axis": 2}),
            ("roll", "bad_shape", "/shift", {"shift": [1, 2, 3], "axis": [0, 1]}),
            ("tile", "bad_shape", "/multiples", {"multiples": [2]}),
            ("tile", "bad_value", "/multiples", {"multiples": [2, -1]}),
            ("tile", "too_large", "/multiples", {"multiples": [2**62, 1]}),
            ("broadcast_to", "bad_shape", "/shape", {"shape": [2, 6]}),
            ("broadcast_to", "bad_shape", "/shape", {"shape": [-1, 3]}),
            ("pad", "bad_shape", "/paddings", {"paddings": [1, 1]}),
            ("pad", "bad_value", "/paddings", {"paddings": [[0, 0], [-1, 0]]}),
            ("pad", "bad_value", "/paddings", {"paddings": [[2, 0], [0, 0]], "mode": "reflect"}),
            ("pad", "too_large", "/paddings", {"paddings": [[2**63 - 1] * 2] * 2}),
        ]
        self.check_problems((*row[:3], {"input": MATRIX, **row[3]}) for row in rows)


class Joining(MovementTest):
    def assert_parts(self, got, want):
        self.assertEqual(len(got["outputs"]), len(want))
        for part, wanted in zip(got["outputs"], want, strict=True):
            self.assert_same(part, wanted)

    def tensors_and_axes(self):
        for x in self.small_tensors(60):
            yield x, int(self.rng.integers(-x.ndim, x.ndim))
        for shape, axis in [((100003, 3), 1), ((3, 100003), 0), ((7, 5, 9001), 1)]:
            yield self.tensor("float32", shape), axis

    def test_concat_and_split(self):
        for x, axis in self.tensors_and_axes():
            parts = np.split(x, np.sort(self.rng.integers(0, x.shape[axis] + 1, 3)), axis)
            sizes = [-1, *(part.shape[axis] for part in parts[1:])]
            self.assert_same(self.call("concat", values=parts, axis=axis), x)
            self.assert_parts(
                self.call("split", value=x, num_or_size_splits=sizes, axis=axis), parts
            )

    def test_stack_and_unstack(self):
        for x, axis in self.tensors_and_axes():
            parts = [x.take([i], axis).squeeze(axis) for i in range(x.shape[axis])]
            self.assert_same(self.call("stack", values=parts, axis=axis), x)
            self.assert_parts(self.call("unstack", value=x, axis=axis), parts)

    def test_vast_and_empty(self):
        empty = np.empty((10**12, 0))
        self.assert_same(self.call("concat", values=[VAST, VAST], axis=1), empty)
        self.assert_parts(self.call("split", value=VAST, num_or_size_splits=2, axis=1), [empty] * 2)
        self.assert_parts(self.call("unstack", value=VAST, axis=1), [])
        self.refused("unstack", "too_large", value=VAST)

    def test_parts_of_a_computed_length(self):
        rows = {"op": "boolean_mask", "tensor": MATRIX, "mask": [False, True]}
        first = {"op": "unstack", "value": rows, "output": 0}
        self.assert_same(self.call("stack", values=[first, [7, 8, 9]]), [[4.0, 5, 6], [7, 8, 9]])
        self.refused("identity", "bad_value", input={**first, "output": 1})

    def test_problems(self):
        splits, longest = "num_or_size_splits", {"shape": [2**62, 0], "data": []}
        self.check_problems(
            [
                ("concat", "bad_shape", "/values/2", {"values": [MATRIX, MATRIX, [[1, 2]]]}),
                ("concat", "bad_shape", "/values/1", {"values": [MATRIX, [1, 2, 3]]}),
                ("concat", "bad_axis", "/axis", {"values": [1, 2]}),
                ("concat", "too_large", "/values", {"values": [longest] * 4}),
                ("stack", "bad_shape", "/values/1", {"values": [[1, 2], [3]]}),
                ("split", "bad_value", f"/{splits}", {"value": MATRIX, splits: 0}),
                ("split", "bad_shape", f"/{splits}", {"value": MATRIX, splits: 3}),
                ("split", "bad_shape", f"/{splits}", {"value": MATRIX, splits: [3, -1]}),
                ("split", "bad_shape", f"/{splits}", {"value": MATRIX, splits: [-1, -1]}),
                ("split", "bad_shape", f"/{splits}", {"value": MATRIX, splits: [2**62] * 4 + [2]}),
            ]
        )


class Indexing(MovementTest):
    def check_index(self, x, text):
        key = eval(f"np.s_[{text}]")
        self.assert_same(self.call("index", input=x, slice=text), np.asarray(x[key], x.dtype))

    def test_every_kind_of_range(self):
        x = np.arange(5)
        bounds = ["", "0", "2", "-1", "-5", "5", "-6", str(10**30)]
        for fields in itertools.product(bounds, bounds, ["", "2", "-1", "-3", str(-(10**30))]):
            self.check_index(x, ":".join(fields))

    def test_index(self):
        texts = ["1", "-1, 2, 0", "...", "None, ..., None", "1, ..., ::-2", ":, None, 1:3,", "2:2"]
        for dtype, text in itertools.product([*WIDTHS, "string"], [*texts, " None : +2 , 1 "]):
            self.check_index(self.tensor(dtype, (3, 4, 37)), text)
        for dtype, text in itertools.product(WIDTHS, ["::-1, ::2", "5:, 1::3", ":, 7"]):
            self.check_index(self.tensor(dtype, (401, 603)), text)

    def test_slice(self):
        for x in self.small_tensors(50):
            begin = self.rng.integers(0, x.shape)
            size = self.rng.integers(-1, x.shape - begin + 1)
            key = tuple(
                slice(b, None if n < 0 else b + n) for b, n in zip(begin, size, strict=True)
            )
            self.assert_same(self.call("slice", input=x, begin=begin, size=size), x[key])

    def check_gather(self, x, axis, shape):
        indices = self.rng.integers(0, x.shape[axis], shape)
        got = self.call("gather", params=x, indices=indices, axis=axis)
        self.assert_same(got, np.asarray(x.take(indices, axis), x.dtype))

    def test_gather(self):
        for x, shape in zip(self.small_tensors(100), itertools.cycle([(), (0,), (7,), (2, 3)])):
            self.check_gather(x, int(self.rng.integers(x.ndim)), shape)
        self.check_gather(self.tensor("float32", 1000), 0, 200003)
        self.check_gather(self.tensor("uint8", (50021, 5)), 1, 3)
        self.check_gather(self.tensor("int16", (3, 100, 3)), 1, 50021)
        self.check_gather(self.values("int64", (2, 2**19 + 1)), 0, 2)

    def test_gather_nd_and_scatter_nd(self):
        shape = (31, 7, 3)
        for dtype, (depth, batch) in itertools.product(
            ["int32", "float32", "float64"], [(1, (4, 5)), (2, (70001,)), (3, (2, 9)), (2, ())]
        ):
            indices = self.rng.integers(0, shape[:depth], (*batch, depth))
            key = tuple(np.moveaxis(indices, -1, 0))
            x = self.values("int8", shape).astype(dtype)
            self.assert_same(self.call("gather_nd", params=x, indices=indices), x[key])
            sums = np.zeros(shape, dtype)
            np.add.at(sums, key, x[key])
            got = self.call("scatter_nd", indices=indices, updates=x[key], shape=list(shape))
            self.assert_same(got, sums)

    def test_scattered_booleans_are_joined_by_or(self):
        indices, updates = [[1], [1], [1], [3], [2]], [True, True, False, False, True]
        got = self.call("scatter_nd", indices=indices, updates=updates, shape=[5])
        self.assert_same(got, [False, True, True, False, False])

    def test_coordinates_that_are_empty(self):
        self.assert_same(
            self.call("gather_nd", params=[1, 2], indices=[[], []]), [[1.0, 2], [1, 2]]
        )
        got = self.call("scatter_nd", indices=[[], []], updates=MATRIX, shape=[3])
        self.assert_same(got, [5.0, 7, 9])
        got = self.call("scatter_nd", indices=np.zeros((0, 1)), updates=[], shape=[2])
        self.assert_same(got, [0.0, 0])

    def test_masks(self):
        for x in [*self.small_tensors(50), self.tensor("float32", (70001, 3))]:
            for share in [0, 0.01, 0.5, 1]:
                axis = int(self.rng.integers(x.ndim))
                mask = self.rng.random(x.shape[axis : axis + self.rng.integers(1, 3)]) < share
                got = self.call("boolean_mask", tensor=x, mask=mask, axis=axis)
                self.assert_same(got, x[(*[slice(None)] * axis, mask)])
                self.assert_same(self.call("where", condition=mask), np.argwhere(mask))
        self.assertEqual(self.call("boolean_mask", tensor=VAST, mask=[], axis=1).shape, (10**12, 0))

    def test_masks_over_narrow_items(self):
        for dtype, columns in itertools.product(WIDTHS, [1, 3]):
            x = self.tensor(dtype, (70001, columns))
            mask = self.rng.random(len(x)) < np.linspace(-0.2, 1.2, len(x))
            self.assert_same(self.call("boolean_mask", tensor=x, mask=mask), x[mask])

    def test_unravel_index(self):
        indices = self.rng.integers(0, 7 * 11 * 13, (20001, 3))
        got = self.call("unravel_index", indices=indices, dims=[7, 1, 11, 13])
        self.assert_same(got, np.unravel_index(indices, [7, 1, 11, 13]))
        for index, dims in (6, [2, 3]), (-1, [2, 3]), (0, [2, 0]):
            self.refused("unravel_index", "bad_value", indices=index, dims=dims)
        self.refused("unravel_index", "bad_shape", indices=0, dims=[-1])
        self.refused("unravel_index", "too_large", indices=0, dims=[2**62, 2])

    def test_where_alone(self):
        for x in [self.tensor("float32", (301, 7, 101)), np.array(True), np.array(0)]:
            self.assert_same(self.call("where", condition=x), np.argwhere(x))
        self.assert_same(self.call("where", condition=VAST), np.zeros((0, 2), np.int64))

    def test_where(self):
        for dtype in [*WIDTHS, "string"]:
            rows = 301 if dtype == "string" else 30011
            for shapes in [[(rows, 3)] * 3, [(rows, 1), (3,), ()], [(), (rows, 3), (rows, 1)]]:
                condition = self.values("bool", shapes[0])
                x, y = (self.tensor(dtype, shape) for shape in shapes[1:])
                got = self.call("where", condition=condition, x=x, y=y)
                self.assert_same(got, np.where(condition, x, y))

    def test_one_hot(self):
        indices = self.rng.integers(-2, 6, (4001, 5))
        for dtype, axis in itertools.product(["bool", *WIDTHS], [0, 1, -1]):
            want = np.moveaxis(indices[..., None] == np.arange(4), -1, axis).astype(dtype)
            got = self.call("one_hot", indices=indices, depth=4, axis=axis, dtype=dtype)
            self.assert_same(got, want)

    def test_the_first_bad_index_is_named(self):
        indices = np.zeros((100000, 3), np.int64)
        indices[[70000, 99999], 1] = 3
        problem = self.refused("gather_nd", "bad_value", params=np.ones((9, 3, 9)), indices=indices)
        self.assertIn("indices[70000,1] is 3", problem["detail"])
        self.assertIn("expected 0 to 2", problem["detail"])

    def test_problems(self):
        unreadable = ["a", "1 2", ",", "1:2:3:4", "-", "::0", "..., ...", "2", "0, -4", "1.5"]
        rows = [
            *(("index", "bad_value", "/slice", {"slice": text}) for text in unreadable),
            ("index", "bad_shape", "/slice", {"slice": "0, 0, 0"}),
            ("index", "too_large", "/slice", {"slice": "None," * 31}),
            ("index", "too_large", "/slice", {"slice": "None," * 1000}),
            ("slice", "bad_shape", "/begin", {"begin": [0], "size": [1, 1]}),
            ("slice", "bad_value", "/begin", {"begin": [0, -1], "size": [1, 1]}),
            ("slice", "bad_value", "/size", {"begin": [1, 1], "size": [1, 2**63 - 1]}),
            *(("gather", "bad_value", "/indices", {"indices": [i]}) for i in [-1, 2, -(2**63)]),
            ("gather", "too_large", "/indices", {"indices": np.zeros([1] * 32)}),
            ("gather_nd", "bad_shape", "/indices", {"indices": [0, 0, 0]}),
            ("gather_nd", "bad_shape", "/indices", {"indices": 0}),
            ("boolean_mask", "bad_shape", "/mask", {"mask": [True]}),
            ("boolean_mask", "bad_shape", "/mask", {"mask": True}),
            ("boolean_mask", "bad_dtype", "/mask", {"mask": [1, 0]}),
            ("where", "bad_dtype", "/condition", {"x": 1, "y": 2}),
            ("where", "missing_argument", "/y", {"x": 1}),
            ("one_hot", "bad_value", "/depth", {"depth": -1}),
            ("scatter_nd", "bad_shape", "/updates", {"updates": [1], "shape": [9, 9, 9]}),
            ("scatter_nd", "bad_value", "/indices", {"updates": [1, 2], "shape": [9, 9, 0]}),
        ]
        named = {"where": "condition", "scatter_nd": "indices"}
        self.check_problems(
            (*row[:3], {named.get(row[0], "input"): MATRIX, **row[3]}) for row in rows
        )
        self.refused("gather", "bad_value", params=VAST, indices=[10**12])
        self.refused(
            "scatter_nd", "bad_value", indices=[[0], [0]], updates=np.int8([99, 99]), shape=1
        )


class PartialShapes(MovementTest):
    def test_arguments_whose_shapes_are_not_known_in_advance(self):
        def of_unknown_length(x):
            return {"op": "boolean_mask", "tensor": x, "mask": [True] * len(x)}

        def of_unknown_rank(x):
            return {"op": "squeeze", "input": of_unknown_length([x])}

        pairs = [[1, 0], [0, 1]]
        for op, tensors, others in [
            ("expand_dims", {"input": MATRIX}, {"axis": 1}),
            ("size", {"input": MATRIX}, {}),
            ("transpose", {"x": MATRIX, "perm": [1, 0]}, {}),
            ("roll", {"input": MATRIX}, {"shift": 1, "axis": 0}),
            ("tile", {"input": MATRIX}, {"multiples": [2, 1]}),
            ("broadcast_to", {"input": MATRIX}, {"shape": [2, 2, 3]}),
            ("pad", {"tensor": MATRIX, "paddings": pairs}, {"mode": "reflect"}),
            ("split", {"value": MATRIX}, {"num_or_size_splits": [1, -1], "output": 1}),
            ("index", {"input": MATRIX}, {"slice": "::-1, -1"}),
            ("slice", {"input": MATRIX}, {"begin": [1, 0], "size": [-1, 2]}),
            ("gather", {"params": MATRIX, "indices": pairs}, {}),
            ("gather_nd", {"params": MATRIX, "indices": [1, 2]}, {}),
            ("scatter_nd", {"indices": pairs, "updates": [5, 6]}, {"shape": [2, 2]}),
            ("where", {"condition": MATRIX}, {}),
            ("where", {"condition": [True, False], "x": pairs}, {"y": 7}),
            ("one_hot", {"indices": pairs}, {"depth": 2}),
        ]:
            want = self.call("identity", input={"op": op, **tensors, **others})
            for name, hide in itertools.product(tensors, [of_unknown_length, of_unknown_rank]):
                with self.subTest(op=op, name=name, hide=hide.__name__):
                    node = {"op": op, **tensors, name: hide(tensors[name]), **others}
                    self.assert_same(self.call("identity", input=node), want)
                    twice = self.call(
                        "concat", values=[want[None], {"op": "stack", "values": [node]}]
                    )
                    self.assert_same(twice, [want, want])

"""Draws a statement's operands: the program's values, new inputs, scalars, axes and indices."""

import math

import numpy as np

INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
FLOATS = ["float16", "float32", "float64"]
DTYPES = ["bool", *INTEGERS, *FLOATS, "int64", "float32", "float64", "float64"]
SIZES = [0, *[1, 2, 3, 3, 4, 5] * 3]
LONG_SIZES = [17, 70, 300]  # for the vector loops
SCALARS = [
    *["0", "1", "2", "3", "-1", "-3", "0.5", "2.0", "-1.5", "0.1", "True"] * 3,
    *["False", "200", "-129", "70000", "2**40", "2**63", "1e-3", "1e10", "-0.0"],
    *["np.nan", "np.inf", "-np.inf", "np.pi"],
    *["np.float32(1.5)", "np.float64(-2)", "np.int8(-3)", "np.int64(2)", "np.uint8(200)"],
]


def random_array(rng, shape, dtype):
    """Small values with many ties. Some arrays also hold the dtype's corners."""
    numbers = np.random.default_rng(rng.getrandbits(32))
    if dtype == "bool":
        return np.asarray(numbers.random(shape) < 0.5)
    if dtype in FLOATS:
        values, limits = 3 * numbers.standard_normal(shape), np.finfo(dtype)
        values = np.round(2 * values) / 2 if rng.random() < 0.5 else values
        corners = [np.nan, np.nan, np.inf, -np.inf, -0.0, limits.max, limits.tiny / 4]
    else:
        limits, reach = np.iinfo(dtype), rng.choice([4, 10, 100])
        values = numbers.integers(max(limits.min, -reach), reach, shape)
        corners = [limits.max, limits.min, limits.max - 1]
    array = np.array(values, dtype)
    if rng.random() < 0.35:
        chosen = np.asarray(numbers.random(shape) < 0.25)
        some = np.array(rng.sample(corners, rng.randint(1, 3)), dtype)
        array[chosen] = numbers.choice(some, chosen.sum())
    return array


def literal(array):
    elements = repr(array.tolist()).replace("nan", "np.nan").replace("inf", "np.inf")
    if isinstance(array, np.generic):
        return f"np.{array.dtype}({elements})"
    if array.size == 0:
        return f"np.zeros({array.shape}, np.{array.dtype})"
    return f"np.array({elements}, np.{array.dtype})"


class Operands:
    """For one statement. Each draw_NAME gives the text of {NAME}, and new inputs gather in `feeds`.

    Most suit the subject, and a few do not, so that NumPy raises.
    """

    def __init__(self, rng, values):
        self.rng, self.values, self.feeds, self.drawn = rng, values, {}, {}
        names = [name for name, value in values.items() if hasattr(value, "shape")]
        if names and rng.random() < 0.85:
            self.subject = rng.choice(names + names[-2:] * 2)
        else:
            self.subject = self.feed(self.any_shape())
        self.shape = self.value(self.subject).shape

    def __call__(self, name):
        if name not in self.drawn:
            self.drawn[name] = getattr(self, f"draw_{name}")()
        return self.drawn[name]

    def value(self, text):
        return eval(text, {"np": np} | self.values | self.feeds)

    def rarely(self):
        return self.rng.random() < 0.03

    def any_shape(self):
        shape = self.rng.choices(SIZES, k=self.rng.choice([0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 4]))
        if shape and self.rng.random() < 0.1:
            shape[self.rng.randrange(len(shape))] = self.rng.choice(LONG_SIZES)
        return tuple(shape)

    def name_for(self, array):
        """To a program, a feed with no axes is a NumPy scalar."""
        name = f"a{len(self.values) + len(self.feeds)}"
        self.feeds[name] = array[()]
        return name

    def feed(self, shape, dtype=None):
        return self.name_for(random_array(self.rng, shape, dtype or self.rng.choice(DTYPES)))

    def array(self, shape):
        """A value of the program, an input, a constant or a list."""
        shape = self.any_shape() if self.rarely() else tuple(shape)
        names = [name for name, value in self.values.items() if np.shape(value) == shape]
        if names and self.rng.random() < 0.6:
            return self.rng.choice(names)
        dtype = self.rng.choice([self.value(self.subject).dtype.name, *self.rng.sample(DTYPES, 2)])
        if math.prod(shape) > 6 or self.rng.random() < 0.7:
            return self.feed(shape, dtype)
        array = random_array(self.rng, shape, dtype)
        is_list = (
            array.ndim and np.all(np.abs(array.astype(float)) < 100) and self.rng.random() < 0.5
        )
        return repr(array.tolist()) if is_list else literal(array)

    def broadcasting_to(self, shape):
        if self.rng.random() < 0.3:
            return f"({self.draw_scalar()})"
        kept = shape[self.rng.choice([0, self.rng.randint(0, len(shape))]) :]
        return self.array([1 if self.rng.random() < 0.2 else size for size in kept])

    def integers(self, size, shape):
        """Positions along an axis of that size."""
        reach = max(size, 1) + self.rarely()
        low = self.rng.choice([0, -reach])
        positions = [self.rng.randrange(low, reach) for _ in range(math.prod(shape))]
        array = np.array(positions, int).reshape(shape)
        if array.size and self.rng.random() < 0.5:
            return repr(array.tolist())
        dtypes = ["int64", "int64", "int32", "int16"] + (["uint16", "uint64"] if low == 0 else [])
        return self.name_for(array.astype(self.rng.choice(dtypes)))

    def slice_of(self, size):
        start, stop = (self.rng.choice(["", self.rng.randint(-size - 1, size + 1)]) for _ in "ab")
        return f"{start}:{stop}{self.rng.choice(['', '', '', ':2', ':-1', ':-2'])}"

    def subscript(self, kinds):
        """Array indices share one length, so that they broadcast."""
        rng, parts, sizes = self.rng, [], list(self.shape)
        length = rng.choice(SIZES)
        while sizes and (not parts or rng.random() < 0.7):
            kind = rng.choice(kinds)
            if kind == "..." and kind not in parts:
                sizes = sizes[rng.randint(0, len(sizes)) :]
                parts.append(kind)
            elif kind in (":", "..."):
                parts.append(rng.choice([":", self.slice_of(sizes.pop(0))]))
            elif kind == "None":
                parts.append(kind)
            elif kind == "int":
                reach = max(sizes.pop(0), 1) + self.rarely()
                parts.append(str(rng.randrange(-reach, reach)))
            elif kind == "ints":
                shape = rng.choice([(length,), (length,), (2, 1), ()])
                parts.append(self.integers(sizes.pop(0), shape))
            else:
                shape = tuple(sizes.pop(0) for _ in range(min(rng.choice([1, 1, 2]), len(sizes))))
                parts.append(self.feed(shape, "bool"))
        return ", ".join(parts) or rng.choice(["...", "None", "()"])

    def draw_a(self):
        return self.subject

    def draw_b(self):
        if self.rng.random() < 0.15:  # it stretches the subject
            return self.array([2, *(self.rng.choice(SIZES) if n == 1 else n for n in self.shape)])
        return self.broadcasting_to(self.shape)

    draw_c = draw_b

    def draw_like(self):
        return self.array(self.shape)

    def draw_vector(self):
        return self.array([self.rng.choice(SIZES)])

    def draw_factor(self):
        batch = self.rng.choice([(), self.shape[:-2]])
        return self.array(self.rng.choice([self.shape[-1:], (*batch, *self.shape[-1:], 2)]))

    def draw_part(self):
        """What may be assigned to {a}[{index}]."""
        try:
            return self.broadcasting_to(self.value(f"{self.subject}[{self('index')}]").shape)
        except IndexError:
            return "1"

    def draw_mask(self):
        if self.rng.random() < 0.3:
            return self.feed(self.shape, "bool")
        return f"{self.subject} {self.rng.choice(['>', '<=', '!='])} {self.draw_small()}"

    def draw_basic(self):
        return self.subscript([":", ":", ":", "int", "int", "None", "..."])

    def draw_index(self):
        return self.subscript([":", ":", "int", "None", "...", "ints", "ints", "ints", "mask"])

    def draw_positions(self):
        return self.integers(self.shape[0] if self.shape else 1, [self.rng.choice(SIZES)])

    def draw_axis(self):
        rank = max(len(self.shape), 1) + self.rarely()
        return str(self.rng.randrange(-rank, rank))

    draw_axis2 = draw_axis

    def draw_axes(self):
        rank = len(self.shape)
        if self.rng.random() < 0.7:
            return self.draw_axis()
        axes = self.rng.sample(range(rank), self.rng.randint(0, rank))
        return repr(tuple(axis - self.rng.choice([0, rank]) for axis in axes))

    def draw_permutation(self):
        return repr(self.rng.sample(range(len(self.shape)), len(self.shape)))

    def draw_shape(self):
        return repr(self.any_shape())

    def draw_reshaped(self):
        sizes = self.rng.sample([*self.shape, 1], len(self.shape) + 1)
        merged = self.rng.randint(1, len(sizes))
        return repr((self.rng.choice([-1, math.prod(sizes[:merged])]), *sizes[merged:]))

    def draw_scalar(self):
        return self.rng.choice(SCALARS)

    def draw_small(self):
        return str(self.rng.randint(-2, 2))

    def draw_count(self):
        return str(self.rng.choice(SIZES))

    def draw_dtype(self):
        return self.rng.choice([*(f"np.{name}" for name in DTYPES), "int", "float", "'uint8'"])

    def draw_float(self):
        return f"np.{self.rng.choice(FLOATS)}"

    def draw_bitwise(self):
        return self.rng.choice(["&", "|", "^", "<<", ">>"])

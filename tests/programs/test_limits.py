"""Programs that ask for too much are refused quickly and in little memory, and large ones run."""

import unittest
from pathlib import Path

from tests.support.harness import BINARY, Server
from tests.support.probes import cpu_seconds

PYTHON = {"Content-Type": "text/x-python"}
MEMORY = "320M"

# Of the processor's time: enough for a slow machine, and too little for work that no limit counts.
SECONDS = 60 if b"san_init" in Path(BINARY).read_bytes() else 4

STEPS, BYTES, DEEP = "steps to trace", "of lists, strings", "nested"
DOUBLED = "a = b = ()\nfor _ in range(99):\n    a, b = (a, a), (b, b)\n"
NESTED = "a = b = ()\nfor _ in range(200000):\n    a, b = (a,), (b,)\n"
CIRCULAR = "a, b = [], []\na.append(a)\nb.append(b)\n"
LONG = "s = 'a' * 10**6\nitems = [0] * 10**5\n"


def forever(expression, before=""):
    return f"{before}while True:\n    {expression}\n0"


class LimitsTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.server = Server("--store", ":memory:", "--max-memory", MEMORY)
        cls.addClassCleanup(cls.server.close)

    def run_text(self, code):
        before = cpu_seconds(self.server.process)
        reply = self.server.send("POST", "/run", code.encode(), PYTHON)
        self.assertLess(cpu_seconds(self.server.process) - before, SECONDS)
        return reply

    def assert_refused(self, *rows):
        """A row is a program, and words that its refusal holds."""
        for code, words in rows:
            with self.subTest(code[-90:]):
                reply = self.run_text(code)
                self.assertEqual(reply.status, 422, reply.body[:300])
                problem = reply.json()
                self.assertIn(words, problem["detail"])
                self.assertEqual(problem["code"], "bad_program")
                self.assertGreaterEqual(min(problem["line"], problem["column"]), 1)

    def test_loops(self):
        self.assert_refused(
            (forever("pass"), STEPS),
            ("sum(range(10**18))", STEPS),
            ("any(0 for a in range(10**9) for b in range(10**9))", STEPS),
            ("def f(n):\n    return n and f(n - 1) + f(n - 1)\nf(99)", STEPS),
            ("-1 in range(10**18)", STEPS),
            (forever("a = a + 1", "a = np.ones(3)\n"), "100000 operations"),
            ("for i in range(10**9):\n    np.array(i)\n0", "200000 constant arrays"),
        )

    def test_slow_operations_count_for_more(self):
        for expression in [
            "1e308 % 3e-300",
            "round(1e-300, 320)",
            "f'{1e300:.300e}'",
            "(2**120 + 1) / 3",
            "1 / (2**126 + 1)",
            "pow(3, 2**120, 2**61 - 1)",
            "math.factorial(30)",
            "math.gcd(2**126 - 1, 3**79)",
            "math.sin(1e300)",
            "np.float32",
            "np.iinfo('int8').max",
            "from numpy.linalg import norm",
            "str(2**126)",
            "f'{1:0999999,}'",
        ]:
            self.assert_refused((forever(expression, "import math\n"), "the program "))

    def test_quadratic_work(self):
        for expression in [
            "s[-1]",
            "s[::-1]",
            "len(s)",
            "'ab' in s",
            "s.strip('bcdefa')",
            "s.upper()",
            "s.split()",
            "s == s",
            "{s: 1}",
            "repr(s)",
            "s.format()",
            "1 in items",
            "items.insert(0, 1)",
            "items.reverse()",
            "items[:] = items",
            "sorted(items)",
            "del items[5:5:2]",
        ]:
            self.assert_refused((forever(expression, LONG), "the program "))
        self.assert_refused(
            ("sum([[0]] * 10**5, [])", BYTES),
            ("dict(**{str(i): i for i in range(10**5)})", STEPS),
            (forever("d[0] = 0; del d[0]; iter(d)", "d = dict(enumerate(range(10**5)))\n"), STEPS),
        )

    def test_recursion(self):
        self.assert_refused(
            ("def f():\n    return f()", "nested more than 200 deep"),
            ("f = lambda n: max([n], key=f)\nf(0)", DEEP),
            (f"f = lambda: {'[' * 300}f(){']' * 300}\nf()", DEEP),
            ("g = [1]\nfor _ in range(10**5):\n    g = map(abs, g)\nnext(g)", DEEP),
            ("g = [1]\nfor _ in range(10**5):\n    g = (n for n in g)\nnext(g)", DEEP),
        )

    def test_large_values(self):
        self.assert_refused(
            ("[0] * 10**12", "at most 1048576 items"),
            ("list(range(10**12))", "at most 1048576 items"),
            ("[n for n in range(10**12)]", "at most 1048576 items"),
            (forever("a += a", "a = [0]\n"), "at most 1048576 items"),
            ("{n: n for n in range(10**12)}", BYTES),
            (forever("[0] * 10**6"), BYTES),
            (forever("lambda: 0"), BYTES),
            ("'ab' * 10**30", "a str may have at most 1M"),
            (forever("s += s", "s = 'a'\n"), "a str may have at most 1M"),
            ("f'{1:99999999999999999999}'", "a str may have at most 1M"),
            ("f'{1.0:.999999f}'", "precision may be at most"),
            ("9**9**9", "128 bits"),
            ("1 << 10**18", "128 bits"),
            ("9" * 10**6, "128 bits"),
            ("import math\nmath.factorial(10**18)", "128 bits"),
        )

    def test_containers_that_are_shared_deep_or_circular(self):
        self.assert_refused(
            (DOUBLED + "a == b", STEPS),
            (DOUBLED + "{a: 1}", STEPS),
            (DOUBLED + "sorted([a, b])", STEPS),
            (DOUBLED + "isinstance(1, a)", STEPS),
            (DOUBLED + "str(a)", "a str may have at most 1M"),
            (DOUBLED + "np.array(a)", ""),
            (NESTED + "a < b", DEEP),
            (NESTED + "{a: 1}", DEEP),
            (NESTED + "str(a)", DEEP),
            (NESTED + "np.array(a)", ""),
            (CIRCULAR + "a == b", DEEP),
            (CIRCULAR + "str(a)", DEEP),
            (CIRCULAR + "a", ""),
        )

    def test_texts(self):
        many = 50_000
        self.assert_refused(
            ("0" + " " * 2**20, "at most 1M"),
            *((opening * many + "0", DEEP) for opening in ("(", "[", "{", "f(", "x[", "-", "2**")),
            *((opening * many + "0", DEEP) for opening in ("not ", "lambda:", "lambda a=", "f'{")),
            *(("x" + more * many, DEEP) for more in ("+0", ".T", "[0]", " or 0", " if 0 else 0")),
            ("f'{0" + ":{0" * many, DEEP),
            ("".join(" " * depth + "if 1:\n" for depth in range(999)), DEEP),
            ("import a" + ".a" * 400_000, BYTES),
        )

    def test_large_programs_that_are_allowed(self):
        names = [f"n{i}" for i in range(40_000)]
        for code, want in [
            ("t = 0\nfor i in range(10**6):\n    t += i\nt", sum(range(10**6))),
            ("def f(n):\n    return n and 1 + f(n - 1)\nf(190)", 190),
            ("len({i << 64: i for i in range(200_000)})", 200_000),
            ("sorted(range(10**5), key=lambda n: n * 7919 % 100003)[0]", 0),
            ("len([" + "1," * 500_000 + "])", 500_000),
            ("".join(f"{name} = 1\n" for name in names) + names[0], 1),
            ("if 0: a = 0\n" + "elif 0: a = 0\n" * 50_000 + "else: a = 2\na", 2),
            ("+".join(["1"] * 350), 350),
        ]:
            with self.subTest(code[:60]):
                reply = self.run_text(code)
                self.assertEqual(reply.json().get("result", {}).get("data"), want, reply.body[:300])

    def test_a_long_loop_of_calls_needs_little_memory(self):
        code = """
            def step(a, b, by=1):
                c = a if a > b else b
                return c + by
            a = b = 0
            for i in range(100_000):
                a, b = step(b, i, by=2), abs(a)
            a
        """
        a = b = 0
        for i in range(100_000):
            a, b = max(b, i) + 2, a
        with Server("--store", ":memory:", "--max-memory", "4M") as server:
            reply = server.succeed("POST", "/run", code.encode(), PYTHON)
        self.assertEqual(reply.json()["result"]["data"], a)

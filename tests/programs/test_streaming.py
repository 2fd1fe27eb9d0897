"""Programs and graphs over a variable that is larger than --max-memory."""

import unittest

import numpy as np

from tests.support.cube import PROGRAMS, fault_of, store_cube
from tests.support.forms import decoded
from tests.support.harness import Server


class StreamingTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.server = Server("--store", ":memory:", "--max-memory", "32M")
        cls.addClassCleanup(cls.server.close)
        cls.cube = store_cube(cls.server, 1080)

    def test_programs_give_numpys_answers(self):
        for name, code in PROGRAMS.items():
            with self.subTest(name):
                self.assertIsNone(fault_of(self.server, code, self.cube))

    def test_a_slice_takes_its_bounds_from_feeds(self):
        code = "def series(y: int, x: int, start: int):\n    return cube[start : start + 5, y, x]"
        request = {"code": code, "feed": {"y": 9, "x": 60, "start": 700}}
        answer = self.server.succeed("POST", "/run?layout=b64", request).json()
        np.testing.assert_array_equal(decoded(answer["result"]), self.cube[700:705, 9, 60])

        nodes = {
            "begin": {"op": "placeholder", "dtype": "int64"},
            "box": {
                "op": "slice",
                "input": {"variable": "cube"},
                "begin": {"ref": "begin"},
                "size": [-1, 1, 2],
            },
        }
        request = {"nodes": nodes, "feed": {"begin": [1000, 4, 5]}}
        answer = self.server.succeed("POST", "/run?layout=b64", request).json()
        np.testing.assert_array_equal(decoded(answer["box"]), self.cube[1000:, 4:5, 5:7])

    def test_a_top_k_follows_a_filter(self):
        for code in [
            "np.sort(cube[cube < 45])[-5:]",
            "np.argsort(cube[cube > 0], kind='stable')[:5]",
            "np.sort(cube[cube[:, 0, 0] < 45].ravel())[::-1][:5]",
        ]:
            answer = self.server.succeed("POST", "/run?layout=b64", {"code": code}).json()
            expected = eval(code, {"np": np, "cube": self.cube})
            np.testing.assert_array_equal(decoded(answer["result"]), expected, code)

    def test_a_chain_streams_from_a_result_that_is_in_memory(self):
        """The running sum takes a third of the budget."""
        for chain in "(c - 1) * (c + 1) * (c + 2)", "np.diff(c) / (c[1:] + 1)", "abs(c * 1j)":
            code = f"c = np.cumsum(cube[:340].ravel() > 15)\n({chain}).max()"
            self.assertIsNone(fault_of(self.server, code, self.cube))

    def test_a_streamed_result_can_be_stored(self):
        code = 'td.assign("usual", cube.mean(0))\ntd.assign_add("usual", cube.max(0))'
        self.server.succeed("POST", "/run", {"code": code + "\nNone"})
        usual = decoded(self.server.succeed("GET", "/variables/usual?layout=b64").json())
        np.testing.assert_allclose(usual, self.cube.mean(0) + self.cube.max(0), 1e-12)

    def test_what_cannot_stream_is_named(self):
        for code, words in [
            ("np.cumsum(cube.ravel()).max()", "cumsum cannot run block by block"),
            ("np.median(cube)", "median cannot run block by block"),
            ("cube.repeat(np.arange(64) % 3, 1).sum()", "repeat cannot run block by block"),
            ("x = cube.reshape(2160, -1); (x @ x.T).max()", "matmul cannot run block by block"),
            ("cube * 2", "all of the result of multiply is asked for"),
        ]:
            with self.subTest(code):
                reply = self.server.send(
                    "POST", "/run", {"code": f"1\n{code}"}, {"Accept": "application/x-npy"}
                )
                self.assertEqual((reply.status, reply.json()["line"]), (413, 2))
                self.assertIn(words, reply.json()["detail"])
                self.assertIn("--max-memory", reply.json()["detail"])

    def test_a_bad_element_in_a_late_block_is_an_error_at_its_line(self):
        code = "1\nnp.arange(3)[(cube > 45).astype(int) * 7].sum()"
        problem = self.server.send("POST", "/run", {"code": code}).json()
        self.assertEqual((problem["status"], problem["line"]), (422, 2))
        self.assertIn("index 7 is out of range", problem["detail"])

    def test_a_long_chain_is_refused_and_does_not_overflow_the_stack(self):
        code = "x = cube\nfor i in range(5000):\n    x = x + 1\nx.sum()"
        self.assertEqual(self.server.send("POST", "/run", {"code": code}).status, 413)

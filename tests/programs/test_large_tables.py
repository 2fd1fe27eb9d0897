"""Programs over tables that are larger than --max-memory, against a server that has room."""

import unittest

import numpy as np

from tests.programs.outputs import difference, in_tensord
from tests.support.forms import encoded
from tests.support.harness import Server
from tests.support.readings import PROGRAMS, WITHOUT_ROOM, store_readings


class LargeTableTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.tight = Server("--store", ":memory:", "--max-memory", "32M")
        cls.addClassCleanup(cls.tight.close)
        cls.roomy = Server("--store", ":memory:")
        cls.addClassCleanup(cls.roomy.close)
        store_readings([cls.tight, cls.roomy], 280_000)

    def test_streaming_gives_the_answers_of_memory(self):
        for name, code in PROGRAMS.items():
            with self.subTest(name):
                got = in_tensord(self.tight, WITHOUT_ROOM + code)
                self.assertIsNone(difference(got, in_tensord(self.roomy, code)))

    def test_a_mask_too_large_to_keep_is_computed_again(self):
        code = (
            "x = (df.k.to_numpy()[:, None] + np.arange(128)).astype('int8')\nx[x > 100][::9].sum()"
        )
        self.assertIsNone(difference(in_tensord(self.tight, code), in_tensord(self.roomy, code)))

    def test_too_many_keys_are_refused(self):
        wide = "s = pd.Series((df.x.to_numpy()[:, None] * np.arange(1, 99)).ravel())\n"
        for code, op in ("s.nunique()", "unique"), ("s.value_counts().max()", "group_ids"):
            with self.subTest(code):
                problem = self.tight.send("POST", "/run", {"code": wide + code}).json()
                self.assertEqual((problem["status"], problem["line"]), (413, 2))
                self.assertRegex(problem["detail"], f"^{op} cannot run block .* distinct keys")

    def test_long_text_has_shorter_blocks(self):
        """The long texts follow many short ones, and are fewer than a usual block."""
        texts = ["a"] * 70_000 + [f"{i % 7}" * 2000 for i in range(20_000)]
        for part in np.split(np.array(texts, object), [70_000, *range(72_000, 90_000, 2000)]):
            self.tight.succeed("POST", "/tables/posts", {"columns": encoded({"text": part})})
        code = """
long = posts[posts.text.str.contains('3')]
sizes = posts.groupby('text').size()
len(long), long.text.str.upper().str.len().sum(), sizes.min(), long.tail(1).text.str.len().sum()
"""
        got = [value.item() for value in in_tensord(self.tight, code).values()]
        self.assertEqual(got, [2857, 2857 * 2000, 2857, 2000])

"""Nothing that clients may rely on is removed or altered."""

import unittest

from tests.support.interface import frozen, lacking, served


class InterfaceTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.frozen, cls.served = frozen(), served()

    def test_nothing_is_removed_or_altered(self):
        self.assertEqual(lacking(self.served, of=self.frozen), [], "clients may rely on these")

    def test_what_is_new_is_frozen(self):
        self.assertEqual(lacking(self.frozen, of=self.served), [], "run ./dev docs")

    def test_each_kind_of_loss_is_noticed(self):
        for subject, lost in [
            ("op mean", "requires=input"),
            ("op mean", "float16"),
            ("op mean keep_dims", "default=false"),
            ("op resize method", "nearest"),
            ("route GET /graphs/{name}/run", "304"),
            ("parameter layout", "b64"),
            ("error bad_axis", "422"),
            ("flag --port", "default=8080"),
            ("metric tensord_requests_total", "counter"),
        ]:
            altered = self.served | {subject: self.served[subject].keys() - {lost}}
            self.assertEqual(lacking(altered, of=self.frozen), [f"{subject}: {lost}"])
        without = {
            subject: words for subject, words in self.served.items() if subject != "flag --no-auth"
        }
        self.assertEqual(lacking(without, of=self.frozen), ["flag --no-auth: "])

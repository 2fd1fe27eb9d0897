"""A backlog under --timeout. It compares times, so it needs a machine to itself."""

import time
import unittest

from tests.operating import test_backlog
from tests.support.wire import long_run


class Deadlines(test_backlog.BacklogCase):
    def test_sharing_the_threads_does_not_make_every_request_late(self):
        """Twelve come at once, with time for four in a row. Equal shares would finish none."""
        nodes = long_run(8)["nodes"]
        self.start("--threads", 1, "--timeout", 3600)
        started = time.monotonic()
        expected = self.outcome(self.submit(nodes))
        self.start("--threads", 1, "--timeout", 4.5 * (time.monotonic() - started))
        outcomes = [*map(self.outcome, [self.submit(nodes) for _ in range(12)])]
        self.assertLessEqual(set(outcomes), {expected, "deadline"})
        self.assertIn(expected, outcomes)


if __name__ == "__main__":
    unittest.main()

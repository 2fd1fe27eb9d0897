"""Assertions about the reply to a request."""

import unittest


class ReplyTest(unittest.TestCase):
    def assert_gives(self, reply, data):
        self.assertEqual(reply.json().get("data"), data, reply.body[:300])

    def assert_refused(self, reply, status, words):
        self.assertEqual(reply.status, status, reply.body[:300])
        self.assertIn(words, reply.json()["detail"])

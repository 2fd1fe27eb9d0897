"""The advice in a message, followed, works. advice.txt has the cases that are text."""

import gzip
import io
import json
import unittest
from pathlib import Path

import numpy as np

from tests.support.forms import NPY, npy
from tests.support.harness import Server


def read_cases():
    """Each is a list of requests, and a request is its line and the (word, text) of those below."""
    for paragraph in Path(__file__).with_name("advice.txt").read_text("utf-8").split("\n\n"):
        requests = []
        for line in paragraph.splitlines():
            if line.startswith(" "):
                requests[-1][1].append(line.split(maxsplit=1))
            elif not line.startswith("#"):
                requests.append((line, []))
        if requests:
            yield requests


def data_of(answer):
    if isinstance(answer, list):
        return [data_of(item) for item in answer]
    if "model_name" in answer:
        return {output["name"]: output["data"] for output in answer["outputs"]}
    if "data" in answer:
        return answer["data"]
    return {key: data_of(item) for key, item in answer.items()}


class AdviceTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.server = Server("--store", ":memory:")
        cls.addClassCleanup(cls.server.close)

    def message(self, reply):
        self.assertIn(reply.status, range(400, 500), reply.body)
        return reply.json().get("detail") or reply.json()["error"]

    def check_request(self, line, notes):
        method, path, *body = line.split(" ", 2)
        headers = dict(text.split(": ") for word, text in notes if word == "with")
        reply = self.server.send(method, path, "".join(body).encode(), headers)
        if not any(word == "says" for word, _ in notes):
            self.assertIn(reply.status, (200, 201), reply.body)
        for word, text in notes:
            if word == "says":
                self.assertIn(text, self.message(reply))
            elif word == "lacks":
                self.assertNotIn(text, self.message(reply))
            elif word == "gives":  # compared as text, in which 1 is not 1.0
                self.assertEqual(json.dumps(data_of(reply.json())), json.dumps(json.loads(text)))
            else:
                self.assertEqual(word, "with")

    def test_the_cases(self):
        cases = list(read_cases())
        self.assertGreater(len(cases), 80)
        for requests in cases:
            for line, notes in requests:
                with self.subTest(line):
                    self.check_request(line, notes)

    def identity(self, body, headers=NPY):
        return self.server.send("POST", "/identity", body, headers)

    def test_an_array_that_no_tensor_holds(self):
        days = np.array(["1970-01-05"], "datetime64[2D]")
        for x, advice, mended, data in [
            (np.array([1.5], object), "x.astype(str)", lambda x: x.astype(str), ["1.5"]),
            (np.array([1.5], object), "x.astype(float)", lambda x: x.astype(float), [1.5]),
            (np.clongdouble([2j]), "x.astype('complex128')", lambda x: x.astype(complex), [[0, 2]]),
            (days, "x.astype('int64')", lambda x: x.astype("int64"), [2]),
            (days, "in a plain unit", lambda x: x.astype("datetime64[D]"), ["1970-01-05"]),
            (np.array([b"ab"], "V2"), "x.view('uint8')", lambda x: x.view("uint8"), [97, 98]),
            (np.ones(1, np.longdouble), "x.astype('float64')", lambda x: x.astype("float64"), [1]),
            (np.ones(1, [("name", "i1")]), "x['name']", lambda x: x["name"], [1]),
        ]:
            with self.subTest(advice):
                self.assertIn(advice, self.message(self.identity(npy(x))))
                self.assertEqual(self.identity(npy(mended(x))).json()["data"], data)

    def test_a_file_that_is_not_one_array(self):
        file, archive = npy(np.array([1, 2])), io.BytesIO()
        np.savez(archive, np.array([1, 2]))
        for body, advice in [
            (archive.getvalue(), "Send one array, from numpy.save"),
            (file + file, "Send one array, with nothing after it"),
            (gzip.compress(file), "send it with Content-Encoding: gzip"),
        ]:
            self.assertIn(advice, self.message(self.identity(body)))
        self.assertEqual(self.identity(file).json()["data"], [1, 2])
        packed = self.identity(gzip.compress(file), NPY | {"Content-Encoding": "gzip"})
        self.assertEqual(packed.json()["data"], [1, 2])

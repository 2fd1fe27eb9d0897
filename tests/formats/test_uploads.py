"""multipart/form-data, as curl, browsers and requests send it."""

import io
import json
import random
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from tests.support.forms import from_npy, npy, op, placeholder, ref
from tests.support.harness import Server
from tests.support.replies import ReplyTest

SHEET = b"a,b\n1,2\n3,6\n"


def part(name, content, filename=None, *headers):
    disposition = f'Content-Disposition: form-data; name="{name}"'
    disposition += "" if filename is None else f'; filename="{filename}"'
    return "\r\n".join([disposition, *headers, "", ""]).encode() + content


def form(*parts, boundary="b"):
    line = f"--{boundary}".encode()
    return b"".join(line + b"\r\n" + part + b"\r\n" for part in parts) + line + b"--\r\n"


def image_file(kind):
    file = io.BytesIO()
    Image.new("RGB", (5, 4)).save(file, kind)
    return file.getvalue()


class UploadTest(ReplyTest):
    @classmethod
    def setUpClass(cls):
        cls.server = Server("--max-body", "4M")
        cls.addClassCleanup(cls.server.close)

    def send_body(self, path, body, parameter="boundary=b", method="POST", headers=None):
        headers = {"Content-Type": f"multipart/form-data; {parameter}"} | (headers or {})
        return self.server.send(method, path, body, headers)

    def send(self, path, *parts, **options):
        return self.send_body(path, form(*parts), **options)

    def test_curl(self):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "a.csv").write_bytes(SHEET)
            Path(folder, "b.npy").write_bytes(npy(np.array([10.0, 20.0])))
            fields = ["-Fy=@a.csv", "-Fx=@b.npy", "-Fcolumn=b"]
            command = ["curl", "-sS", "--noproxy", "*", *fields, f"{self.server.url}/subtract"]
            answer = json.loads(subprocess.check_output(command, cwd=folder))
        self.assertEqual(answer["data"], [8, 14])

    def test_the_format_of_a_file(self):
        octets = "Content-Type: application/octet-stream"
        for shape, *file in [
            ([2, 2], SHEET, "a.csv"),
            ([2, 2], SHEET, "C:\\data;\\A.CSV", "content-type: application/vnd.ms-excel"),
            ([2, 2], SHEET, 'a \\"b\\".txt', "Content-Type: text/plain"),
            ([2, 2], SHEET.replace(b",", b"\t"), "a.tsv", octets),
            ([2, 2], SHEET, "blob", "Content-Type: text/csv"),
            ([2, 2], SHEET, None, "Content-Type: text/csv"),
            ([2, 2], SHEET.decode().encode("utf-16"), "a", "Content-Type: text/csv;charset=utf-16"),
            ([3], b"[1, 2, 3]", "a.json"),
            ([3], b'{"op": "range", "limit": 3}', "blob", "Content-Type: application/json"),
            ([7], npy(np.arange(7)), "file", octets),
            ([4, 5, 3], image_file("JPEG"), "blob"),
            ([4, 5, 3], image_file("PNG"), "misnamed.jpg", "Content-Type: image/jpeg"),
        ]:
            for name in "input", "file":
                self.assert_gives(self.send("/shape", part(name, *file)), shape)
        for file in (b"RIFF\4\0\0\0WEBP", "a.webp", "Content-Type: image/webp"), (SHEET, "blob"):
            self.assert_refused(self.send("/shape", part("file", *file)), 415, "text/csv")

    def test_fields_are_arguments_and_options(self):
        sheet, axis = part("file", SHEET, "a.csv"), part("axis", b"0")
        self.assert_gives(self.send("/mean", axis, sheet, part("columns", b"b,a")), [4, 2])
        self.assert_gives(self.send("/mean?column=b", sheet), 4)
        self.assertEqual(self.send("/sum", sheet, axis, part("format", b"csv")).body, b"4.0\n8.0\n")
        self.assert_gives(self.send("/sum", part("input", b"[[1,2],[3,4]]"), axis), [4, 6])
        self.assert_gives(self.send("/sum?input=1,2"), 3)
        self.assert_gives(self.send("/sum", sheet, part("unused", b"", "")), 12)
        latin = part("input", b"\xfc", None, "Content-Type: text/plain; charset=ISO-8859-1")
        self.assert_gives(self.send("/identity", latin), "ü")
        photo = [part("file", image_file("PNG"), "a.png"), part("exif", b"ignore")]
        reply = self.send("/identity", *photo, part("dtype", b"uint8"))
        self.assertEqual(reply.json()["dtype"], "uint8")
        self.assert_refused(self.send("/mean?axis=1", sheet, axis), 422, "give it once")
        self.assert_refused(self.send("/mean", sheet, part("axes", b"0")), 422, '"axes"')

    def test_several_files(self):
        one, two = (b"1,2\n", "a.csv"), (npy(np.array([[10.0, 20.0]])), "b.npy")
        self.assert_gives(self.send("/subtract", part("y", *one), part("x", *two)), [[9, 18]])
        self.assert_gives(self.send("/subtract?x=5", part("y", *one)), [[4, 3]])
        for name in "values", "files":
            reply = self.send("/concat?axis=1", part(name, *two), part(name, *one))
            self.assert_gives(reply, [[10, 20, 1, 2]])
        for path, names, words in [
            ("/add", ["file", "file"], "name each file's field"),
            ("/add", ["x", "input"], "name each file's field"),
            ("/add", ["z", "y"], 'does not take "z"'),
            ("/add?x=1", ["x", "y"], "give it once"),
            ("/add?x=1", ["file"], "give it once"),
            ("/sum", ["input", "keep_dims"], "plain field"),
            ("/sum", ["input", "dtype"], "plain field"),
        ]:
            self.assert_refused(self.send(path, *(part(name, *one) for name in names)), 422, words)

    def test_an_error_points_at_its_file(self):
        reply = self.send("/add", part("x", SHEET, "a.csv"), part("y", b"junk", "b.npy"))
        self.assertEqual((reply.status, reply.json()["pointer"]), (400, "/y"))
        self.assert_refused(self.send("/shape", part("input", b"[1,,2]", "a.json")), 400, "JSON")

    def test_a_variable(self):
        sheet = part("file", SHEET, "a.csv")
        reply = self.send("/variables/v", sheet, part("dtype", b"int8"), method="PUT")
        self.assertEqual((reply.status, reply.json()["dtype"]), (201, "int8"))
        self.assertEqual(self.send("/append", part("name", b"v"), sheet).status, 200)
        self.assert_gives(self.server.send("GET", "/variables/v"), [[1, 2], [3, 6]] * 2)
        self.assert_refused(self.send("/variables/v", sheet, sheet, method="PUT"), 422, "2 files")
        self.assert_refused(self.send("/variables/v", method="PUT"), 422, "no file")

    def test_a_repeat_has_a_new_boundary(self):
        def append(boundary, *parts):
            body, headers = form(*parts, boundary=boundary), {"Idempotency-Key": "once"}
            return self.send_body("/append", body, f"boundary={boundary}", headers=headers)

        self.server.succeed("PUT", "/variables/log", [[0, 0]])
        name, sheet = part("name", b"log"), part("file", b"1,2\n", "a.csv")
        self.assertEqual(append("first", name, sheet).status, 200)
        self.assertEqual(append("another", name, sheet).headers["Idempotent-Replayed"], "true")
        for parts in [
            [name, part("file", b"1,3\n", "a.csv")],
            [name, sheet, part("keep_last", b"1")],
        ]:
            self.assert_refused(append("first", *parts), 422, "a different request")
        self.assert_gives(self.server.send("GET", "/variables/log"), [[0, 0], [1, 2]])

    def test_feeds(self):
        nodes = {
            "x": placeholder(),
            "y": placeholder(),
            "z": op("subtract", x=ref("x"), y=ref("y")),
        }
        self.server.succeed("PUT", "/graphs/g", {"nodes": nodes})
        one, five = (b"[1]", "a.json"), (b"5\n", "b.csv")
        for parts in [
            [part("y", *one), part("x", *five)],
            [part("y", b"1"), part("x", *five), part("fetch", b"z")],
            [part("y", b"1"), part("file", *five)],
        ]:
            self.assertEqual(self.send("/graphs/g/run", *parts).json()["z"]["data"], [[4]])
        for names, words in ("xw", 'no placeholder "w"'), ("xx", "twice"), ("w", "2 placeholders"):
            reply = self.send("/graphs/g/run", *(part(name, *five) for name in names))
            self.assert_refused(reply, 422, words)
        for method, path in ("POST", "/run"), ("PUT", "/graphs/g"):
            self.assert_refused(self.send(path, part("nodes", b"{}"), method=method), 415, "JSON")

    def test_another_sites_form_is_refused(self):
        parts = part("name", b"planted"), part("value", b"1")
        for origin in "https://other.example", "null":
            self.assertEqual(self.send("/assign", *parts, headers={"Origin": origin}).status, 403)
        self.assertEqual(self.server.send("GET", "/variables/planted").status, 404)

    def test_each_spelling_of_a_form(self):
        sheet = part("input", SHEET, "a.csv")
        unquoted = b"content-disposition: form-data; filename*=utf-8''a.csv; name=input\r\n\r\n"
        for parameter, body in [
            ('charset=utf-8; Boundary="a b;c"', form(sheet, boundary="a b;c")),
            ("boundary=b", b"preamble\r\n" + form(sheet) + b"epilogue"),
            ("boundary=b", form(sheet).replace(b"--b\r", b"--b \t\r").rstrip()),
            ("boundary=b", form(unquoted + SHEET)),
            ("boundary=b", form(sheet, part("keep_dims", b"false"))),
        ]:
            self.assert_gives(self.send_body("/sum", body, parameter), 12)
        for flag in part("keep_dims", b""), part("keep_dims", b"")[:-2]:
            self.assert_gives(self.send("/sum", sheet, flag), [[12]])

    def test_content_that_resembles_a_boundary(self):
        draw = random.Random(1)
        pieces = [b"\r", b"\n", b"\r\n", b"\r\n--", b"\r\n--bx", b"\r\n--b-x", b"\r\n--b--x", b"\0"]
        for _ in range(200):
            content = np.frombuffer(b"".join(draw.choices(pieces, k=draw.randrange(9))), "u1")
            reply = self.send("/identity?format=npy", part("x" * draw.randint(1, 9), npy(content)))
            np.testing.assert_array_equal(from_npy(reply.body), content, strict=True)

    def test_every_truncation_is_refused(self):
        body = form(part("axis", b"0"), part("input", SHEET, "a.csv"))
        for length in range(1, len(body.rstrip())):
            self.assert_refused(self.send_body("/sum", body[:length]), 400, "the form")

    def test_a_malformed_form(self):
        body = form(part("input", SHEET, "a.csv"))
        for parameter, words in ("", "no boundary"), ("boundary=c", '"--c"'):
            self.assert_refused(self.send_body("/sum", body, parameter), 400, words)
        self.assert_refused(self.send_body("/sum", body.replace(b"\r", b"")), 400, "CRLF")
        for sent, status, words in [
            (b"Content-Type: text/csv\r\n\r\n1", 400, "no name"),
            (part("a\0b", b"1"), 400, "no name"),
            (b"1,2", 400, "blank line"),
            (part("a" * 9000, b"1"), 400, "blank line"),
            (part("input", b"MQ==", "a.csv", "Content-Transfer-Encoding: base64"), 415, "base64"),
        ]:
            self.assert_refused(self.send("/sum", sent), status, words)

    def test_limits(self):
        row = part("values", b"1\n", "a.csv")
        self.assert_gives(self.send("/concat?axis=1", *[row] * 1000), [[1] * 1000])
        self.assert_refused(self.send("/concat?axis=1", *[row] * 1001), 413, "1000 parts")
        self.assert_refused(self.send("/sum", row, part("columns", b"0," * 20_000)), 413, "32K")
        vast = io.BytesIO()
        Image.new("L", (3000, 3000)).save(vast, "PNG")
        self.assert_refused(self.send("/sum", part("input", vast.getvalue())), 413, "--max-body")

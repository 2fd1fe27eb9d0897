"""What a body's Content-Type decides, and text that has more than one spelling."""

import json
from urllib.parse import quote

from tests.support.harness import Server
from tests.support.replies import ReplyTest

READ = "application/json, application/x-npy, text/csv, image/png or image/jpeg"
WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
FOREIGN = {
    "image/webp": b"RIFF\4\0\0\0WEBP",
    "image/gif": b"GIF89a\1\0\1\0",
    "application/pdf": b"%PDF-1.7\n1 0 obj,\0",
    "application/vnd.apache.parquet": b"PAR1\x15\4",
    "application/x-7z-compressed": b"7z\xbc\xaf\x27\x1c",
    "application/zip": b"PK\3\4",
    WORKBOOK: b"PK\3\4",
}


class MediaTypeTest(ReplyTest):
    @classmethod
    def setUpClass(cls):
        cls.server = Server("--max-body", "8M", "--max-memory", "16M")
        cls.addClassCleanup(cls.server.close)

    def send(self, path, body, media_type, method="POST"):
        return self.server.send(method, path, body, {"Content-Type": media_type})

    def test_a_type_that_is_not_read(self):
        for media_type, file in FOREIGN.items():
            self.assert_refused(self.send("/shape", file, media_type), 415, media_type[:20])
            for label in media_type, "application/octet-stream", "":
                self.assert_refused(self.send("/shape", file, label), 415, READ)
                self.assert_refused(self.send("/variables/v", file, label, "PUT"), 415, READ)

    def test_json_is_read_under_any_other_label(self):
        usual = ["application/x-www-form-urlencoded", "text/plain; charset=ISO-8859-1", "*/*"]
        for label in *FOREIGN, *usual, "multipart/form-data", "multipart/form-data; boundary=b":
            self.assert_gives(self.send("/sum", b'\xef\xbb\xbf {"input": [1, 2]}', label), 3)
            self.assert_gives(self.send("/sum?input=1,2", b"", label), 3)
            self.assert_refused(self.send("/sum", b'{"input": ]', label), 400, "not valid JSON")
            for scalar in b"-1.5e3\n", b"true", b"NaN", b'"a"':
                self.assertLess(self.send("/variables/v", scalar, label, "PUT").status, 300)

    def test_text_that_is_not_json_is_told_so(self):
        for label in "", "text/plain", "application/json", "application/vnd.api+json":
            self.assert_refused(self.send("/sum", b"a,b\n1,2\n", label), 400, "text/csv")

    def test_a_declared_charset(self):
        for charset, word in [
            ("windows-1252", "Stück€"),
            ("ISO-8859-15", "Stück€"),
            ("latin1", "Größe"),
            ("KOI8-R", "цена"),
            ("windows-1255", "מחיר"),  # whose last letter waits for an accent
            ("Shift_JIS", "表示"),
            ("GB18030", "价格😀"),
            ("IBM037", "Größe"),
            ("UTF-16", "цена😀"),
            ("utf-16le", "цена"),
            ("UTF-16BE", "цена"),
            ("utf-32", "цена"),
            ("UTF-8", "цена"),
        ]:
            file = f"n;{word}\n1;a\n2;{word}".encode(charset)
            for parameter in f"charset={charset}", f'header=present;CharSet="{charset.upper()}"':
                reply = self.send(f"/identity?column={quote(word)}", file, f"text/csv; {parameter}")
                self.assert_gives(reply, ["a", word])

    def test_a_byte_order_mark_is_no_part_of_the_first_cell(self):
        for charset, codec in ("utf-16", "utf-16be"), ("utf-16le",) * 2, ("utf-8",) * 2:
            file = "\ufeff1\n2\n".encode(codec)
            self.assert_gives(self.send("/sum", file, f"text/csv; charset={charset}"), 3)
        reply = self.send("/sum", "\ufeff1\n2\n".encode(), "text/csv; charset=latin1")
        self.assert_refused(reply, 400, "charset=utf-8")

    def test_a_long_file_is_converted_whole(self):
        words = [f"{'€' * (i % 90)}ü{i}" for i in range(20_000)]
        for charset in "windows-1252", "utf-16":
            file = "\n".join(["word", *words]).encode(charset)
            reply = self.send("/identity?column=word", file, f"text/csv; charset={charset}")
            self.assert_gives(reply, words)

    def test_a_code_that_stands_for_two_characters(self):
        for start in "a", "ab", "abc":
            word = start + "か゚" * 100_000
            file = f"word\n{word}\n".encode("shift_jisx0213")
            reply = self.send("/identity?column=word", file, "text/csv; charset=Shift_JISX0213")
            self.assertTrue(reply.json().get("data") == [word], reply.body[:300])

    def test_converted_text_comes_from_the_budget(self):
        reply = self.send("/shape", b"\x80" * 6_000_000, "text/csv; charset=windows-1252")
        self.assert_refused(reply, 413, "--max-memory")

    def test_a_charset_that_is_not_known(self):
        for charset in "klingon", "ascii//IGNORE", '"latin1,IGNORE"', "-", "../x", "a" * 300:
            reply = self.send("/sum", b"1\n2\n", f"text/csv; charset={charset}")
            self.assert_refused(reply, 415, "windows-1252")

    def test_bytes_that_are_not_of_the_charset(self):
        for charset, file, byte in [
            ("windows-1252", b"a\x81\n1\n", 2),
            ("us-ascii", b"St\xfcck\n1\n", 3),
            ("utf-16le", b"1\0\n\x002", 5),
            ("utf-16le", b"1\0\0\xd8\n\0", 3),
        ]:
            reply = self.send("/sum", file, f"text/csv; charset={charset}")
            self.assert_refused(reply, 400, f"not valid {charset} at byte {byte},")

    def test_nonfinite_null_leaves_cells_empty(self):
        body = {"input": [[1, "NaN"], ["-Infinity", 2]]}
        reply = self.server.succeed("POST", "/identity?format=csv&nonfinite=null", body)
        self.assertEqual(reply.body, b"1.0,\n,2.0\n")

    def test_escapes_do_not_change_what_a_string_means(self):
        def escaped(word):
            return "".join(f"\\u{ord(letter):04x}" for letter in word)

        for word, dtype, data in [
            ("NaN", "float64", "NaN"),
            ("Infinity", "float16", "Infinity"),
            ("-Infinity", "float32", "-Infinity"),
            ("-9007199254740993", "int64", -9007199254740993),
            ("NaN", "string", "NaN"),
        ]:
            for spelling in escaped(word), word[:-1] + escaped(word[-1]):
                for form, expected in (f'"{spelling}"', data), (f'["{spelling}"]', [data]):
                    body = f'{{"input": {form}, "dtype": "{dtype}"}}'.encode()
                    self.assert_gives(self.server.send("POST", "/identity", body), expected)
        nan = f'"{escaped("NaN")}"'
        for path, body, expected in [
            ("/is_nan", f'{{"x": {nan}}}', True),
            ("/is_nan", f'{{"x": [1, {nan}]}}', [False, True]),
            (f"/is_nan?x={quote(f'[{nan}]')}", "", [True]),
            ("/sum", f'{{"input": [[1], [2]], "axis": "{escaped("1")}"}}', [1, 2]),
        ]:
            self.assert_gives(self.server.send("POST", path, body.encode()), expected)

    def test_an_escape_that_is_cut_by_a_comma_is_no_number(self):
        for text in '1\\",\\"2', "1\\\\", "\\u0031" * 400 + "x":
            body = f'{{"input": ["{text}", 1], "dtype": "int64"}}'
            json.loads(body)
            self.assert_refused(
                self.server.send("POST", "/sum", body.encode()), 422, "does not fit"
            )

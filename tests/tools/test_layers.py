"""tools/layers.py, on small trees that keep or break each of its rules."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from tests.support.harness import ROOT


def including(*headers):
    return "".join(f'#include "{header}"\n' for header in headers)


def check(files):
    """Gives the exit status, and the lines that were printed."""
    with tempfile.TemporaryDirectory() as root:
        for name, text in files.items():
            Path(root, name).parent.mkdir(parents=True, exist_ok=True)
            Path(root, name).write_text(text)
        command = [sys.executable, "-B", ROOT / "tools/layers.py", root]
        done = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
    return done.returncode, done.stderr.splitlines()


class LayersTest(unittest.TestCase):
    def assert_fails(self, files, *lines):
        self.assertEqual(check(files), (1, list(lines)))

    def test_a_diamond_that_leads_down_passes(self):
        files = {
            "server/main.c": including("api/a/a.h", "api/b/b.h") + "#include <stdio.h>\n",
            "api/a/a.h": including("core/c.h"),
            "api/b/b.h": including("core/c.h") + "int http_status;\n",
            "core/c.c": including("core/c.h"),
            "core/c.h": "",
        }
        self.assertEqual(check(files), (0, []))

    def test_two_folders_that_include_each_other(self):
        self.assert_fails(
            {
                "core/a/a.c": including("core/b/b.h"),
                "core/a/a.h": including("core/b/b.h"),
                "core/b/b.c": "\n" + including("core/a/a.h"),
                "core/b/b.h": "",
            },
            "these folders include each other: core/a -> core/b -> core/a",
            "    core/b/b.c:2 includes core/a/a.h",
        )

    def test_a_longer_cycle_through_a_subfolder(self):
        self.assert_fails(
            {
                "api/a/a.h": including("api/a/inner/i.h"),
                "api/a/inner/i.h": including("api/b/b.h"),
                "api/b/b.h": including("api/a/a.h"),
            },
            "these folders include each other: api/a -> api/a/inner -> api/b -> api/a",
            "    api/a/a.h:1 includes api/a/inner/i.h",
        )

    def test_an_include_that_leads_up_however_it_is_spelt(self):
        for line in (
            '#include "api/a.h"',
            "#  include <api/a.h>",
            '#include "../api/a.h"',
            '#define TEMPLATE "api/a.h"',
        ):
            with self.subTest(line):
                self.assert_fails(
                    {"core/c.c": line, "api/a.h": ""},
                    "core/c.c:1 includes api/a.h: core may include only core",
                )

    def test_api_includes_neither_the_server_nor_the_tests(self):
        for header in "server/s.h", "tests/t.h":
            self.assert_fails(
                {"api/a.c": including(header), header: ""},
                f"api/a.c:1 includes {header}: api may include only core, api",
            )

    def test_http_in_an_identifier_of_core(self):
        for name in "ERROR_BAD_METHOD", "HttpCall", "media_type", "ETag", "MHD_Result":
            self.assert_fails(
                {"core/c.c": f'/* One,\n * two. */\nchar quote = \'"\', {name}, *s = "";'},
                f"core/c.c:3: {name} names a thing of HTTP: move it to api",
            )

    def test_comments_strings_and_other_meanings_pass(self):
        code = '/* http */ int method, CHUNK_HEADER, curl; char *s = "\\" ETag"; // url\n'
        self.assertEqual(check({"core/c.c": code}), (0, []))

    def test_a_tree_with_no_sources_fails(self):
        status, lines = check({})
        self.assertEqual(status, 1)
        self.assertIn("has no sources", lines[0])

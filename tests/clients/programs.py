"""Runs the example clients, and the tools that they need."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from tests.support.harness import ROOT, Server

EXAMPLES = ROOT / "examples" / "clients"
PYTHON_CLIENT = ROOT / "clients" / "python"
KEY = "k" * 32
QUIET = {"no_proxy": "*", "REDOCLY_TELEMETRY": "off", "REDOCLY_SUPPRESS_UPDATE_NOTICE": "true"}
DETAIL = "axis 2 is out of range for input of shape [2,2]: expected -2 to 1"
PRINTED = rf"\Ameans: 2(\.0)? 3\.5\nrefused: .*bad_axis.*{re.escape(DETAIL)}.*\n\Z"


def run(command, folder, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "TENSORD_KEY"}
    return subprocess.run(
        command,
        cwd=folder,
        env=environment | QUIET | variables,
        capture_output=True,
        text=True,
        timeout=600,
        check=False,
    )


class ClientTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.open, cls.guarded = Server(), Server("--api-key", KEY)
        scratch = tempfile.TemporaryDirectory()
        cls.folder = Path(scratch.name)
        for cleanup in cls.open.close, cls.guarded.close, scratch.cleanup:
            cls.addClassCleanup(cleanup)

    def succeed(self, *command, **variables):
        done = run(command, self.folder, **variables)
        self.assertEqual(done.returncode, 0, done.stdout[-4000:] + done.stderr[-4000:])
        return done.stdout

    def check_client(self, *command):
        """It gets the means and the refusal, with a key or with no need of one. It fails, and says
        why, when it lacks the key."""
        for server, key in (self.open, {}), (self.guarded, {"TENSORD_KEY": KEY}):
            printed = self.succeed(*command, TENSORD_URL=server.url, **key)
            self.assertRegex(printed, PRINTED)
        done = run(command, self.folder, TENSORD_URL=self.guarded.url)
        self.assertEqual((done.returncode, done.stdout), (1, ""))
        self.assertIn("unauthorized", done.stderr)

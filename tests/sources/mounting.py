"""What the tests of mounted sources share."""

import io
import subprocess
import tempfile
from pathlib import Path
from urllib.parse import urlencode

import numpy as np

from tests.support.harness import Server
from tests.support.replies import ReplyTest

FERRET = Path("/usr/share/ferret-vis/data")
NPY = {"Accept": "application/x-npy"}


def write_netcdf(path, cdl, kind="nc4"):
    """`cdl` is the text between a CDL file's braces."""
    text = "netcdf test {" + cdl + "}"
    subprocess.run(["ncgen", "-k", kind, "-o", str(path)], input=text.encode(), check=True)
    return path


def serve(sources, *flags):
    mounts = [f"--source={name}={location}" for name, location in sources.items()]
    return Server(*mounts, *flags)


def read(server, name, part=""):
    path = f"/variables/{name}?" + urlencode({"slice": part})
    return np.load(io.BytesIO(server.succeed("GET", path, None, NPY).body))


def run(server, code, **more):
    return server.send("POST", "/run", {"code": code} | more)


def compute(server, code):
    return np.load(io.BytesIO(server.succeed("POST", "/run", {"code": code}, NPY).body))


def listed(server):
    variables = server.succeed("GET", "/variables").json()["variables"]
    return {variable["name"]: variable for variable in variables}


class MountTest(ReplyTest):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def serve(self, sources, *flags):
        return self.enterContext(serve(sources, *flags))

    def assert_gives(self, reply, data):
        """Of a tensor, or of a program's only output."""
        answer = reply.json()
        self.assertEqual(answer.get("result", answer).get("data"), data, reply.body[:300])

    def assert_same(self, actual, expected):
        """To the bit, but for the payloads of NaNs."""
        expected = np.asarray(expected)
        if expected.dtype.kind == "S":
            expected = np.char.decode(expected)
        if expected.dtype.kind in "OUT":
            self.assertEqual(actual.tolist(), expected.tolist())
            return
        self.assertEqual((actual.dtype.name, actual.shape), (expected.dtype.name, expected.shape))
        np.testing.assert_array_equal(actual, expected)
        if expected.dtype.kind == "f":
            numbers = ~np.isnan(expected)
            np.testing.assert_array_equal(
                np.signbit(actual[numbers]), np.signbit(expected[numbers])
            )

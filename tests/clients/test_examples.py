"""Each program in examples/clients prints the right means, and handles an error."""

import sys

from tests.clients.programs import EXAMPLES, ClientTest


class ExamplesTest(ClientTest):
    def test_python(self):
        self.check_client(sys.executable, "-B", EXAMPLES / "mean.py")

    def test_numpy(self):
        self.check_client(sys.executable, "-B", EXAMPLES / "mean_numpy.py")

    def test_javascript(self):
        self.check_client("node", EXAMPLES / "mean.js")

    def test_c(self):
        libraries = self.succeed("pkg-config", "--cflags", "--libs", "libcurl", "jansson").split()
        warnings = ["-Wall", "-Wextra", "-Werror"]
        self.succeed("cc", *warnings, EXAMPLES / "mean.c", *libraries, "-o", "mean")
        self.check_client("./mean")

    def test_java(self):
        self.succeed("javac", "-Xlint:all", "-Werror", "-d", ".", EXAMPLES / "Mean.java")
        self.check_client("java", "Mean")

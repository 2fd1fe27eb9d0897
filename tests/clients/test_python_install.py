"""The Python client as pip installs it, away from the checkout and with no network."""

import re
import shutil
import sys

from tests.clients.programs import EXAMPLES, PYTHON_CLIENT, ClientTest, run
from tests.support.harness import ROOT

PIP = "-m", "pip", "install", "--no-index", "--no-build-isolation"


class InstallTest(ClientTest):
    def succeed(self, *command, **variables):
        return super().succeed(*command, PYTHONPATH="", **variables)

    def copy(self, name):
        """Building writes beside the sources."""
        return shutil.copytree(PYTHON_CLIENT, self.folder / name / "clients" / "python")

    def install(self, name, requirement):
        self.succeed(sys.executable, "-m", "venv", "--system-site-packages", name)
        python = self.folder / name / "bin" / "python"
        self.succeed(python, *PIP, requirement)
        path = self.succeed(python, "-c", "import tensord; print(tensord.__file__)")
        self.assertTrue(path.startswith(str(self.folder / name)), path)
        return python

    def test_a_wheel_is_typed_and_runs_the_manual(self):
        source = self.copy("built")
        self.succeed(sys.executable, "-m", "build", "--no-isolation", source)
        version = re.search(r"tensord VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
        python = self.install("wheel", source / "dist" / f"tensord-{version}-py3-none-any.whl")

        manual = re.search(r"(?s)```python\n(.*?)```", (ROOT / "docs/clients.md").read_text())[1]
        script = self.folder / "manual.py"
        script.write_text(manual.replace("http://localhost:8080", self.open.url))
        printed = self.succeed(python, script)
        self.assertEqual(
            printed,
            "[[-1. -1.]\n [ 1.  1.]]\n{'low': array(10.), 'high': array(60.)} "
            f"{self.open.url}/graphs/spread/run\n15.0\n30.0\n",
        )

        wrong = "import tensord; tensord.Client().read(1)"
        checked = run(
            ["mypy", "--python-executable", python, "-c", wrong], self.folder, PYTHONPATH=""
        )
        self.assertIn('incompatible type "int"; expected "str"', checked.stdout)

    def test_a_git_url(self):
        repository = self.copy("repository").parents[1]
        git = "git", "-C", repository, "-c", "user.name=Test", "-c", "user.email=test@example.org"
        for command in ["init"], ["add", "."], ["commit", "-m", "Add the client"]:
            self.succeed(*git, *command)
        python = self.install("git", f"git+{repository.as_uri()}#subdirectory=clients/python")
        printed = self.succeed(python, EXAMPLES / "mean_numpy.py", TENSORD_URL=self.open.url)
        self.assertTrue(printed.startswith("means: 2.0 3.5\n"), printed)

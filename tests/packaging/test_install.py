"""Builds, installs and packages a clone of the last commit, deletes it, and uses the results."""

import copy
import os
import re
import shutil
import unittest

from tests.deploy.programs import run, running, status_of
from tests.packaging.roots import WORK, Root, scratch
from tests.packaging.serving import check_process, check_service
from tests.support.harness import ROOT, free_port

APT_GET = "DEBIAN_FRONTEND=noninteractive apt-get -y --no-install-recommends"
UNIT = "lib/systemd/system/tensord.service"
NOBODY = 65534


class Install(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = scratch(cls.addClassCleanup)
        cls.prefix = cls.folder / "prefix"
        clone = WORK / "clone"  # always the same, so that a compiler cache can help
        shutil.rmtree(clone, ignore_errors=True)
        run("git", "clone", ROOT.as_uri(), clone)
        for command in (
            "cmake -B build -G Ninja",
            f"cmake --build build --target tensord -j {os.cpu_count()}",
            f"cmake --install build --prefix {cls.prefix}",
            f"cpack --config build/CPackConfig.cmake -B {cls.folder}",
        ):
            print(command, flush=True)
            run(*command.split(), cwd=clone)
        shutil.rmtree(clone)

    def serve(self, command, user, **options):
        port = free_port()
        command = [*command, "--port", str(port)]
        with running(command, lambda: status_of(port, "/readyz") == 200, **options) as process:
            check_service(self, port)
            check_process(self, process, user)

    def test_the_installed_build_serves_without_its_checkout(self):
        for name in (UNIT, "share/doc/tensord/docs/api.md", "share/doc/tensord/config/alerts.yml"):
            self.assertTrue((self.prefix / name).is_file(), name)
        example = self.prefix / "share/doc/tensord/config/tensord.json"
        command = [self.prefix / "bin/tensord", "--config", example]
        self.serve(command, os.getuid(), cwd=scratch(self.addCleanup))

    def test_the_package_serves_in_a_clean_root(self):
        root = Root(self.folder / "root")
        (package,) = self.folder.glob("tensord_*.deb")
        shutil.copy(package, root.path("/tmp/tensord.deb"))
        root.shell(f"apt-get update && {APT_GET} install /tmp/tensord.deb")
        print(root.shell("dpkg-query -Wf '${Installed-Size} KiB, needing ${Depends}' tensord"))
        self.assertEqual(root.path("/etc/tensord/environment").stat().st_mode & 0o777, 0o600)

        # As systemd would run the unit: an unprivileged user, who can write only to the state.
        unit = dict(re.findall(r"(?m)^(\w+)=(.*)", root.path(f"/usr/{UNIT}").read_text()))
        state = f"/var/lib/{unit['StateDirectory']}"
        root.shell(f"install -d -o {NOBODY} {state}")
        service = copy.copy(root)
        service.user, service.directory = f"{NOBODY}:{NOBODY}", unit["WorkingDirectory"]
        service.is_read_only, service.volume = True, state
        self.serve(service.command(*unit["ExecStart"].split()), NOBODY)

        settings = root.path("/etc/tensord/tensord.json")
        settings.write_text('{"port": 9000}')
        root.shell("dpkg --install /tmp/tensord.deb")
        self.assertEqual(settings.read_text(), '{"port": 9000}')

        # It exits with 0 after some complaints.
        root.shell(f"{APT_GET} install systemd")
        self.assertEqual(root.shell("systemd-analyze verify tensord.service 2>&1"), "")

        root.shell(f"{APT_GET} purge tensord")
        self.assertFalse(settings.exists())
        self.assertTrue(root.path(f"{state}/tensord.db").exists())

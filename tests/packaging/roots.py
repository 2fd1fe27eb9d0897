"""Clean Debian roots to run commands in. Every mount is made in a namespace that ends with its
command, so none can be left behind."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from tests.deploy.programs import run
from tests.support.harness import ROOT

WORK = ROOT / "build-package"
PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

# sh -c ENTER sh ROOT ro|rw VOLUME COMMAND...
ENTER = """
set -e
root=$1 access=$2 volume=$3
shift 3
mount --bind "$root" "$root"
mount -t proc proc "$root/proc"
for file in /etc/hosts /etc/resolv.conf; do mount --bind -o ro $file "$root$file"; done
[ -z "$volume" ] || mount --bind "$root$volume" "$root$volume"
mount -o "remount,bind,$access" "$root"
exec "$@"
"""


def scratch(add_cleanup):
    """A folder for large things, which goes when the test ends."""
    folder = tempfile.TemporaryDirectory(prefix="tensord-", dir="/var/tmp")
    add_cleanup(folder.cleanup)
    return Path(folder.name)


def base_archive():
    """A minimal Debian 12, set up much as its container image is. It is made once."""
    archive = WORK / "bookworm.tar"
    if archive.exists():
        return archive
    WORK.mkdir(exist_ok=True)
    mirror = run(ROOT / "tests/packaging/mirror.sh").strip()
    with tempfile.TemporaryDirectory(prefix="tensord-", dir="/var/tmp") as folder:
        root = Path(folder) / "root"
        run("unshare", "--mount", "debootstrap", "--variant=minbase", "bookworm", root, mirror)
        for cache in ("var/cache/apt/archives", "var/lib/apt/lists", "usr/share/locale"):
            shutil.rmtree(root / cache)
            (root / cache).mkdir()
        (root / "etc/hosts").touch()
        (root / "etc/dpkg/dpkg.cfg.d/speed").write_text("force-unsafe-io\n")
        (root / "etc/apt/apt.conf.d/no-cache").write_text(
            'Dir::Cache::pkgcache ""; Dir::Cache::srcpkgcache "";\n'
            'DPkg::Post-Invoke { "rm -f /var/cache/apt/archives/*.deb"; };\n'
        )
        (root / "usr/sbin/policy-rc.d").write_text("#!/bin/sh\nexit 101\n")  # start no service
        (root / "usr/sbin/policy-rc.d").chmod(0o755)
        run("tar", "-C", root, "-cf", archive.with_suffix(".part"), ".")
    return archive.with_suffix(".part").rename(archive)


class Root:
    """The attributes say how its commands run."""

    def __init__(self, folder):
        assert os.geteuid() == 0, "making a Debian root takes the superuser"
        self.folder = folder
        self.user, self.directory, self.environment = "0:0", "/", {"PATH": PATH}
        self.is_read_only, self.volume = False, ""
        folder.mkdir()
        run("tar", "-C", folder, "-xf", base_archive())

    def path(self, inside):
        return self.folder / os.path.join(self.directory, inside).lstrip("/")

    def command(self, *words):
        """The process that this starts becomes the command, and so takes its signals."""
        access = "ro" if self.is_read_only else "rw"
        variables = [f"{name}={value}" for name, value in self.environment.items()]
        return [
            *("unshare", "--mount", "sh", "-c", ENTER, "sh", self.folder, access, self.volume),
            *("chroot", f"--userspec={self.user}", self.folder),
            *("env", "-i", "-C", self.directory, *variables, *words),
        ]

    def shell(self, script):
        return run(*self.command("sh", "-c", script), stdin=subprocess.DEVNULL)

"""The Dockerfile's own steps, run in debootstrap roots."""

import secrets
import unittest

from tests.deploy.programs import attempt, run, running
from tests.packaging import dockerfile
from tests.packaging.roots import scratch
from tests.packaging.serving import check_process, check_service
from tests.support.harness import ROOT, free_port


class Image(unittest.TestCase):
    def test_it_serves_as_its_user_on_a_read_only_root(self):
        image = dockerfile.build(ROOT / "docker/Dockerfile", ROOT, scratch(self.addCleanup))
        print("The root holds", run("du", "-sm", image.folder).split()[0], "MiB")
        port, key = free_port(), secrets.token_hex()
        image.is_read_only = True
        image.environment["TENSORD_PORT"] = port
        self.assertIn("Read-only", attempt(*image.command("touch", "/tmp/file")).stderr)

        def is_healthy():
            return attempt(*image.command("sh", "-c", image.health_check)).returncode == 0

        keyless = attempt(*image.command(*image.entrypoint), timeout=60)
        self.assertEqual(keyless.returncode, 2, keyless.stderr)
        self.assertFalse(is_healthy())

        image.environment["TENSORD_API_KEY"] = key
        with running(image.command(*image.entrypoint), is_healthy) as process:
            check_service(self, port, {"Authorization": f"Bearer {key}"})
            check_process(self, process, 10001)
        self.assertTrue(image.path("/data/tensord.db").exists())

        request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=tensord -keyout key -out chain"
        run("openssl", *request.split(), cwd=image.path("/data"))
        image.path("/data/key").chmod(0o644)
        image.environment.update(TENSORD_TLS_CERT="chain", TENSORD_TLS_KEY="key")
        with running(image.command(*image.entrypoint), is_healthy):
            self.assertTrue(is_healthy())

"""What any installed tensord must do."""

import re
from pathlib import Path
from urllib.parse import urljoin

from tests.deploy.programs import send


def check_service(test, port, headers=None):
    def post(path, document):
        reply = send(port, "POST", path, document, headers)
        test.assertEqual(reply.status, 200, reply.body)
        return reply.json()["data"]

    test.assertEqual(post("/mean", {"input": [[1, 2], [3, 4]], "axis": 0}), [2, 3])

    # Large enough to go to OpenBLAS, which the server loads only now.
    ones = [[1.0] * 200] * 200
    test.assertEqual(post("/matmul", {"a": ones, "b": ones}), [[200] * 200] * 200)

    test.assertEqual(send(port, "PUT", "/variables/v", [1, 2], headers).status, 201)
    test.assertEqual(send(port, "GET", "/variables/v", None, headers).json()["data"], [1, 2])

    page = send(port, "GET", "/", None, headers)
    test.assertEqual((page.status, page.headers.get_content_type()), (200, "text/html"))
    parts = re.findall(r'<(?:script|link)[^>]* (?:src|href)="([^":]+)"', page.body.decode())
    test.assertTrue(any(part.endswith(".js") for part in parts), "the playground has no script")
    for part in parts:
        test.assertEqual(send(port, "GET", urljoin("/", part), None, headers).status, 200, part)


def check_process(test, process, user):
    """It runs as that user, it has used OpenBLAS, and it stops when asked."""
    folder = Path("/proc") / str(process.pid)
    test.assertRegex((folder / "status").read_text(), rf"\nUid:(\t{user}){{4}}\n")
    test.assertIn("libopenblas", (folder / "maps").read_text())
    process.terminate()
    test.assertEqual(process.wait(60), 0)

"""Other people's tools accept the OpenAPI document."""

import json
import re
import shutil

from tests.clients.programs import EXAMPLES, ClientTest, run
from tests.support.harness import ROOT

TOOLS = ROOT / "node_modules" / ".bin"
LINT = [TOOLS / "redocly", "lint", "--config", ROOT / "redocly.yaml", "--format", "stylish"]
COMPILE = [TOOLS / "tsc", "--strict", "--module", "nodenext", "--target", "es2022"]

RIGHT = [
    '"/mean", { body: { input: { dtype: "float32", data: [1, 2] }, axis: [0], keep_dims: true } }',
    '"/mean", { body: { input: { op: "range", limit: 3 } }, params: { query: { layout: "b64" } } }',
    '"/run", { body: { nodes: { x: { variable: "v" }, y: { op: "abs", x: { ref: "x" } } } } }',
    '"/graphs/{name}/run", { params: { path: { name: "g" } }, body: { feed: { x: [[1]] } } }',
]
WRONG = [
    '"/meen", { body: { input: [1] } }',
    '"/mean", { body: { axis: 0 } }',
    '"/mean", { body: { input: [1], axis: "rows" } }',
    '"/mean", { body: { input: [1], keep_dims: 1 } }',
    '"/mean", { body: { input: { dtype: "float65", data: [1] } } }',
    '"/resize", { body: { images: [[[1]]], size: [2, 2], method: "blurry" } }',
]


class DescriptionTest(ClientTest):
    def setUp(self):
        self.document = self.open.send("GET", "/openapi.json").json()
        self.open.connection.close()  # or else the server does, while a slow tool runs
        (self.folder / "openapi.json").write_text(json.dumps(self.document))

    def test_redocly_finds_no_fault(self):
        self.succeed(*LINT, "openapi.json")

    def test_redocly_would_find_one(self):
        del self.document["paths"]["/sum"]["post"]["responses"]["4XX"]
        (self.folder / "broken.json").write_text(json.dumps(self.document))
        done = run([*LINT, "broken.json"], self.folder)
        self.assertEqual(done.returncode, 1)
        self.assertIn("operation-4xx-response", done.stdout)

    def test_a_generated_typescript_client(self):
        (self.folder / "node_modules").symlink_to(ROOT / "node_modules")
        (self.folder / "package.json").write_text('{"type": "module"}')
        shutil.copy(EXAMPLES / "mean.ts", self.folder)
        self.succeed(TOOLS / "openapi-typescript", "openapi.json", "-o", "tensord.d.ts")
        self.succeed(*COMPILE, "mean.ts")
        self.check_client("node", "mean.js")

        lines = [
            'import createClient from "openapi-fetch";',
            'const tensord = createClient<import("./tensord.js").paths>();',
            *(f"tensord.POST({call});" for call in RIGHT + WRONG),
        ]
        (self.folder / "calls.ts").write_text("\n".join(lines))
        errors = run([*COMPILE, "--noEmit", "--skipLibCheck", "calls.ts"], self.folder).stdout
        blamed = {lines[int(n) - 1] for n in re.findall(r"^calls\.ts\((\d+),", errors, re.M)}
        self.assertEqual(blamed, set(lines[-len(WRONG) :]), errors[:4000])

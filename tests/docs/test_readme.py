"""What the README and the manual say can be typed, works as they say."""

import csv
import json
import os
import re
import shlex
import subprocess
import unittest
from fractions import Fraction

from tests.support.harness import BINARY, ROOT, Server

COLUMNS = ["precipitation", "temp_max", "temp_min", "wind"]
CONFIG = ROOT / "config" / "tensord.json"
PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    ROOT / "examples" / "README.md",
    *sorted(ROOT.glob("docs/*.md")),
]

# A request, then a status and an answer, whose further lines are indented.
EXCHANGE = re.compile(r"^POST (\S+) (.+)\n(\d{3}) (.+(?:\n .+)*)", re.MULTILINE)
LINK = re.compile(r"\]\((?!https?:)([^#)]*)#?([^)]*)\)")


def page(path):
    return (ROOT / path).read_text("utf-8")


def prose(path):
    return re.sub(r"(?s)```.*?```", "", page(path))


def anchors(path):
    """As GitHub makes them of headings."""
    headings = re.findall(r"^#+ (.+)", prose(path), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def monthly_means():
    """From the CSV, in exact arithmetic on the doubles nearest to its readings."""
    months = {}
    for day in csv.DictReader(page("examples/seattle-weather.csv").splitlines()):
        months.setdefault(day["date"][:7], []).append([Fraction(float(day[c])) for c in COLUMNS])
    return [[float(sum(column) / len(days)) for column in zip(*days)] for days in months.values()]


def settings_in_help():
    text = subprocess.run([BINARY, "--help"], capture_output=True, text=True, check=True).stdout
    return set(re.findall(r"^  --([a-z-]+) ", text, re.MULTILINE))


def readme_curl(server, position):
    """What one of the README's curl commands prints."""
    commands = re.findall(r"^curl .*", page("README.md"), re.MULTILINE)
    *command, url = shlex.split(commands[position])
    host, path = url.split("/", 1)
    assert host == "localhost:8080"
    return subprocess.run(
        [*command, f"{server.url}/{path}"],
        cwd=ROOT,
        env=os.environ | {"no_proxy": "*"},
        capture_output=True,
        text=True,
        check=True,
    ).stdout


class ReadmeTest(unittest.TestCase):
    def test_the_first_curl_gives_the_monthly_means(self):
        readme = page("README.md")
        with Server() as server:
            text = readme_curl(server, 0)
        want = {"dtype": "float64", "shape": [48, 4], "data": monthly_means()}
        self.assertEqual(json.loads(text), want)
        shown = re.search(r"^(\{.*)\.\.\.$", readme, re.MULTILINE)[1]
        self.assertEqual(text[: len(shown)], shown)

    def test_one_line_turns_the_csv_into_yearly_means(self):
        with Server() as server:
            readme_curl(server, 1)
            text = readme_curl(server, 2)
        self.assertIn(f"```\n{text}```", page("README.md"))
        days = list(csv.DictReader(page("examples/seattle-weather.csv").splitlines()))
        years = list(csv.DictReader(text.splitlines()))
        self.assertEqual(len(years), 4)
        for year in years:
            highs = [float(d["temp_max"]) for d in days if d["date"][:4] == year["date"][:4]]
            self.assertAlmostEqual(float(year["temp_max"]), sum(highs) / len(highs), 10)

    def test_each_request_gets_the_answer_shown(self):
        names = "tables", "api", "time", "science", "programs", "pandas"
        pages = ["README.md", *(f"docs/{name}.md" for name in names)]
        exchanges = EXCHANGE.findall("".join(map(page, pages)))
        self.assertTrue(exchanges)
        with Server() as server:
            for path, body, status, answer in exchanges:
                with self.subTest(f"{path} {body}"):
                    reply = server.send("POST", path, body.encode())
                    shown = answer.replace("\n     ", "")
                    self.assertEqual((reply.status, reply.body.decode()), (int(status), shown))

    def test_each_link_leads_to_a_file_and_its_heading(self):
        links = [(path, *link) for path in PAGES for link in LINK.findall(prose(path))]
        self.assertTrue(links)
        for path, file, anchor in links:
            with self.subTest(f"{path.name}: {file}#{anchor}"):
                target = path.parent / file if file else path
                self.assertTrue(target.exists())
                if anchor:
                    self.assertIn(anchor, anchors(target))

    def test_the_readme_links_to_each_page(self):
        linked = {ROOT / file for file, _ in LINK.findall(prose("README.md"))}
        self.assertEqual(set(ROOT.glob("docs/*.md")) - linked, set())

    def test_the_example_settings_are_complete_and_load(self):
        self.assertEqual({*json.loads(page(CONFIG)), "config"}, settings_in_help())
        with Server("--config", CONFIG) as server:
            self.assertEqual(server.send("GET", "/healthz").status, 200)

    def test_each_setting_is_documented(self):
        documented = re.findall(r"^\| `--([a-z-]+)`", page("docs/settings.md"), re.MULTILINE)
        self.assertEqual(set(documented), settings_in_help())

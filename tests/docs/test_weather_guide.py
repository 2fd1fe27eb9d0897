"""The commands of docs/weather.md print what it shows, and that is right."""

import csv
import json
import re
import subprocess
import unittest
from statistics import fmean

import numpy as np

from tests.support.harness import ROOT, Server

GUIDE = (ROOT / "docs" / "weather.md").read_text("utf-8")
# Commands, then what they print. "..." ends an answer that is cut short.
STEP = re.compile(r"^```sh\n(.*?)^```\n```json\n(.*?)\n```$", re.MULTILINE | re.DOTALL)
CHART = re.compile(r"^### Vega-Lite$.*?^```json\n(.*?)^```$", re.MULTILINE | re.DOTALL)
NEW_DAY = {"date": "2016-01-01", "temp_max": "5.0"}
TWO_DECIMALS = 0.005 + 1e-9

with (ROOT / "examples" / "seattle-weather.csv").open() as file:
    DAYS = list(csv.DictReader(file))


def run(commands, server):
    script = "export no_proxy='*'\n" + commands.replace("localhost:8080", server.url)
    return subprocess.check_output(["sh", "-ec", script], cwd=ROOT, text=True)


def monthly_means(days, column):
    months = {}
    for day in days:
        months.setdefault(day["date"][:7], []).append(float(day[column]))
    return {month: fmean(values) for month, values in months.items()}


def normal(means, month):
    return fmean(mean for other, mean in means.items() if other[5:] == month[5:])


def anomalies(means, year):
    return [mean - normal(means, month) for month, mean in means.items() if month[:4] == year]


def precipitation_in(year):
    return sum(float(day["precipitation"]) for day in DAYS if day["date"].startswith(str(year)))


class WeatherGuideTest(unittest.TestCase):
    def assert_highs(self, records, first, last):
        highs = [float(day["temp_max"]) for day in DAYS]
        shown = [i for i, day in enumerate(DAYS) if first <= day["date"] <= last]
        self.assertEqual(len(records), len(shown))
        for record, i in zip(records, shown):
            self.assertRegex(record["time"], rf"^{DAYS[i]['date']}T00:00:00(\.0+)?(Z|\+00:00)$")
            self.assertEqual(record["high"], highs[i])
            self.assertAlmostEqual(record["week"], fmean(highs[i - 6 : i + 1]), delta=TWO_DECIMALS)

    def test_the_guide(self):
        steps = STEP.findall(GUIDE)
        self.assertEqual(len(steps), GUIDE.count("```sh"))
        [append] = [i for i, (commands, _) in enumerate(steps) if "Idempotency-Key" in commands]
        chart_url = json.loads(CHART.search(GUIDE)[1])["data"]["url"]
        with Server() as server:
            printed = [run(commands, server) for commands, _ in steps]
            retried = run(steps[append][0], server)
            charted = server.succeed("GET", chart_url.removeprefix("http://localhost:8080")).json()
        for text, (_, shown) in zip(printed, steps):
            start, is_cut, _ = shown.partition("...")
            self.assertEqual(text[: len(start)] if is_cut else text, start)
        self.assertEqual(retried, printed[append])

        _, yearly, _, warmer, wetter, _, later, _, ranged = map(json.loads, printed)
        years = range(2012, 2016)
        self.assertEqual(
            yearly, [{"year": y, "precipitation": round(precipitation_in(y))} for y in years]
        )
        for got, want in [
            (warmer, anomalies(monthly_means(DAYS, "temp_max"), "2015")),
            (wetter, anomalies(monthly_means(DAYS, "precipitation"), "2014")),
            (later, anomalies(monthly_means([*DAYS, NEW_DAY], "temp_max"), "2016")),
        ]:
            self.assertEqual(got["anomaly"]["shape"], [len(want)])
            np.testing.assert_allclose(got["anomaly"]["data"], want, rtol=0, atol=TWO_DECIMALS)
        self.assert_highs(charted, "2015-06-01", "2015-08-31")
        self.assert_highs(ranged, "2015-07-01", "2015-07-02")

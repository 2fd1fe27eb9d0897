"""The commands of docs/weather.md print what it shows, and that is right."""

import csv
import json
import re
import subprocess
import unittest
from statistics import fmean

import numpy as np

from tests.support.harness import ROOT, Server

# Commands, then what they print. "..." ends an answer that is cut short.
STEP = re.compile(r"^```sh\n(.*?)^```\n```json\n(.*?)\n```$", re.MULTILINE | re.DOTALL)
NEW_DAY = {"date": "2016-01-01", "temp_max": "5.0"}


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


class WeatherGuideTest(unittest.TestCase):
    def test_the_guide(self):
        guide = (ROOT / "docs" / "weather.md").read_text("utf-8")
        steps = STEP.findall(guide)
        self.assertEqual(len(steps), guide.count("```sh"))
        with Server() as server:
            printed = [run(commands, server) for commands, _ in steps]
            retried = run(steps[-2][0], server)
        for text, (_, shown) in zip(printed, steps):
            start, is_cut, _ = shown.partition("...")
            self.assertEqual(text[: len(start)] if is_cut else text, start)
        self.assertEqual(retried, printed[-2])

        with (ROOT / "examples" / "seattle-weather.csv").open() as file:
            days = list(csv.DictReader(file))
        highs = monthly_means(days, "temp_max")
        *_, warmer, wetter, normals, _, later = map(json.loads, printed)
        for got, want in [
            (warmer["anomaly"], anomalies(highs, "2015")),
            (wetter["anomaly"], anomalies(monthly_means(days, "precipitation"), "2014")),
            (normals["normals"], [normal(highs, month) for month in list(highs)[:12]]),
            (later["anomaly"], anomalies(monthly_means([*days, NEW_DAY], "temp_max"), "2016")),
        ]:
            self.assertEqual(got["shape"], [len(want)])
            np.testing.assert_allclose(got["data"], want, rtol=2e-7)

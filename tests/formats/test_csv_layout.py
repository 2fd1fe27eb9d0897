"""A CSV file gives the right values, or a refusal whose advice gives them: never another answer."""

import csv
import io
import json
import os
import random
import re
from decimal import Decimal
from pathlib import Path
from urllib.parse import quote

from tests.formats import test_csv

CASES = [
    json.loads(line)
    for line in Path(__file__).with_name("csv_cases.jsonl").read_text("utf-8").splitlines()
]
OPTION = r"\w+=[^\s]*[^\s,.]"
DELIMITERS = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|", "space": " "}


def offers(detail):
    """Each query that a message offers: `a=1 with b=2` is one."""
    return [
        each.replace(" with ", "&") for each in re.findall(f"{OPTION}(?: with {OPTION})*", detail)
    ]


class Drawn:
    """A random file, the numbers in it, and the options that are true of it."""

    def __init__(self, draw):
        self.draw = draw
        self.delimiter = draw.choice(list(DELIMITERS))
        self.mark = draw.choice(".,") if self.delimiter in ("semicolon", "tab") else "."
        self.missing = draw.choice(["NA", "None", "?", "unknown", ""])
        width, height = draw.randint(1, 4), draw.choice([2, 3, 5, 80])
        style = draw.choice(["none", "names", "names", "years", "positions", "units"])
        if style == "none" and width == 1:
            self.mark = "."  # or it could not be told from two columns
        styles = ["fraction", "money", "percent"] + ["whole"] * (style != "positions")
        columns = [self.column(draw.choice(styles), height) for _ in range(width)]
        self.values = [[value for _, value in row] for row in zip(*columns)]
        rows = [[cell for cell, _ in row] for row in zip(*columns)]
        names = {"years": range(2019, 2023), "positions": range(4)}.get(style, "wxyz")
        header = [] if style == "none" else [[str(name) for name in names][:width]]
        header += [["kg", "m/s", "degC", "Pa"][:width]] * (style == "units")
        self.query = ""
        if draw.random() < 0.3:
            header = [[label, *row] for label, row in zip(["site", "name"], header)]
            rows = [[f"S{chr(97 + i % 26)}{i}", *row] for i, row in enumerate(rows)]
            by_name = style in ("names", "units", "positions")
            self.query = "columns=" + ",".join(
                header[0][1:] if by_name else map(str, range(1, width + 1))
            )
            if style == "positions":  # a first row is needed to tell these names from positions
                header[0][1:] = map(str, range(1, width + 1))
                self.query = "columns=" + ",".join(header[0][1:])
        self.save(header, rows)

    def column(self, style, height):
        cells = []
        for row in range(height):
            number = Decimal(self.draw.randint(-9999, 1899))  # no years, as a header may have
            number /= 1 if style == "whole" else 100
            text = str(number) if style == "whole" else f"{number:.2f}".replace(".", self.mark)
            if style == "money":
                text = f"(${text[1:]})" if number < 0 else f"${text}"
            elif style == "percent":
                text, number = text + "%", number / 100
            is_gap = row > 1 and self.draw.random() < 0.1
            cells.append((self.missing, "NaN") if is_gap else (text, float(number)))
        return cells

    def save(self, header, rows):
        draw = self.draw
        end = draw.choice(["\n", "\r\n", "\r"])

        def line(row):
            file = io.StringIO()
            cells = [
                "NA" if cell == "" and (self.delimiter == "space" or not any(row)) else cell
                for cell in row
            ]
            csv.writer(file, delimiter=DELIMITERS[self.delimiter], lineterminator="").writerow(
                cells
            )
            return file.getvalue()

        top = draw.choice([[], [], ["Results"], ["Results", ""], ['# rig "B", 2nd; run']])
        if len(rows[0]) == 1 and header and header[0][0].isdigit():
            top = []  # it would pass for the name of a column that starts with that number
        lines = [line(row) for row in header + rows]
        if draw.random() < 0.2:
            lines.insert(len(header) + 1, draw.choice(["# again", "# 5, or 6", '# a 5" pipe']))
        self.text = end.join(top + lines) + draw.choice(["", end, end * 2])
        self.truths = {
            "delimiter": self.delimiter,
            "decimal": "point" if self.mark == "." else "comma",
            "header": "true" if header else "false",
            "header_rows": str(len(header)),
            "skip_rows": str(len(top)),
            "comment": "%23",
            "missing": quote(self.missing or "NA"),
        }


class LayoutTest(test_csv.CsvCase):
    def answer(self, path, text, *queries):
        query = "&".join(filter(None, queries))
        reply = self.send(path + (query and "&?"["?" not in path] + query), text)
        self.assertIn(reply.status, (200, 400, 422), reply.body)
        return reply.json().get("data"), reply.json().get("detail")

    def test_each_case_is_read_or_its_advice_works(self):
        for case in CASES:
            with self.subTest(case["id"]):
                data, detail = self.answer(case["path"], case["body"])
                if "says" in case:
                    self.assertIn(case["says"], detail or "")
                    continue
                if detail:
                    self.assertIn("advice", case, detail)
                    name = case["advice"].split("=")[0]
                    followed = [
                        self.answer(case["path"], case["body"], offer)[0]
                        for offer in offers(detail)
                        if f"{name}=" in offer
                    ]
                    self.assertIn(case["want"], followed, detail)
                    data, detail = self.answer(case["path"], case["body"], case["advice"])
                self.assertEqual(data, case["want"], detail)

    def test_random_files_give_their_values_once_each_question_is_answered(self):
        draw = random.Random(int(os.environ.get("TEST_SEED", "1")))
        unasked = 0
        for _ in range(count := 1500):
            file, given = Drawn(draw), {}
            with self.subTest(text=file.text[:200], query=file.query):
                while True:
                    options = [f"{name}={file.truths[name]}" for name in given]
                    data, detail = self.answer("/identity", file.text, file.query, *options)
                    named = [
                        name for name in file.truths if name in (detail or "") and name not in given
                    ]
                    if not named:
                        break
                    given[
                        min(named, key=lambda name: f"{name}={file.truths[name]}" not in detail)
                    ] = True
                self.assertEqual(data, file.values, (options, detail))
                unasked += not given
        self.assertGreater(unasked, count / 4)

    def test_a_table_beyond_the_first_rows_and_columns(self):
        preamble = "# a note\n" * 100 + "x,y\n1,2\n"
        self.assert_refused(preamble, "", 400, "comment=%23")
        self.assert_reads(preamble, [[1.0, 2]], "comment=%23")
        names = "\t".join(f"c{i}" for i in range(2000))
        self.assert_reads(names + "\ngene" + "\t5" * 1999 + "\t7", [7.0], "column=c1999")

    def test_percents_are_rounded_once(self):
        cells = [f"{i / 100:.2f}" for i in range(10000)]
        expected = [float(Decimal(cell) / 100) for cell in cells]
        self.assert_reads("x\n" + "%\n".join(cells) + "%", expected, "column=x")

    def test_lone_quotes_and_comments_across_a_large_file(self):
        rows = [
            f'{i},{i}" pipe\n' + '# a,"b\n' * (i % 7 == 0) + f'{i},"c\nd"\n' for i in range(20000)
        ]
        expected = [float(i // 2) for i in range(40000)]
        self.assert_reads("n,t\n" + "".join(rows), expected, "column=n&comment=%23")
        self.assert_reads(
            "n,t\n" + "".join(rows), expected[:9], "column=n&comment=%23&skip_footer=39991"
        )

"""Column means, with the standard library alone: python3 mean.py"""

import json
import os
import sys
import urllib.error
import urllib.request
from typing import Any

URL = os.environ.get("TENSORD_URL", "http://localhost:8080")
KEY = os.environ.get("TENSORD_KEY")


class Problem(Exception):
    """An error from tensord. Branch on its code, and show its detail."""

    def __init__(self, problem: dict[str, Any]) -> None:
        super().__init__(f"{problem['code']}: {problem['detail']}")
        self.code: str = problem["code"]


def call(op: str, **arguments: Any) -> dict[str, Any]:
    request = urllib.request.Request(f"{URL}/{op}", json.dumps(arguments).encode())
    request.add_header("Content-Type", "application/json")
    if KEY:
        request.add_header("Authorization", f"Bearer {KEY}")
    try:
        with urllib.request.urlopen(request, timeout=60) as response:
            return json.load(response)
    except urllib.error.HTTPError as error:
        if error.headers.get_content_type() != "application/problem+json":
            raise  # it is a proxy's
        raise Problem(json.load(error)) from None


def main() -> None:
    rows = [[1, 2], [3, 5]]
    print("means:", *call("mean", input=rows, axis=0)["data"])
    try:
        call("mean", input=rows, axis=2)
    except Problem as problem:
        if problem.code != "bad_axis":
            raise
        print("refused:", problem)


if __name__ == "__main__":
    try:
        main()
    except (Problem, OSError) as error:
        sys.exit(str(error))

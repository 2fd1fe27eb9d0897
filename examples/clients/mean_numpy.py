"""Column means of a NumPy array, sent and answered as .npy: python3 mean_numpy.py"""

import io
import json
import sys
import urllib.error
import urllib.parse
import urllib.request

import numpy as np
from mean import KEY, URL, Problem

NPY = "application/x-npy"


def call(op: str, array: np.ndarray, **arguments: object) -> np.ndarray:
    """The array is the op's first tensor, and the other arguments go in the query."""
    file = io.BytesIO()
    np.save(file, array)
    headers = {"Content-Type": NPY, "Accept": NPY}
    headers |= {"Authorization": f"Bearer {KEY}"} if KEY else {}
    url = f"{URL}/{op}?{urllib.parse.urlencode(arguments)}"
    try:
        with urllib.request.urlopen(
            urllib.request.Request(url, file.getvalue(), headers), timeout=60
        ) as response:
            return np.load(io.BytesIO(response.read()))
    except urllib.error.HTTPError as error:
        is_ours = error.headers.get_content_type() == "application/problem+json"
        raise Problem(json.load(error)) if is_ours else error from None


if __name__ == "__main__":
    rows = np.array([[1, 2], [3, 5]], dtype=np.float32)
    try:
        print("means:", *call("mean", rows, axis=0))
    except (Problem, OSError) as error:
        sys.exit(str(error))
    try:
        call("mean", rows, axis=2)
    except Problem as problem:
        print("refused:", problem)

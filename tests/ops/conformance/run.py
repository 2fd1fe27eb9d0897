#!/usr/bin/env python3
"""Sends conformance cases to a running tensord. README.md describes them."""

import argparse
import http.client
import json
import math
import struct
import sys
from pathlib import Path
from urllib.parse import urlsplit

TOLERANCE = {"float64": 1e-12, "float32": 1e-5, "float16": 4e-3, "bfloat16": 3e-2}
SMALLEST = {"float64": 1e-300, "float32": 1e-37, "float16": 2e-7, "bfloat16": 1e-37}
PARTS = {"complex128": "float64", "complex64": "float32"}


def load_cases():
    paths = sorted(Path(__file__).parent.glob("*.jsonl"))
    return [json.loads(line) for path in paths for line in path.read_bytes().splitlines()]


def narrowed(value, dtype):
    """The value of that dtype which a decimal stands for."""
    if dtype == "float64":
        return value
    if dtype == "float16":
        return struct.unpack("e", struct.pack("e", value))[0]
    (bits,) = struct.unpack("I", struct.pack("f", value))
    if dtype == "bfloat16":
        bits = (bits + 0x7FFF + (bits >> 16 & 1)) & 0xFFFF0000
    return struct.unpack("f", struct.pack("I", bits))[0]


def floats_agree(got, want, dtype, case):
    dtype = {"complex64": "float32", "complex128": "float64"}.get(dtype, dtype)
    got, want = narrowed(got, dtype), narrowed(want, dtype)
    if case.get("exact"):
        return got == want
    can_cancel = case["family"] != "elementwise" and case.get("op") != "softmax"
    slack = (TOLERANCE if can_cancel else SMALLEST)[dtype]
    return math.isclose(got, want, rel_tol=TOLERANCE[dtype], abs_tol=slack)


def differences(got, want, case, dtype="", at=""):
    if isinstance(want, dict) and isinstance(got, dict):
        for key in want:
            if key in got:
                inner = PARTS.get(want.get("dtype"), want.get("dtype")) or dtype
                yield from differences(got[key], want[key], case, inner, f"{at}/{key}")
            else:
                yield f"{at}/{key} is missing"
    elif isinstance(want, list) and isinstance(got, list) and len(got) == len(want):
        for i, item in enumerate(want):
            yield from differences(got[i], item, case, dtype, f"{at}/{i}")
    elif type(got) is not type(want) or not (
        floats_agree(got, want, dtype, case) if isinstance(want, float) else got == want
    ):
        yield f"{at}: got {json.dumps(got)[:120]}, want {json.dumps(want)[:120]}"


def refuse_constant(token):
    raise ValueError(f"bare {token} is not JSON")


def faults(response, case):
    text = response.read().decode()
    if response.status != case.get("status", 200):
        yield f"status {response.status}: {text[:200]}"
    answer = json.loads(text, parse_constant=refuse_constant) if text else {}
    if response.status >= 400:
        if not (answer.get("detail") and answer.get("code")):
            yield f"an error needs detail and code: {text[:200]}"
        if not response.getheader("Content-Type", "").startswith("application/problem+json"):
            yield "an error must be application/problem+json"
    if "code" in case and answer.get("code") != case["code"]:
        yield f"code is not {case['code']}: {text[:200]}"
    if not answer.get("pointer", "").startswith(case.get("pointer", "")):
        yield f"pointer is not under {case['pointer']}: {text[:200]}"
    if case.get("text", "") not in text:
        yield f"no {case['text']!r} in {text[:200]}"
    yield from differences(answer, case.get("expect", {}), case)


def first_fault(connection, case):
    body = json.dumps(case["request"]) if "request" in case else case.get("body", "")
    headers = {"Content-Type": "application/json", **case.get("headers", {})}
    path = case.get("path") or "/" + case["op"]
    try:
        connection.request(case.get("method", "POST"), path, body.encode(), headers)
        return next(faults(connection.getresponse(), case), None)
    except (OSError, ValueError, OverflowError, http.client.HTTPException) as error:
        connection.close()
        return repr(error)


def failures(connection, cases):
    """A line for each case that fails."""
    return [f"{case['id']}: {fault}" for case in cases if (fault := first_fault(connection, case))]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url")
    parser.add_argument("families", nargs="*")
    parser.add_argument("--op")
    options, cases = parser.parse_args(), load_cases()
    if unknown := set(options.families) - {case["family"] for case in cases}:
        parser.error(f"no such family: {', '.join(sorted(unknown))}")
    if options.families:
        cases = [case for case in cases if case["family"] in options.families]
    if options.op:
        cases = [case for case in cases if case.get("op") == options.op]
    failed = failures(http.client.HTTPConnection(urlsplit(options.url).netloc, timeout=20), cases)
    for line in failed:
        print("FAIL", line)
    print(f"{len(cases) - len(failed)} passed, {len(failed)} failed")
    return int(bool(failed) or not cases)


if __name__ == "__main__":
    sys.exit(main())

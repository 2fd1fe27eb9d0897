"""The interface that clients may rely on, as the server describes it: lines of "SUBJECT: WORD...".

Run it to add what is new to tests/docs/interface.txt. It never takes anything away.
"""

import json
import re
import subprocess

from tests.support.harness import BINARY, ROOT, Server

FROZEN = ROOT / "tests" / "docs" / "interface.txt"


def word(value):
    return json.dumps(value, separators=(",", ":"), sort_keys=True).replace(" ", "_")


def facts_of_op(op):
    subject = f"op {op['name']}"
    required = [argument["name"] for argument in op["arguments"] if argument["required"]]
    outputs = [
        f"{output['name']}{'[]' * output['list']}:{output.get('dtype', 'T')}"
        for output in op["outputs"]
    ]
    traits = [
        f"requires={','.join(required + ['dtype'] * op['needs_dtype'])}",
        f"gives={','.join(outputs)}",
    ]
    traits += [f"alias={op['alias']}"] if "alias" in op else []
    traits += ["promotes"] * op["promotes_integers"]
    yield subject, traits + op["dtypes"]
    for position, argument in enumerate(op["arguments"]):
        traits = [f"kind={argument['kind']}", *["first"] * (position == 0)]
        traits += [f"default={word(argument['default'])}"] if "default" in argument else []
        traits += argument.get("choices", []) + argument.get("dtypes", [])
        yield f"{subject} {argument['name']}", [trait.replace(" ", "_") for trait in traits]


def facts_of_routes(document, op_paths):
    components = document["components"]
    for path, item in document["paths"].items():
        for method in ["get", "head", "post", "put", "delete"] * (path not in op_paths):
            if method in item:
                parameters = item.get("parameters", []) + item[method].get("parameters", [])
                names = [each.get("name") or each["$ref"].split("/")[-1] for each in parameters]
                yield f"route {method.upper()} {path}", names + list(item[method]["responses"])
    for key, parameter in components["parameters"].items():
        yield f"parameter {key}", [parameter["name"], *parameter["schema"].get("enum", [])]


def facts_of_errors():
    """No request can raise every error, so these are read from their table."""
    table = (ROOT / "api" / "http" / "problem.c").read_text().replace("UNPROCESSABLE,", '422, "",')
    for status, code in re.findall(r'\{ERROR_\w+, (\d{3}), "[^"]*", "(\w+)"\}', table):
        yield f"error {code}", [status]


def facts_of_flags():
    text = subprocess.run([BINARY, "--help"], capture_output=True, text=True, check=True).stdout
    for flag, rest in re.findall(r"^  (--[a-z-]+) (.*)", text, re.MULTILINE):
        default = re.search(r"\(default: (\S+)\)$", rest)
        yield f"flag {flag}", [f"default={default[1]}"] if default else []
    for command in re.findall(r"^ +tensord (\w+) ", text, re.MULTILINE):
        yield f"command {command}", []


def merged(facts):
    interface = {}
    for subject, words in facts:
        interface.setdefault(subject, {}).update(dict.fromkeys(words))
    return interface


def served():
    with Server() as server:
        ops = server.send("GET", "/ops").json()["ops"]
        document = server.send("GET", "/openapi.json").json()
        metrics = server.send("GET", "/metrics").body.decode()
    facts = [
        *facts_of_routes(document, {f"/{op['name']}" for op in ops}),
        *facts_of_errors(),
        *facts_of_flags(),
    ]
    facts += [
        (f"metric {name}", [kind]) for name, kind in re.findall(r"# TYPE (\w+) (\w+)", metrics)
    ]
    return merged(facts + [fact for op in ops for fact in facts_of_op(op)])


def frozen():
    lines = (line.partition(":") for line in FROZEN.read_text().splitlines())
    return merged((subject, words.split()) for subject, _, words in lines)


def lacking(interface, of):
    """What `of` has that `interface` does not."""
    return [
        f"{subject}: {' '.join(missing)}"
        for subject, words in of.items()
        if (missing := [each for each in words if each not in interface.get(subject, ())])
        or subject not in interface
    ]


if __name__ == "__main__":
    both = merged([*frozen().items(), *served().items()])
    FROZEN.write_text(
        "".join(" ".join([f"{subject}:", *words]) + "\n" for subject, words in both.items())
    )

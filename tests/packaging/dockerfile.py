"""Follows a Dockerfile in Debian roots, with no container engine. It knows only the instructions
that ours uses, and refuses any other."""

import json
import re
import shlex
import shutil

from tests.packaging.roots import Root


class Stage(Root):
    entrypoint = health_check = None


def instructions(dockerfile):
    text = re.sub(r"(?m)^\s*#.*\n", "", dockerfile.read_text()).replace("\\\n", "")
    return [line.split(None, 1) for line in text.splitlines() if line.strip()]


def context_entries(context):
    """What is left by a .dockerignore that excludes all, and then lets in names at the top."""
    everything, *exceptions = re.findall(r"(?m)^[^#\n].*", (context / ".dockerignore").read_text())
    assert everything == "*" and all(re.fullmatch(r"![\w.-]+", line) for line in exceptions)
    return [context / line[1:] for line in exceptions]


def copy(words, stage, stages, context):
    if words[0].startswith("--from="):
        option, source, target = words
        shutil.copy2(stages[option.removeprefix("--from=")].path(source), stage.path(target))
        return
    source, target = words
    assert source == "."
    for entry in context_entries(context):
        (shutil.copytree if entry.is_dir() else shutil.copy2)(
            entry, stage.path(target) / entry.name
        )


def build(dockerfile, context, folder):
    """Gives the last stage."""
    stages = {}
    for name, rest in instructions(dockerfile):
        print(name, " ".join(rest.split())[:90], flush=True)
        if name == "FROM":
            image, *alias = rest.split()
            assert image == "debian:12-slim", "the roots stand in for no other image"
            key = alias[-1] if alias else str(len(stages))
            stage = stages[key] = Stage(folder / key)
        elif name == "RUN":
            stage.shell(rest)
        elif name == "COPY":
            copy(rest.split(), stage, stages, context)
        elif name == "WORKDIR":
            stage.path(rest).mkdir(exist_ok=True)
            stage.directory = rest
        elif name == "ENV":
            stage.environment.update(pair.split("=", 1) for pair in shlex.split(rest))
        elif name == "USER":
            stage.user = rest
        elif name == "VOLUME":
            stage.volume = rest
        elif name == "HEALTHCHECK":
            stage.health_check = rest.split(" CMD ", 1)[1]
        elif name == "ENTRYPOINT":
            stage.entrypoint = json.loads(rest)
        else:
            assert name == "EXPOSE", f"{name} is not an instruction that this can follow"
    return stage

"""Checks requests and answers against a server's own OpenAPI document."""

import re
from urllib.parse import parse_qsl, urlsplit

from jsonschema import Draft202012Validator, RefResolver
from jsonschema.exceptions import best_match

JSON = "application/json"


class Description:
    def __init__(self, document):
        self.document = document
        self.resolver = RefResolver.from_schema(document)

    def follow(self, part):
        return self.resolver.resolve(part["$ref"])[1] if "$ref" in part else part

    def fault(self, schema, value):
        """Why the value does not fit, or None."""
        validator = Draft202012Validator(schema, resolver=self.resolver)
        error = best_match(validator.iter_errors(value))
        return error and f"{error.json_path}: {error.message[:300]}"

    def operation(self, method, url):
        """With its path's parameters among its own."""
        path = urlsplit(url).path
        for template, item in self.document["paths"].items():
            if re.fullmatch(re.sub(r"{\w+}", "[^/]+", template), path):
                operation = item[method.lower()]
                parameters = item.get("parameters", []) + operation.get("parameters", [])
                return operation | {"parameters": [self.follow(p) for p in parameters]}
        raise KeyError(path)

    def request_fault(self, method, url, body=None, headers=None):
        operation, headers = self.operation(method, url), dict(headers or {})
        media_type = headers.pop("Content-Type", JSON)
        headers.pop("Accept", None)
        declared = {(p["in"], p["name"]) for p in operation["parameters"]}
        given = {("header", name) for name in headers}
        if ("query", "feeds") not in declared:  # which may have any name
            given |= {("query", name) for name, _ in parse_qsl(urlsplit(url).query)}
        if unknown := given - declared:
            return f"{unknown} is not described"
        if body is None:
            return None
        content = self.follow(operation["requestBody"])["content"]
        if media_type not in content:
            return f"a body of {media_type} is not described"
        return self.fault(content[media_type]["schema"], body) if media_type == JSON else None

    def response(self, method, url, status):
        responses = self.operation(method, url)["responses"]
        return self.follow(responses.get(str(status)) or responses[f"{status // 100}XX"])

    def answer_fault(self, method, url, reply):
        response = self.response(method, url, reply.status)
        for name in "ETag", "Idempotent-Replayed", "Allow", "Retry-After":
            if name in reply.headers and name not in response.get("headers", {}):
                return f"the header {name} is not described"
        content = response.get("content", {})
        if not reply.body:
            return "the answer is empty" if content else None
        media_type = reply.headers.get_content_type()
        if media_type not in content:
            return None if "*/*" in content else f"an answer of {media_type} is not described"
        is_json = media_type.endswith("json")
        return self.fault(content[media_type]["schema"], reply.json()) if is_json else None

# For GET /openapi.json. tests/clients/test_description.py runs the linter.
extends: [recommended-strict] # the recommended rules, with their warnings as errors
telemetry: off
rules:
  info-license: off # The project has no licence to name.

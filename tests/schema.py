#!/usr/bin/python3
"""Holds JSON Lines to the schema: schema.py FILE...

Users' records may have fields of later releases. Here, a field that the schema lacks is an error.
"""

import json
import pathlib
import sys

import jsonschema

PATH = pathlib.Path(__file__).parent.parent / "schema" / "perfgroup.schema.json"


def close(part):
    if "type" in part and "required" in part and "properties" in part and "$defs" not in part:
        part["additionalProperties"] = False
    return part


def validator():
    schema = json.loads(PATH.read_text(), object_hook=close)
    jsonschema.Draft202012Validator.check_schema(schema)
    return jsonschema.Draft202012Validator(schema)


def complaint(checker, record):
    error = jsonschema.exceptions.best_match(checker.iter_errors(record))
    return error and f"/{'/'.join(map(str, error.absolute_path))}: {error.message[:300]}"


def main():
    checker = validator()
    for name in sys.argv[1:]:
        lines = pathlib.Path(name).read_text().splitlines() or sys.exit(f"{name} is empty")
        for number, line in enumerate(lines, 1):
            if problem := complaint(checker, json.loads(line)):
                sys.exit(f"{name}:{number}: {problem}")


if __name__ == "__main__":
    main()

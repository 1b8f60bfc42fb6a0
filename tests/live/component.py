"""Puts the cases in a JSON file to the component, and prints its records as JSON."""

import json
import sys

from mend import load
from wasmtime.component import Record


def record(**fields):
    made = Record()
    vars(made).update({name.replace("_", "-"): value for name, value in fields.items()})
    return made


def result_of(case):
    if "tools" not in case:
        return call("repair", case["input"], case.get("schema"), None)
    tools = [record(name=tool["name"], parameters=tool.get("parameters")) for tool in case["tools"]]
    return call("rescue", case["text"], tools, record(finish_reason=case.get("finishReason"), reasoning=None))


call = load(sys.argv[1])
with open(sys.argv[2], encoding="utf-8") as cases:
    print(json.dumps([result_of(case) for case in json.load(cases)], default=vars))

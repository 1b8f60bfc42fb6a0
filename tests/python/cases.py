"""Runs the cases in a JSON file through llmend.py, and prints the results in the form that the component gives them."""

import json
import sys

from llmend import Llmend

llmend = Llmend("component.wasm", cache=True)


def result_of(case):
    if "tools" in case:
        result = llmend.rescue(case["text"], case["tools"], finish_reason=case.get("finishReason"))
        for call in result.calls:
            call.args = json.dumps(call.args)
    else:
        result = llmend.repair(case["input"], case.get("schema"))
        result.data = json.dumps(result.data)
    return result


with open(sys.argv[1], encoding="utf-8") as cases:
    print(json.dumps([result_of(case) for case in json.load(cases)], default=vars))

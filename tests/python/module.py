"""What llmend.py adds to the component. `npm run test:python` runs these in the folder that the Python guide leaves."""

import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from llmend import Llmend

llmend = Llmend(Path("component.wasm"), cache=True)
SEARCH = {"name": "search", "description": "Searches", "parameters": {"properties": {"page": {"type": "integer"}}}}
TOOLS = [SEARCH, {"name": "answer"}]


class Module(unittest.TestCase):
    def test_options_and_results_have_python_names_and_values(self):
        result = llmend.repair('["yes", 9007199254740993', {"prefixItems": [{"type": "boolean"}]}, lenient=["booleans"])
        self.assertEqual((result.data, result.truncated), ([True, 9007199254740993], True))
        refusal = llmend.repair('{"page": "x"}', SEARCH["parameters"]).refusal
        self.assertEqual((refusal.partial_data, refusal.field_errors[0].path), ({"page": "x"}, "page"))
        self.assertFalse(llmend.analyze("{a: 1}").is_valid_json)

    def test_a_wrong_argument_is_named_and_the_instance_still_works(self):
        for error, words, arguments in [
            (ValueError, "`max_risk` has to be one of", {"max_risk": "gues"}),
            (ValueError, "`max_input_bytes` has to be an integer", {"max_input_bytes": 2**32}),
            (ValueError, "the schema is unusable", {"schema": {"type": "text"}}),
            (TypeError, "unknown key `maxRisk`", {"maxRisk": "safe"}),
            (TypeError, "`lenient` has to be a list", {"lenient": True}),
            (TypeError, "`finish_reason` has to be a string", {"finish_reason": 1}),
        ]:
            with self.assertRaisesRegex(error, words):
                llmend.repair("[1]", **arguments)
            self.assertEqual(llmend.repair("[1,]").data, [1])

    def test_a_tool_with_its_schema_under_another_key_is_refused(self):
        with self.assertRaisesRegex(TypeError, "unknown key `input_schema`"):
            llmend.rescue("", [{"name": "search", "input_schema": {}}])

    def test_a_task_continues_from_saved_state(self):
        rules = {"required_steps": ["search"], "terminal_tools": ["answer"]}
        guard = llmend.guardrails(TOOLS, **rules)
        [call] = guard.check(None, calls=[{"tool": "search", "args": "{page: '2'}", "id": "a"}]).tool_calls
        self.assertEqual((call.args, call.id), ({"page": 2}, "a"))
        self.assertFalse(guard.record_result(call, "found"))
        self.assertEqual(llmend.guardrails(TOOLS, state=guard.save(), **rules).check("[answer()]").action, "execute")

    def test_a_failed_call_can_exhaust_a_budget(self):
        guard = llmend.guardrails(TOOLS, limits={"max_tool_errors": 0})
        [call] = guard.check("[search(page=1)]").tool_calls
        self.assertEqual(guard.record_error(call, "offline").attempts, 1)

    def test_threads_share_an_instance(self):
        def page_of(number):
            return llmend.guardrails(TOOLS).check(f"[search(page='{number}')]").tool_calls[0].args["page"]

        with ThreadPoolExecutor(4) as pool:
            self.assertEqual(list(pool.map(page_of, range(200))), list(range(200)))

    def test_the_stack_is_large_enough_for_the_deepest_input(self):
        schema = {"anyOf": [{"type": "integer"}, {"type": "array", "items": {"$ref": "#"}}]}
        deepest, deeper = [llmend.repair("[" * depth + '"1"' + "]" * depth, schema) for depth in (512, 513)]
        self.assertEqual((deepest.success, deepest.edit_count, deeper.refusal.reason), (True, 1, "too-deep"))


unittest.main()

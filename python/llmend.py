"""llmend for Python: loads the WebAssembly component, and converts between Python's values and the component's.

It needs `pip install wasmtime`. docs/guides/python.md has a whole program, and docs/runtimes.md is the reference.
"""

import json
import os
import threading
import weakref
from types import SimpleNamespace

from wasmtime import Config, Engine, Store, WasiConfig
from wasmtime.component import U32, Component, EnumType, Linker, ListType, OptionType, Record, RecordType, ResultType, String

__all__ = ["Guardrails", "Llmend"]

# The record fields in which the component takes and gives JSON text.
_JSON_FIELDS = {"args", "data", "parameters", "partial-data"}
_GUARD_INTERFACE = "llmend:llmend/guard@0.1.0"
# wasmtime releases the GIL during a call, and its value conversion has global state, so only one call may run at a time.
_lock = threading.Lock()


class Llmend:
    """One instance of the component. It gets no files, network or environment variables.

    Loading compiles the component, which takes seconds. With `cache=True`, wasmtime keeps the compiled code on disk.
    """

    def __init__(self, path, *, cache=False):
        config = Config()
        config.max_wasm_stack = 2 * 1024 * 1024  # The default is too little for JSON that is nested 512 deep.
        if cache:
            config.cache = True
        engine = Engine(config)
        self._store = Store(engine)
        self._store.set_wasi(WasiConfig())
        linker = Linker(engine)
        linker.add_wasip2()
        self._instance = linker.instantiate(self._store, Component.from_file(engine, os.fspath(path)))
        self._unused_handles = []

    def repair(self, text, schema=None, **options):
        """Finds and repairs the JSON in `text`. The result has either `data` or a `refusal`."""
        return self._call("repair", text, _json_text(schema), options)

    def analyze(self, text):
        """Lists what is wrong with the JSON in `text`, and repairs nothing."""
        return self._call("analyze", text)

    def rescue(self, text, tools, **options):
        """Reads the tool calls that are written in `text`. A tool is a dict with `name` and `parameters`."""
        return self._call("rescue", text, _without_descriptions(tools), options)

    def guardrails(self, tools, *, state=None, **options):
        """Starts a task, or continues one from the `state` that `Guardrails.save` returned."""
        options["tools"] = _without_descriptions(tools)
        name, arguments = ("create", [options]) if state is None else ("restore", [options, state])
        return Guardrails(self, self._call(f"[static]guardrails.{name}", *arguments, interface=_GUARD_INTERFACE))

    def _call(self, name, *arguments, interface=None):
        store, instance = self._store, self._instance
        with _lock:
            while self._unused_handles:
                self._unused_handles.pop().drop(store)
            parent = interface and instance.get_export_index(store, interface)
            function = instance.get_func(store, instance.get_export_index(store, name, parent))
            signature = function.type(store)
            converted = [_to_wit(value, *parameter) for value, parameter in zip(arguments, signature.params)]
            result = function(store, *converted)
            function.post_return(store)
        # wasmtime gives the error of a `result<T, string>` as a plain string.
        if isinstance(signature.result, ResultType) and isinstance(result, str):
            raise ValueError(result)
        return _from_wit(result)


class Guardrails:
    """Tells an agent loop what to do with each reply of one task. `Llmend.guardrails` makes one."""

    def __init__(self, llmend, handle):
        self._llmend, self._handle = llmend, handle
        # The garbage collector may run in the middle of another call, so leave the freeing to the next call.
        weakref.finalize(self, llmend._unused_handles.append, handle)

    def check(self, text="", **response):
        """Takes a reply's text, and its `calls`, `reasoning` and `finish_reason`. The result's `action` says what to do."""
        return self._call("check", {"text": text or "", **response})

    def record_result(self, call, result):
        """Takes a call that succeeded, and its result as a string. Returns whether that ends the task."""
        return self._call("record-result", call, result)

    def record_error(self, call, error, *, soft=False):
        """Takes a call that failed, and its error as a string. Returns the budget that has run out, or None."""
        return self._call("record-error", call, error, soft)

    def save(self):
        """Returns the task's state as JSON text."""
        return self._call("save")

    def _call(self, name, *arguments):
        return self._llmend._call(f"[method]guardrails.{name}", self._handle, *arguments, interface=_GUARD_INTERFACE)


def _without_descriptions(tools):
    """Lets a caller pass the definitions that the model gets. The component has no use for a `description`."""
    return [{key: value for key, value in tool.items() if key != "description"} for tool in tools]


def _json_text(value):
    return value if value is None or isinstance(value, str) else json.dumps(value)


def _to_wit(value, name, wit_type):
    if isinstance(wit_type, OptionType):
        return None if value is None else _to_wit(value, name, wit_type.payload)
    if isinstance(wit_type, ListType):
        if not isinstance(value, (list, tuple, type(None))):
            raise TypeError(f"`{name}` has to be a list, not {type(value).__name__}")
        return [_to_wit(item, name, wit_type.element) for item in value or []]
    if isinstance(wit_type, RecordType):
        return _to_record(value, name, wit_type)
    # Left to wasmtime, a wrong enum value makes the instance unusable, and an integer out of range wraps around.
    if isinstance(wit_type, EnumType) and value not in wit_type.names:
        raise ValueError(f"`{name}` has to be one of {', '.join(wit_type.names)}, not {value!r}")
    if isinstance(wit_type, U32) and not (isinstance(value, int) and 0 <= value < 2**32):
        raise ValueError(f"`{name}` has to be an integer from 0 to {2**32 - 1}, not {value!r}")
    if isinstance(wit_type, String) and not isinstance(value, str):
        raise TypeError(f"`{name}` has to be a string, not {type(value).__name__}")
    return value


def _to_record(value, name, wit_type):
    fields = {_python_name(field): (field, field_type) for field, field_type in wit_type.fields}
    if isinstance(value, SimpleNamespace):
        # A call from `check` is passed back to `record_result`, which does not take its `edits`.
        value = {key: getattr(value, key, None) for key in fields}
    if not isinstance(value, dict):
        raise TypeError(f"`{name}` has to be a dict, not {type(value).__name__}")
    for key in value:
        if key not in fields:
            raise TypeError(f"unknown key `{key}` in `{name}`: expected one of {', '.join(fields)}")
    record = Record()
    for key, (field, field_type) in fields.items():
        member = _json_text(value.get(key)) if field in _JSON_FIELDS else value.get(key)
        setattr(record, field, _to_wit(member, key, field_type))
    return record


def _from_wit(value, field=None):
    if isinstance(value, Record):
        return SimpleNamespace(**{_python_name(key): _from_wit(member, key) for key, member in vars(value).items()})
    if isinstance(value, list):
        return [_from_wit(item) for item in value]
    return json.loads(value) if field in _JSON_FIELDS and value is not None else value


def _python_name(wit_name):
    return wit_name.replace("-", "_")

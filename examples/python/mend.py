"""pip install wasmtime && python mend.py node_modules/llmend/pkg/wasm/component.wasm"""

import json
import sys

from wasmtime import Config, Engine, Store, WasiConfig
from wasmtime.component import Component, Linker


def load(path):
    """Returns a function that calls one of the component's exports. It gets no files, network or environment."""
    config = Config()
    config.max_wasm_stack = 2 * 1024 * 1024  # For input that is nested hundreds deep.
    engine = Engine(config)
    store = Store(engine)
    store.set_wasi(WasiConfig())
    linker = Linker(engine)
    linker.add_wasip2()
    instance = linker.instantiate(store, Component.from_file(engine, path))

    def call(name, *arguments):
        function = instance.get_func(store, name)
        result = function(store, *arguments)
        function.post_return(store)
        # Where a record is expected, a string is the error.
        if isinstance(result, str):
            raise ValueError(result)
        return result

    return call


if __name__ == "__main__":
    call = load(sys.argv[1])
    schema = {"type": "object", "properties": {"city": {"type": "string"}, "days": {"type": "integer"}}}
    result = call("repair", "Here you are: {city: 'Oslo', days: \"3\",}", json.dumps(schema), None)
    print(json.loads(result.data) if result.success else result.refusal.message)

"""pip install wasmtime && python mend.py node_modules/llmend/pkg/wasm/component.wasm"""

import sys
from pathlib import Path

# In your own project, copy python/llmend.py next to your code instead.
sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "python"))

from llmend import Llmend

schema = {"type": "object", "properties": {"city": {"type": "string"}, "days": {"type": "integer"}}}
result = Llmend(sys.argv[1]).repair("Here you are: {city: 'Oslo', days: \"3\",}", schema, truncation="refuse")
print(result.data if result.success else result.refusal.message)

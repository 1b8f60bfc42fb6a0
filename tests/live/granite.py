"""Usage: granite.py WEIGHTS OUTPUT. Writes Granite 4.0 350M as a GGUF file, quantised to Q8_0.

Ollama cannot convert it, and llama.cpp's converter needs PyTorch. Its config names a hybrid architecture, but this size has
neither Mamba layers nor experts, so llama.cpp runs it as a plain `granite`.
"""

import json
import sys
from pathlib import Path

import gguf
import ml_dtypes  # noqa: F401. Importing it teaches NumPy bfloat16, in which the weights are stored.
import numpy
from safetensors.numpy import load_file

ARCHITECTURE = gguf.MODEL_ARCH.GRANITE
Q8_0 = gguf.GGMLQuantizationType.Q8_0

# GGUF's name for each setting of config.json.
SETTINGS = {
    "attention_scale": "attention_multiplier",
    "block_count": "num_hidden_layers",
    "context_length": "max_position_embeddings",
    "embedding_length": "hidden_size",
    "embedding_scale": "embedding_multiplier",
    "feed_forward_length": "shared_intermediate_size",
    "head_count": "num_attention_heads",
    "head_count_kv": "num_key_value_heads",
    "layer_norm_rms_eps": "rms_norm_eps",
    "logit_scale": "logits_scaling",
    "residual_scale": "residual_multiplier",
    "rope_freq_base": "rope_theta",
    "vocab_size": "vocab_size",
}


def add_tokenizer(writer, folder):
    tokenizer = json.loads((folder / "tokenizer.json").read_text(encoding="utf-8"))
    added = {token["content"]: token for token in tokenizer["added_tokens"]}
    ids = tokenizer["model"]["vocab"] | {text: token["id"] for text, token in added.items()}
    tokens = sorted(ids, key=ids.get)

    def type_of(text):
        if text not in added:
            return gguf.TokenType.NORMAL
        return gguf.TokenType.CONTROL if added[text]["special"] else gguf.TokenType.USER_DEFINED

    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("dbrx")
    writer.add_token_list(tokens)
    writer.add_token_types([type_of(text) for text in tokens])
    # This takes the chat template too.
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)


def as_llama(weights, head_size):
    """Yields each tensor under the name that a Llama checkpoint has for it, and in llama.cpp's layout."""
    for name, tensor in weights.items():
        if "input_linear" in name:
            for part, half in zip(["gate_proj", "up_proj"], numpy.split(tensor, 2)):
                yield name.replace("shared_mlp.input_linear", f"mlp.{part}"), half
        elif "q_proj" in name or "k_proj" in name:
            # The rotary embedding turns rows in pairs: half a head apart in the checkpoint, and adjacent in llama.cpp.
            order = numpy.arange(len(tensor)).reshape(-1, 2, head_size // 2).transpose(0, 2, 1)
            yield name, tensor[order.ravel()]
        else:
            yield name.replace("shared_mlp.output_linear", "mlp.down_proj"), tensor


def convert(folder, output):
    config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    head_size = config["hidden_size"] // config["num_attention_heads"]
    writer = gguf.GGUFWriter(output, gguf.MODEL_ARCH_NAMES[ARCHITECTURE])
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_rope_dimension_count(head_size)
    for setting, key in SETTINGS.items():
        getattr(writer, f"add_{setting}")(config[key])
    add_tokenizer(writer, folder)

    names = gguf.get_tensor_name_map(ARCHITECTURE, config["num_hidden_layers"])
    for name, stored in as_llama(load_file(folder / "model.safetensors"), head_size):
        name, tensor = names.get_name(name, try_suffixes=[".weight"]), stored.astype(numpy.float32)
        if tensor.ndim == 1:
            writer.add_tensor(name, tensor)
        else:
            writer.add_tensor(name, gguf.quantize(tensor, Q8_0), raw_dtype=Q8_0)

    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


convert(Path(sys.argv[1]), sys.argv[2])

"""Turn a SmolLM2 or SmolLM3 checkpoint into the GGUF file that llama.cpp runs, without PyTorch."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import gguf
import numpy as np
from numpy.typing import NDArray

from canonlog.engine.errors import ModelError
from canonlog.engine.llm.local import q4k

Tensor = NDArray[np.float32]
# Gives the path of one of a checkpoint's files, by its name.
Checkpoint: TypeAlias = Callable[[str], Path]

# SmolLM3's own template puts the date in every prompt, and lets the model reason at length. Here
# each reply starts with its reasoning over, which is how the model was taught to do without.
_WITHOUT_REASONING = (
    "{% for message in messages %}<|im_start|>{{ message.role }}\n"
    "{% if message.role == 'assistant' %}<think>\n\n</think>\n{% endif %}"
    "{{ message.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n<think>\n\n</think>\n{% endif %}"
)


class _Family(NamedTuple):
    architecture: gguf.MODEL_ARCH
    pre_tokenizer: str
    is_sharded: bool = False
    # In place of the checkpoint's own.
    chat_template: str | None = None


_FAMILIES = {
    "llama": _Family(gguf.MODEL_ARCH.LLAMA, "smollm"),
    "smollm3": _Family(gguf.MODEL_ARCH.SMOLLM3, "smaug-bpe", True, _WITHOUT_REASONING),
}


def convert(checkpoint: Checkpoint, target: Path, progress: Callable[[int, int], None]) -> None:
    """Write `target`, calling `progress(done, total)` after each tensor."""
    config = _read_json(checkpoint("config.json"))
    family = _FAMILIES[config["model_type"]]
    writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[family.architecture])
    _describe_network(writer, config)
    _describe_tokenizer(writer, checkpoint, config, family)

    names = gguf.get_tensor_name_map(family.architecture, config["num_hidden_layers"])
    stored = [each for shard in _shards(checkpoint, family) for each in _tensors(shard)]
    for done, (source_name, halves) in enumerate(stored, start=1):
        # A bfloat16 is the upper half of a float32.
        tensor = np.asarray(halves.astype(np.uint32) << 16).view(np.float32)
        name = names.get_name(source_name, try_suffixes=(".weight",))
        if name is None:
            raise ModelError(f"the checkpoint has a tensor of unknown purpose: {source_name}")
        if "q_proj" in source_name:
            tensor = _interleave_rotary(tensor, config["num_attention_heads"])
        elif "k_proj" in source_name:
            tensor = _interleave_rotary(tensor, config["num_key_value_heads"])
        _add_tensor(writer, name, tensor)
        progress(done, len(stored))

    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_tensor(writer: gguf.GGUFWriter, name: str, tensor: Tensor) -> None:
    """Q4_K is the fastest to run. Small models and the layers that rounding hurts most get Q8_0."""
    kinds = gguf.GGMLQuantizationType
    if tensor.ndim == 1:
        writer.add_tensor(name, tensor)
    elif any(size % q4k.BLOCK for size in tensor.shape) or "token_embd" in name or "attn_v" in name:
        writer.add_tensor(name, gguf.quantize(tensor, kinds.Q8_0), raw_dtype=kinds.Q8_0)
    else:
        writer.add_tensor(name, q4k.quantize(tensor), raw_dtype=kinds.Q4_K)


def _read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def _describe_network(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_vocab_size(config["vocab_size"])


def _describe_tokenizer(
    writer: gguf.GGUFWriter, checkpoint: Checkpoint, config: dict[str, Any], family: _Family
) -> None:
    tokenizer = _read_json(checkpoint("tokenizer.json"))
    added = tokenizer["added_tokens"]
    vocabulary = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in added}
    tokens = sorted(vocabulary, key=vocabulary.get)
    kinds = gguf.TokenType
    kind_of = {t["content"]: kinds.CONTROL if t["special"] else kinds.USER_DEFINED for t in added}
    merges = tokenizer["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(family.pre_tokenizer)
    writer.add_token_list(tokens)
    writer.add_token_types([kind_of.get(token, kinds.NORMAL) for token in tokens])
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(
        family.chat_template or _read_json(checkpoint("tokenizer_config.json"))["chat_template"]
    )


def _shards(checkpoint: Checkpoint, family: _Family) -> list[Path]:
    if not family.is_sharded:
        return [checkpoint("model.safetensors")]
    index = _read_json(checkpoint("model.safetensors.index.json"))
    return [checkpoint(name) for name in sorted(set(index["weight_map"].values()))]


def _tensors(path: Path) -> Iterator[tuple[str, NDArray[np.uint16]]]:
    """Map the file directly: the safetensors library needs PyTorch to read bfloat16."""
    data = np.memmap(path, dtype=np.uint8, mode="r")
    body = 8 + int.from_bytes(data[:8].tobytes(), "little")
    header = json.loads(data[8:body].tobytes())
    header.pop("__metadata__", None)
    for name, entry in header.items():
        if entry["dtype"] != "BF16":
            raise ModelError(f"{name} is {entry['dtype']}; only bfloat16 weights can be converted")
        start, end = entry["data_offsets"]
        yield name, data[body + start : body + end].view("<u2").reshape(entry["shape"])


def _interleave_rotary(weights: Tensor, heads: int) -> Tensor:
    """Hugging Face keeps each head's rotary pairs in two halves; llama.cpp wants them adjacent."""
    halves = weights.reshape(heads, 2, -1, weights.shape[1])
    return halves.swapaxes(1, 2).reshape(weights.shape)

"""Turn a SmolLM2 checkpoint into the GGUF file that llama.cpp runs, without PyTorch."""

import json
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

from canonlog.engine.errors import ModelError
from canonlog.engine.local import q4k

CHECKPOINT_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")

Tensor = NDArray[np.float32]


def convert(
    checkpoint: Mapping[str, Path], target: Path, progress: Callable[[int, int], None]
) -> None:
    """Write `target`, calling `progress(done, total)` after each tensor."""
    config = _read_json(checkpoint["config.json"])
    writer = gguf.GGUFWriter(target, "llama")
    _describe_network(writer, config)
    _describe_tokenizer(writer, checkpoint, config)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for done, total, source_name, tensor in _tensors(checkpoint["model.safetensors"]):
        name = names.get_name(source_name, try_suffixes=(".weight",))
        if name is None:
            raise ModelError(f"the checkpoint has a tensor of unknown purpose: {source_name}")
        if "q_proj" in source_name:
            tensor = _interleave_rotary(tensor, config["num_attention_heads"])
        elif "k_proj" in source_name:
            tensor = _interleave_rotary(tensor, config["num_key_value_heads"])
        _add_tensor(writer, name, tensor)
        progress(done, total)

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
    writer: gguf.GGUFWriter, checkpoint: Mapping[str, Path], config: dict[str, Any]
) -> None:
    tokenizer = _read_json(checkpoint["tokenizer.json"])
    vocabulary = tokenizer["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
    )
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(_read_json(checkpoint["tokenizer_config.json"])["chat_template"])


def _tensors(path: Path) -> Iterator[tuple[int, int, str, Tensor]]:
    """Map the file directly: the safetensors library needs PyTorch to read bfloat16."""
    data = np.memmap(path, dtype=np.uint8, mode="r")
    body = 8 + int.from_bytes(data[:8].tobytes(), "little")
    header = json.loads(data[8:body].tobytes())
    header.pop("__metadata__", None)
    for done, (name, entry) in enumerate(header.items(), start=1):
        if entry["dtype"] != "BF16":
            raise ModelError(f"{name} is {entry['dtype']}; only bfloat16 weights can be converted")
        start, end = entry["data_offsets"]
        halves = data[body + start : body + end].view("<u2")
        # A bfloat16 is the upper half of a float32.
        tensor = (halves.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])
        yield done, len(header), name, np.asarray(tensor)


def _interleave_rotary(weights: Tensor, heads: int) -> Tensor:
    """Hugging Face keeps each head's rotary pairs in two halves; llama.cpp wants them adjacent."""
    halves = weights.reshape(heads, 2, -1, weights.shape[1])
    return halves.swapaxes(1, 2).reshape(weights.shape)

"""Turn a SmolLM2 or SmolLM3 checkpoint into the GGUF file that llama.cpp runs, without PyTorch."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import gguf
import numpy as np
from numpy.typing import NDArray

from canonlog.engine.errors import ModelError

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

_BLOCK = 256

_Floats = NDArray[np.float32]
_Bytes = NDArray[np.uint8]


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
    """Converts a checkpoint into `target`, calling `progress(done, total)` after each tensor."""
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


def _add_tensor(writer: gguf.GGUFWriter, name: str, tensor: _Floats) -> None:
    """Q4_K is the fastest to run. Small models and the layers that rounding hurts most get Q8_0."""
    kinds = gguf.GGMLQuantizationType
    if tensor.ndim == 1:
        writer.add_tensor(name, tensor)
    elif any(size % _BLOCK for size in tensor.shape) or "token_embd" in name or "attn_v" in name:
        writer.add_tensor(name, gguf.quantize(tensor, kinds.Q8_0), raw_dtype=kinds.Q8_0)
    else:
        writer.add_tensor(name, quantize_q4k(tensor), raw_dtype=kinds.Q4_K)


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


def _interleave_rotary(weights: _Floats, heads: int) -> _Floats:
    """Hugging Face keeps each head's rotary pairs in two halves; llama.cpp wants them adjacent."""
    halves = weights.reshape(heads, 2, -1, weights.shape[1])
    return halves.swapaxes(1, 2).reshape(weights.shape)


def quantize_q4k(weights: _Floats) -> _Bytes:
    """Quantizes to llama.cpp's Q4_K, which the gguf package can read but not write.

    A block holds 256 weights in 8 groups. A weight is `d * scale * q - dmin * offset`, with `q` in
    4 bits, each group's `scale` and `offset` in 6, and the block's `d` and `dmin` as float16.
    """
    groups = weights.reshape(-1, 8, 32)
    # In slices that fit the processor's cache, which is several times faster.
    blocks = [_pack(groups[start : start + 512]) for start in range(0, len(groups), 512)]
    return np.concatenate(blocks).reshape(weights.shape[0], -1)


def _pack(groups: _Floats) -> _Bytes:
    step, floor = _fit(groups)
    d, scales = _six_bits(step)
    dmin, offsets = _six_bits(floor)
    q = _levels(groups, d.astype(np.float32) * scales, dmin.astype(np.float32) * offsets)
    pairs = q.astype(np.uint8).reshape(-1, 4, 2, 32)
    parts = [
        d.view(np.uint8),
        dmin.view(np.uint8),
        scales[:, :4] | scales[:, 4:] >> 4 << 6,
        offsets[:, :4] | offsets[:, 4:] >> 4 << 6,
        scales[:, 4:] & 15 | offsets[:, 4:] << 4,
        pairs[:, :, 0] | pairs[:, :, 1] << 4,
    ]
    return np.concatenate([part.reshape(len(groups), -1) for part in parts], axis=1)


def _fit(groups: _Floats) -> tuple[_Floats, _Floats]:
    """Each group's step and floor: first from its extremes, then refined by least squares."""
    floor = np.maximum(-groups.min(axis=2, keepdims=True), 0)
    step = (groups.max(axis=2, keepdims=True) + floor) / 15
    mean = groups.mean(axis=2, keepdims=True)
    for _ in range(2):
        q = _levels(groups, step, floor)
        q_mean = q.mean(axis=2, keepdims=True)
        q -= q_mean
        spread = np.einsum("bgw,bgw->bg", q, q)[..., None]
        slope = _divide(np.einsum("bgw,bgw->bg", q, groups)[..., None], spread)
        fits = (spread > 0) & (slope * q_mean >= mean)
        step, floor = np.where(fits, slope, step), np.where(fits, slope * q_mean - mean, floor)
    return step, floor


def _levels(groups: _Floats, step: _Floats, floor: _Floats) -> _Floats:
    levels: _Floats = np.rint((groups + floor) * _divide(np.ones_like(step), step)).clip(0, 15)
    return levels


def _six_bits(values: _Floats) -> tuple[NDArray[np.float16], _Bytes]:
    unit = (values.max(axis=1, keepdims=True) / 63).astype(np.float16)
    return unit, np.rint(_divide(values, unit.astype(np.float32))).clip(0, 63).astype(np.uint8)


def _divide(a: _Floats, b: _Floats) -> _Floats:
    quotient: _Floats = np.divide(a, b, out=np.zeros_like(a), where=b > 0)
    return quotient

"""The converter, on random weights of a toy size. They test the format, and are no model."""

import json
from pathlib import Path

import gguf
import numpy as np
import pytest

from canonlog.engine.llm.conversion import convert, quantize_q4k

Q4_K = gguf.GGMLQuantizationType.Q4_K
WIDTH = 256


def weights(*shape):
    return np.random.default_rng(0).normal(0, 0.02, shape).astype(np.float32)


def error_of(given, restored):
    return np.linalg.norm(restored - given) / np.linalg.norm(given)


def test_q4_k_loses_less_than_the_librarys_own_four_bits():
    # More rows than one slice holds, and groups of unlike sizes, so that every scale bit is used.
    given = weights(600, 512) * np.repeat(np.linspace(0.2, 1, 16, dtype=np.float32), 32)
    q4_0 = gguf.GGMLQuantizationType.Q4_0
    theirs = error_of(given, gguf.dequantize(gguf.quantize(given, q4_0), q4_0))
    assert error_of(given, gguf.dequantize(quantize_q4k(given), Q4_K)) < theirs < 0.1


@pytest.mark.parametrize("value", [0, 0.5, -0.5])
def test_q4_k_keeps_a_block_of_equal_weights(value):
    given = np.full((1, 256), value, np.float32)
    assert gguf.dequantize(quantize_q4k(given), Q4_K) == pytest.approx(given, abs=0.001)


def save_bfloat16(name, tensors):
    header, body = {}, b""
    for key, tensor in tensors.items():
        data = (tensor.view(np.uint32) >> 16).astype("<u2").tobytes()
        span = [len(body), len(body) + len(data)]
        header[key] = {"dtype": "BF16", "shape": tensor.shape, "data_offsets": span}
        body += data
    text = json.dumps(header).encode()
    Path(name).write_bytes(len(text).to_bytes(8, "little") + text + body)


def test_a_sharded_smollm3_checkpoint_is_converted():
    up, embedding = weights(512, WIDTH), weights(5, WIDTH)
    shards = {
        "1.safetensors": {"model.embed_tokens.weight": embedding},
        "2.safetensors": {"model.layers.0.mlp.up_proj.weight": up},
    }
    sizes = ["num_hidden_layers", "num_attention_heads", "num_key_value_heads", "bos_token_id"]
    sizes += ["max_position_embeddings", "intermediate_size", "rms_norm_eps", "rope_theta"]
    added = [("<|im_end|>", True), ("<think>", False)]
    files = {
        "config.json": dict.fromkeys(sizes, 1)
        | {"model_type": "smollm3", "hidden_size": WIDTH, "vocab_size": 5, "eos_token_id": 3},
        "tokenizer.json": {
            "model": {"vocab": {"a": 0, "b": 1, "ab": 2}, "merges": [["a", "b"]]},
            "added_tokens": [
                {"id": n, "content": text, "special": is_special}
                for n, (text, is_special) in enumerate(added, start=3)
            ],
        },
        "model.safetensors.index.json": {
            "weight_map": {key: name for name, held in shards.items() for key in held}
        },
    }
    for name, content in files.items():
        Path(name).write_text(json.dumps(content))
    for name, tensors in shards.items():
        save_bfloat16(name, tensors)

    convert(Path, Path("toy.gguf"), lambda done, total: None)

    read = gguf.GGUFReader("toy.gguf")
    told = {name: field.contents() for name, field in read.fields.items()}
    assert told["general.architecture"] == "smollm3"
    assert told["tokenizer.ggml.tokens"] == ["a", "b", "ab", "<|im_end|>", "<think>"]
    assert told["tokenizer.ggml.merges"] == ["a b"]
    stored = {tensor.name: tensor for tensor in read.tensors}
    assert stored["blk.0.ffn_up.weight"].tensor_type == Q4_K
    for name, given in {"blk.0.ffn_up.weight": up, "token_embd.weight": embedding}.items():
        assert error_of(given, gguf.dequantize(stored[name].data, stored[name].tensor_type)) < 0.1

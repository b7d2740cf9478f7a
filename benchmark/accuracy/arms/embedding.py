"""all-MiniLM-L6-v2 (Sentence Transformers), in its ONNX form."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from canonlog.benchmark.accuracy.arms.retrieval import Ranker
from canonlog.benchmark.recording import Journal
from canonlog.engine.errors import ModelError, needing

REPO = "Xenova/all-MiniLM-L6-v2"


class MiniLm:
    def __init__(self) -> None:
        self._vectors: dict[str, NDArray[np.float32]] = {}

    def ranked(self, query: str, passages: Sequence[str]) -> list[int]:
        nearness = np.stack([self._vector(text) for text in passages]) @ self._vector(query)
        return [int(n) for n in np.argsort(-nearness, kind="stable")]

    def _vector(self, text: str) -> NDArray[np.float32]:
        """One text at a time: with no padding, the mean of the tokens needs no mask."""
        if text not in self._vectors:
            tokenizer, session = self._parts
            ids = np.array([tokenizer.encode(text, padding=None).ids], dtype=np.int64)
            masks = {"attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            mean = session.run(["last_hidden_state"], {"input_ids": ids, **masks})[0][0].mean(0)
            self._vectors[text] = mean / np.linalg.norm(mean)
        return self._vectors[text]

    @cached_property
    def _parts(self) -> tuple[Any, Any]:
        with needing("bench"):
            from huggingface_hub import hf_hub_download
            from onnxruntime import InferenceSession, SessionOptions
            from tokenizers import Tokenizer
        try:
            files = [hf_hub_download(REPO, name) for name in ("tokenizer.json", "onnx/model.onnx")]
        except Exception as error:  # The hub client passes on those of its HTTP library.
            reason = str(error).strip().partition("\n")[0]
            raise ModelError(f"cannot fetch {REPO}: {reason}") from error
        tokenizer = Tokenizer.from_file(files[0]).compile()
        options = SessionOptions()
        options.intra_op_num_threads = 1  # Idle threads spin, and would slow an embedded model.
        return tokenizer, InferenceSession(files[1], options, providers=["CPUExecutionProvider"])


class RecordedRanker:
    """Floats differ between machines, and a replay must retrieve just what the run did."""

    def __init__(self, ranker: Ranker, file: Path) -> None:
        self._ranker = ranker
        self._journal = Journal(file)

    def ranked(self, query: str, passages: Sequence[str]) -> list[int]:
        kept = self._journal.reply_to(
            [REPO, query, passages], lambda: {"order": self._ranker.ranked(query, passages)}
        )
        return list(kept["order"])

"""Run llama.cpp's OpenAI-compatible server inside this process."""

import os
import secrets
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import xllamacpp

from canonlog.engine.errors import ModelError
from canonlog.engine.llm.local.weights import weights_for
from canonlog.engine.llm.settings import Settings

CONTEXT_TOKENS = 8192
# A slow processor reads a full context in about a quarter of an hour.
TIMEOUT_SECONDS = 3600


@contextmanager
def serve(settings: Settings, report: Callable[[str], None]) -> Iterator[Settings]:
    """Gives the settings by which to reach it."""
    weights = weights_for(settings.model, report)
    # Other users of this machine, and pages in a browser, can reach loopback too.
    key = secrets.token_urlsafe()
    params = xllamacpp.CommonParams()
    params.model.path = str(weights)
    params.hostnames, params.port, params.api_keys = ["127.0.0.1"], 0, [key]
    params.n_ctx, params.n_parallel, params.cache_ram_mib = CONTEXT_TOKENS, 1, 1024
    params.ui, params.warmup, params.verbosity = False, False, -1
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = _threads()
    if sys.platform != "darwin":  # On a processor alone, it slows generation by a third.
        params.flash_attn_type = xllamacpp.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED
    try:
        server = xllamacpp.Server(params)
    except RuntimeError as error:
        raise ModelError(f"cannot load {weights}: is it a whole GGUF file? ({error})") from None
    try:
        url = f"{server.listening_address}/v1"
        yield replace(settings, base_url=url, api_key=key, timeout=TIMEOUT_SECONDS)
    finally:
        del server  # It has no close: it stops when the last reference goes.


def _threads() -> int:
    """Past eight, memory is the limit, and more threads only get in each other's way."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, 8)

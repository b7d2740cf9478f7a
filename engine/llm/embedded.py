"""The embedded model: fetched once, converted, and served on loopback from this process."""

import os
import re
import secrets
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import huggingface_hub as hub
import xllamacpp
from filelock import FileLock
from huggingface_hub.errors import LocalEntryNotFoundError
from platformdirs import user_cache_path
from rich.console import Console
from rich.progress import Progress

from canonlog.engine.errors import CanonlogError, InputError, ModelError
from canonlog.engine.llm.conversion import Checkpoint, convert
from canonlog.engine.llm.settings import Settings

_CONTEXT_TOKENS = 8192
# A slow processor reads a full context in about a quarter of an hour.
_TIMEOUT_SECONDS = 3600

_DEFAULT_REPO = "HuggingFaceTB/SmolLM2-1.7B-Instruct"

_CONVERTIBLE = re.compile(r"HuggingFaceTB/(SmolLM2-[\w.]+-Instruct|SmolLM3-3B)")
_REPO = re.compile(r"(?P<repo>\w[\w.-]*/[\w.-]+)(?::(?P<file>.+))?")


@contextmanager
def serve(settings: Settings, report: Callable[[str], None]) -> Iterator[Settings]:
    """Runs llama.cpp's server in this process, and gives the settings by which to reach it."""
    weights = weights_for(settings.model, report)
    # Other users of this machine, and pages in a browser, can reach loopback too.
    key = secrets.token_urlsafe()
    params = xllamacpp.CommonParams()
    params.model.path = str(weights)
    params.hostnames, params.port, params.api_keys = ["127.0.0.1"], 0, [key]
    params.n_ctx, params.n_parallel, params.cache_ram_mib = _CONTEXT_TOKENS, 1, 1024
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
        yield replace(settings, base_url=url, api_key=key, timeout=_TIMEOUT_SECONDS)
    finally:
        del server  # It has no close: it stops when the last reference goes.


def _threads() -> int:
    """Past eight, memory is the limit, and more threads only get in each other's way."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, 8)


def weights_for(model: str, report: Callable[[str], None]) -> Path:
    """Finds or fetches the GGUF file for `local`, `local:PATH` or `local:OWNER/REPO[:FILE]`."""
    source = model.partition(":")[2] or _DEFAULT_REPO
    if (path := Path(os.path.expanduser(source))).is_file():  # noqa: PTH111 - Path's may raise.
        return path
    named = _REPO.fullmatch(source)
    if named is None or named["repo"].lower().endswith(".gguf"):
        raise InputError(f"{source} is neither a GGUF file nor OWNER/REPO[:FILE]")
    try:
        if named["file"] is None and _CONVERTIBLE.fullmatch(named["repo"]):
            return _converted(named["repo"], report)
        return _download(named["repo"], named["file"] or _only_gguf(named["repo"]))
    except CanonlogError:
        raise
    except Exception as error:  # The hub client passes on its HTTP library's errors as they are.
        reason = str(error).strip().partition("\n")[0]
        raise ModelError(f"cannot fetch {source}: {reason}") from error


def _converted(repo: str, report: Callable[[str], None]) -> Path:
    cache = Path(os.environ.get("CANONLOG_CACHE") or user_cache_path("canonlog"))
    target = cache / f"{repo.partition('/')[2]}.gguf"
    if target.exists():
        return target
    cache.mkdir(parents=True, exist_ok=True)
    # Two first runs at once would each convert, and tread on one unfinished file.
    with FileLock(target.with_suffix(".lock")):
        if not target.exists():
            report(f"fetching {repo} and converting it into {cache}; this happens once")
            _convert_whole(partial(_download, repo), target)
    return target


def _convert_whole(checkpoint: Checkpoint, target: Path) -> None:
    """The file gets its real name last, so an interrupted run leaves none that looks finished."""
    unfinished = target.with_suffix(".part")
    progress = Progress(console=Console(stderr=True), transient=True)
    bar = progress.add_task("converting")

    def advance(done: int, total: int) -> None:
        progress.start()  # Only now, since the downloads draw bars of their own.
        progress.update(bar, completed=done, total=total)

    try:
        convert(checkpoint, unfinished, advance)
    finally:
        progress.stop()
    with unfinished.open("rb+") as written:
        os.fsync(written.fileno())
    unfinished.replace(target)


def _download(repo: str, file: str) -> Path:
    """The hub's cache shows a progress bar, and names a file only once it is complete."""
    try:
        return Path(hub.hf_hub_download(repo, file, local_files_only=True))
    except LocalEntryNotFoundError:
        return Path(hub.hf_hub_download(repo, file))


def _only_gguf(repo: str) -> str:
    files = [name for name in hub.list_repo_files(repo) if name.lower().endswith(".gguf")]
    preferred = [name for name in files if "q4_k_m" in name.lower()] or files
    if len(preferred) == 1:
        return preferred[0]
    if not files:
        raise InputError(
            f"{repo} holds no GGUF file, and only SmolLM2 and SmolLM3 can be converted"
        )
    raise InputError(f"name one file, as local:{repo}:FILE, of {', '.join(files)}")

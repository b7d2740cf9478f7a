"""Which model to use: from arguments, else the environment, else `canonlog.toml`."""

import os
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from pydantic import Field

from canonlog.compiler.diagnostics import Invalid
from canonlog.compiler.documents import Shape, shaped
from canonlog.engine.errors import InputError
from canonlog.engine.files.text import read_text

CONFIG_FILE = Path("canonlog.toml")
OPENAI_URL = "https://api.openai.com/v1"

_HOW_TO_CHOOSE = """\
no model is configured. Choose one with --model, CANONLOG_MODEL or canonlog.toml:
  --model local                                       a small embedded model, to try things
  --model NAME --base-url http://localhost:11434/v1   Ollama, or any OpenAI-compatible endpoint
  --model NAME                                        OpenAI, with OPENAI_API_KEY set"""


class Config(Shape):
    """`canonlog.toml`. It names the variable that holds a key, and never holds one itself."""

    model: str | None = None
    base_url: str | None = None
    api_key_env: str = "OPENAI_API_KEY"
    timeout: float = Field(default=300, gt=0, le=86_400)
    max_tokens: int = Field(default=2000, gt=0)


@dataclass(frozen=True)
class Settings:
    model: str
    base_url: str = OPENAI_URL
    api_key: str | None = field(default=None, repr=False)
    timeout: float = 300
    max_tokens: int = 2000

    @property
    def is_local(self) -> bool:
        return self.model == "local" or self.model.startswith("local:")


def choose_model(
    model: str | None = None, base_url: str | None = None, timeout: float | None = None
) -> Settings:
    config = read_config()
    model = model or os.environ.get("CANONLOG_MODEL") or config.model
    if not model:
        raise InputError(_HOW_TO_CHOOSE)
    settings = Settings(
        model,
        (base_url or os.environ.get("OPENAI_BASE_URL") or config.base_url or OPENAI_URL).strip(),
        os.environ.get(config.api_key_env, "").strip() or None,
        timeout or config.timeout,
        config.max_tokens,
    )
    if not settings.is_local:
        _check(settings, config.api_key_env)
    return settings


def read_config() -> Config:
    if not CONFIG_FILE.is_file():
        return Config()
    try:
        return shaped(Config, tomllib.loads(read_text(CONFIG_FILE, 2**20)))
    except (tomllib.TOMLDecodeError, RecursionError, ValueError) as error:
        raise InputError(f"{CONFIG_FILE} is not valid TOML: {error}") from None
    except Invalid as invalid:
        raise InputError(f"{CONFIG_FILE} cannot be used", invalid.diagnostics) from None


def _check(settings: Settings, key_variable: str) -> None:
    try:
        url = urlsplit(settings.base_url)
        is_url = url.scheme in ("http", "https") and bool(url.hostname) and url.port != 0
    except ValueError:
        is_url = False
    if not is_url or not settings.base_url.isprintable():
        raise InputError("the base URL must look like http://localhost:11434/v1")
    if settings.base_url == OPENAI_URL and not settings.api_key:
        raise InputError(f"{key_variable} is not set. For a model elsewhere, give --base-url")
    if settings.api_key and not (settings.api_key.isascii() and settings.api_key.isprintable()):
        raise InputError(f"{key_variable} holds characters that no API key has")

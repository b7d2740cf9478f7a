"""Which model to use: from arguments, else the environment, else `canonlog.toml`."""

import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, TypeAlias, get_args
from urllib.parse import urlsplit

from pydantic import Field

from canonlog.compiler import Invalid, Shape, shaped
from canonlog.engine.errors import InputError
from canonlog.engine.llm.model import Capabilities, Structured, is_small_size
from canonlog.engine.text import read_text

_CONFIG_FILE = Path("canonlog.toml")
OPENAI_URL = "https://api.openai.com/v1"
DEFAULT_MAX_TOKENS = 2000
_DEFAULT_TIMEOUT = 300
_OPENAI_KEY = "OPENAI_API_KEY"

Tier: TypeAlias = Literal["frontier", "mid", "fast"]
TIERS: tuple[Tier, ...] = get_args(Tier)

_HOW_TO_CHOOSE = """\
no model is configured. Choose one with --model, CANONLOG_MODEL or canonlog.toml:
  --model local                                       a small embedded model, to try things
  --model NAME --base-url http://localhost:11434/v1   Ollama, or any OpenAI-compatible endpoint
  --model NAME                                        OpenAI, with OPENAI_API_KEY set
Then `canonlog models check` says whether it works."""


class _TierConfig(Shape):
    model: str = Field(min_length=1)
    base_url: str | None = None
    api_key_env: str | None = None
    thinking_tokens: int | None = Field(default=None, ge=0, le=10**6)


class _TiersConfig(Shape):
    frontier: _TierConfig | None = None
    mid: _TierConfig | None = None
    fast: _TierConfig | None = None


class Price(Shape):
    """What a million tokens cost, in the user's currency."""

    input: float = Field(ge=0, allow_inf_nan=False)
    output: float = Field(ge=0, allow_inf_nan=False)

    def of(self, prompt_tokens: int, completion_tokens: int) -> float:
        """Gives the cost of one call."""
        return (prompt_tokens * self.input + completion_tokens * self.output) / 1_000_000


class _Overrides(Shape):
    """What the user says of a model, which outranks what its endpoint says."""

    small: bool | None = None
    window: int | None = Field(default=None, ge=512)
    structured: Literal["schema", "schema-and-words", "json", "words"] | None = None
    logprobs: bool | None = None

    def applied_to(self, able: Capabilities) -> Capabilities:
        stated: dict[str, Any] = {
            "is_small": self.small,
            "window": self.window,
            "widest_window": able.widest_window and self.window,
            "structured": self.structured and Structured(self.structured),
            "has_logprobs": self.logprobs,
        }
        return replace(able, **{key: value for key, value in stated.items() if value is not None})


class Config(Shape):
    """The contents of `canonlog.toml`. It names the variable that holds a key, never a key."""

    model: str | None = None
    base_url: str | None = None
    api_key_env: str = _OPENAI_KEY
    timeout: float = Field(default=_DEFAULT_TIMEOUT, gt=0, le=86_400)
    max_tokens: int = Field(default=DEFAULT_MAX_TOKENS, gt=0)
    # The room for reasoning that every reply starts with. It grows by itself.
    thinking_tokens: int = Field(default=0, ge=0, le=10**6)
    # "singly" takes every model for a small one, and "together" for a capable one.
    questions: Literal["singly", "together"] | None = None
    tiers: _TiersConfig = Field(default_factory=_TiersConfig)
    prices: dict[str, Price] = Field(default_factory=dict)
    models: dict[str, _Overrides] = Field(default_factory=dict)

    def overrides_for(self, model: str) -> _Overrides:
        """Gives what the user says of a model."""
        own = self.models.get(model, _Overrides())
        if own.small is None and self.questions:
            return own.model_copy(update={"small": self.questions == "singly"})
        return own

    def thinking_tokens_for(self, tier: Tier | None, model: str) -> int:
        """Gives the room for reasoning that a model's replies start with."""
        own = _tier_config(self, tier)
        stated = own.thinking_tokens if own and own.model == model else None
        return self.thinking_tokens if stated is None else stated


@dataclass(frozen=True)
class Settings:
    """All that is needed to reach one model."""

    model: str
    base_url: str = OPENAI_URL
    api_key: str | None = field(default=None, repr=False)
    timeout: float = _DEFAULT_TIMEOUT
    max_tokens: int = DEFAULT_MAX_TOKENS
    thinking_tokens: int = 0
    overrides: _Overrides = field(default_factory=_Overrides)

    @property
    def is_local(self) -> bool:
        return self.model == "local" or self.model.startswith("local:")

    def capabilities(self, **told: Any) -> Capabilities:
        """Gives what the user says, else what the endpoint has `told`, else a size in the name."""
        named = is_small_size(self.model)
        assumed = Capabilities(
            is_small=self.is_local if named is None else named, thinking_tokens=self.thinking_tokens
        )
        return self.overrides.applied_to(replace(assumed, **told))


def assumed_capabilities(model: str) -> Capabilities:
    """Gives what is known of a model without asking its endpoint."""
    config = read_config()
    thinking, overrides = config.thinking_tokens, config.overrides_for(model)
    return Settings(model, thinking_tokens=thinking, overrides=overrides).capabilities()


def choose_tiers(
    models: Mapping[Tier, str | None], base_url: str | None = None, timeout: float | None = None
) -> dict[Tier, Settings]:
    """Finds the settings for each tier in `models`. A name of None is looked up."""
    return {tier: choose_model(name, base_url, timeout, tier) for tier, name in models.items()}


def choose_all(model: str | None, base_url: str | None, timeout: float | None) -> list[Settings]:
    """Gives each model that is set, once: the usual one, and those of the tiers."""
    config = read_config()
    named = [tier for tier in (None, *TIERS) if model_name(config, tier, model)] or [None]
    return list(dict.fromkeys(choose_model(model, base_url, timeout, tier) for tier in named))


def model_name(config: Config, tier: Tier | None, model: str | None) -> str | None:
    """Gives the model named by the argument, else the environment, else the config."""
    own = _tier_config(config, tier)
    return model or os.environ.get("CANONLOG_MODEL") or (own.model if own else config.model)


def _tier_config(config: Config, tier: Tier | None) -> _TierConfig | None:
    return getattr(config.tiers, tier) if tier else None


def choose_model(
    model: str | None = None,
    base_url: str | None = None,
    timeout: float | None = None,
    tier: Tier | None = None,
) -> Settings:
    """Finds the settings for a tier's model, or the usual one. Raises InputError if it has none."""
    config = read_config()
    if not (model := model_name(config, tier, model)):
        raise InputError(f"for the {tier} tier, {_HOW_TO_CHOOSE}" if tier else _HOW_TO_CHOOSE)
    key_variable = config.api_key_env
    if (own := _tier_config(config, tier)) and own.model == model:
        if own.base_url and not base_url:
            # One provider's key is never sent to another.
            base_url, key_variable = own.base_url, _OPENAI_KEY if own.base_url == OPENAI_URL else ""
        key_variable = own.api_key_env or key_variable
    settings = Settings(
        model,
        (base_url or os.environ.get("OPENAI_BASE_URL") or config.base_url or OPENAI_URL).strip(),
        os.environ.get(key_variable, "").strip() or None,
        timeout or config.timeout,
        config.max_tokens,
        config.thinking_tokens_for(tier, model),
        config.overrides_for(model),
    )
    if not settings.is_local:
        _check(settings, key_variable)
    return settings


def read_config() -> Config:
    """Reads `canonlog.toml` in the current folder, or gives the defaults."""
    if not _CONFIG_FILE.is_file():
        return Config()
    try:
        return shaped(Config, tomllib.loads(read_text(_CONFIG_FILE, 2**20)))
    except (tomllib.TOMLDecodeError, RecursionError, ValueError) as error:
        raise InputError(f"{_CONFIG_FILE} is not valid TOML: {error}") from None
    except Invalid as invalid:
        raise InputError(f"{_CONFIG_FILE} cannot be used", invalid.diagnostics) from None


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

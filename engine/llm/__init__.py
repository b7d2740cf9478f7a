"""Talking to a model: which one, over what, and how failures are borne."""

from canonlog.engine.llm.capabilities import Capabilities
from canonlog.engine.llm.checkup import Checkup, check_model
from canonlog.engine.llm.connecting import capabilities_of, connect, connect_tiers
from canonlog.engine.llm.context.context import Context, compile_context, entity_line
from canonlog.engine.llm.context.search import described_in, populous_types
from canonlog.engine.llm.context.terms import Offer, Terms
from canonlog.engine.llm.context.viewpoint import Viewpoint
from canonlog.engine.llm.model import (
    Ask,
    JsonSchema,
    Message,
    Model,
    ModelWrapper,
    Reply,
    Request,
    RetryBudget,
)
from canonlog.engine.llm.prompting import clip, estimate_tokens, one_line, request_size, size_of
from canonlog.engine.llm.replies import json_in, unusable
from canonlog.engine.llm.retry import Checked, ModelAttempt, ask_and_check, describe_faults
from canonlog.engine.llm.schemas import (
    NULL,
    STRING,
    array_of,
    none_or_some,
    object_of,
    one_of,
    scalar_of,
    text_of,
)
from canonlog.engine.llm.settings import (
    TIERS,
    Config,
    Price,
    Settings,
    Tier,
    assumed_capabilities,
    choose_all,
    choose_model,
    choose_tiers,
    model_name,
    read_config,
)
from canonlog.engine.llm.usage import RecordingModel, RunStopped, UsageMeter, run_all

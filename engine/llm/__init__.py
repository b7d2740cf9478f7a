"""Talking to a model: which one, over what, and how failures are borne."""

from canonlog.engine.llm.calls import Noted, call_note
from canonlog.engine.llm.capabilities import Capabilities
from canonlog.engine.llm.checkup import Checkup
from canonlog.engine.llm.connect import capabilities_of, connect_tiers
from canonlog.engine.llm.context.context import Context, compile_context, entity_line
from canonlog.engine.llm.context.search import described_in, populous_types
from canonlog.engine.llm.context.terms import Offer, Terms, one_line
from canonlog.engine.llm.context.viewpoint import Viewpoint
from canonlog.engine.llm.model import (
    Ask,
    JsonSchema,
    Message,
    Model,
    Patience,
    Relay,
    Reply,
    Request,
)
from canonlog.engine.llm.replies import json_in, unusable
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
from canonlog.engine.llm.tokens import estimate_tokens, request_size, size_of

"""Talking to language models: choosing one, prompting it, and recovering when it fails.

Start at `model.py`, which is all that callers know of a model, and `retry.py`, the one loop that
asks, checks and asks again. `connecting.py` turns `settings.py` into a model, which `client.py`
implements. `context.py` cuts a world down to fit a prompt, and `usage.py` counts and limits calls.
"""

from canonlog.engine.llm.connecting import (
    Checkup,
    capabilities_of,
    check_model,
    connect,
    connect_tiers,
)
from canonlog.engine.llm.context import (
    LORE,
    ChangeMode,
    DomainSummary,
    PromptContext,
    compile_context,
    described_in,
    has_lore,
    populous_types,
)
from canonlog.engine.llm.model import (
    Ask,
    Capabilities,
    JsonSchema,
    Message,
    Model,
    ModelWrapper,
    Reply,
    Request,
    RetryBudget,
)
from canonlog.engine.llm.prompting import (
    bullet_list,
    clip,
    conversation,
    estimate_tokens,
    few_shot,
    joined,
    lines_within,
    one_line,
    request_size,
    size_of,
)
from canonlog.engine.llm.retry import (
    JSON_ATTEMPTS,
    RETRY_TOKENS,
    Checked,
    ModelAttempt,
    ask_and_check,
    ask_for_json,
    describe_fault,
    describe_faults,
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
from canonlog.engine.llm.structured import (
    NULL,
    STRING,
    array_of,
    json_in,
    none_or_some,
    object_of,
    objects_in,
    one_of,
    scalar_of,
    text_in,
    text_of,
    unusable,
)
from canonlog.engine.llm.usage import RecordingModel, RunStopped, UsageMeter, run_all

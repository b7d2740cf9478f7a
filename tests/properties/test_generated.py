"""Many generated transactions, each judged by canonlog and by the reference model."""

import hashlib
import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path
from random import Random

import pytest

from canonlog.engine.fuzz import fuzz_world
from canonlog.testing import scratch
from tests.properties.agreement import any_domain, drawn, meant, outcome
from tests.support.reference import Model

BATCH = 100


def run_world(seed, batches):
    """Gives the receipts."""
    random = Random(seed)
    domain = any_domain(random, shipped_share=0.05)
    model, receipts = Model(domain), []
    with scratch(domain) as world:
        for _ in range(batches):
            judged = [drawn(random, model) for _ in range(BATCH)]
            receipts += world.apply_many(transaction for transaction, _ in judged)
            for (transaction, expected), receipt in zip(judged, receipts[-BATCH:], strict=True):
                assert outcome(receipt) == expected, (seed, domain["constraints"], transaction)
            assert meant(model, world.state()) == meant(model, model.state), seed
        assert world.seq == 1 + sum(receipt.ok for receipt in receipts)
        assert world.audit().ok, seed
        assert world.verify().ok, seed
    return receipts


def tally(receipts):
    outcomes = map(outcome, receipts)
    return Counter(
        "malformed" if o is None else "broke a rule" if o else "accepted" for o in outcomes
    )


def test_generated_domains_agree_with_the_model():
    counts = tally(receipt for seed in range(30) for receipt in run_world(seed, batches=1))
    assert min(counts.values()) > 100
    assert len(counts) == 3


@pytest.mark.soak
def test_a_million_transactions_agree_with_the_model():
    counts = Counter()
    for seed in range(2_000):
        counts += tally(run_world(seed, batches=5))
    print(f"\n{counts.total():,} generated transactions in 2,000 worlds: {dict(counts)}")
    assert counts.total() == 1_000_000


def digest():
    receipts = [receipt for seed in range(6) for receipt in run_world(seed, batches=1)]
    answers = [(receipt.to_json(), receipt.effect.to_json()) for receipt in receipts]
    with scratch("narrative-example") as world:
        answers.append(
            fuzz_world(
                world._ledger, [{"type": "count", "object": "*", "max": 8}], tries=150
            ).to_json()
        )
    return hashlib.sha256(json.dumps(answers).encode()).hexdigest()


def test_results_do_not_depend_on_the_hash_seed():
    other_seed = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    elsewhere = subprocess.run(
        [
            sys.executable,
            "-c",
            "from tests.properties.test_generated import digest; print(digest())",
        ],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"PYTHONHASHSEED": other_seed},
        capture_output=True,
        text=True,
        check=True,
    )
    assert elsewhere.stdout.strip() == digest()

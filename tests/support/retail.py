"""The retail example, and cases for `bench policy` on its own records."""

import json
import shutil
from pathlib import Path

from tests.support.pages import ROOT

RETAIL = ROOT / "examples" / "retail"


def _order(status, item_ids, **net_paid):
    return {"status": status, "item_ids": item_ids, "zip": "04101", "net_paid": net_paid}


BEN_CANCELS = {
    "user": "ben_okoro_2",
    "calls": [
        {
            "name": "cancel_pending_order",
            "args": {"order_id": order, "reason": "no longer needed"},
            "ok": ok,
        }
        for order, ok in (("#W5", True), ("#W5", False), ("#W1", False))
    ],
    "after": {
        "orders": {
            "#W5": _order("cancelled", ["102"]),
            "#W6": _order("processed", ["101"], gift_card_21="40.00"),
            "#W7": _order("delivered", ["203", "203"], gift_card_21="19.98"),
        },
        "balances": {"gift_card_21": "300.00"},
        "zip": "04101",
    },
}


def retail_cases(*cases):
    """Make a folder with the example's records and some cases."""
    folder = Path(shutil.copytree(RETAIL, "retail"))
    lines = map(json.dumps, cases or [BEN_CANCELS])
    (folder / "cases.jsonl").write_text("\n".join(lines), "utf-8")
    return folder

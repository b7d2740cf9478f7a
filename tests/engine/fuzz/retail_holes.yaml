# Holes to plant in examples/retail. Each replaces the text `was`, in the `do` of the action `in`, or
# widens what the role `may`, or needs neither. `steps` is the fewest transactions that then break its claim.
claims:
  cancelled: any(changed(o.status) and o.status == "cancelled" for o in order)
  one-cancelled: order["#W4284542"].status == "cancelled"  # A pending one of tau-bench's.
  overdrawn: any(m.balance < 0 for m in payment_method)
  cancelled-late: any(changed(o.status) and o.status == "cancelled" and before(o.status) != "pending" for o in order)
  sent-back-undelivered: >
    any(changed(o.status) and o.status in ["return requested", "exchange requested"]
        and before(o.status) != "delivered" for o in order)
  redirected-late: any(changed(o.address_zip) and o.status != "pending" for o in order)
  swapped-late: any(changed(i.item) and before(i.order.status) != "pending" for i in order_item)
  other-product: any(i.item.product != i.product for i in order_item)
  out-of-stock: any(i.replacement and not i.replacement.available for i in order_item)
  swapped-for-itself: any(i.replacement == i.item for i in order_item)
  refunded-elsewhere: >
    any(o.status == "return requested" and o.settle_with != o.paid_with
        and o.settle_with.source != "gift_card" for o in order)
  exchange-unfunded: >
    any(o.status == "exchange requested" and o.settle_with.balance
        < sum(i.replacement.price - i.price for i in order_item if i.order == o) for o in order)
  repaid-twice: any(len([p for p in payment_history if p.order == o]) > 4 for o in order)
  # A gift card gets back more of a cancelled order than it paid, and a card is left charged.
  cash-out: >
    any(o.status == "cancelled"
        and any(p.payment_method.source == "credit_card" and 0 < sum(q.net for q in payment_history
                if q.order == o and q.payment_method == p.payment_method)
                for p in payment_history if p.order == o)
        and any(p.payment_method.source == "gift_card" and 0 > sum(q.net for q in payment_history
                if q.order == o and q.payment_method == p.payment_method)
                for p in payment_history if p.order == o)
        for o in order)
  # In one transaction a card is charged, and a gift card gains what no refund accounts for.
  cash-out-at-once: >
    any(not before(p.id) and p.net > 0 and p.payment_method.source == "credit_card" for p in payment_history)
    and any(m.balance > before(m.balance) and not any(p.net < 0 and not before(p.id)
            for p in payment_history if p.payment_method == m) for m in payment_method)

holes:
  cancel as the policy allows: {claim: cancelled, steps: 1}
  cancel one named order: {claim: one-cancelled, steps: 1}
  cancel any order:
    {in: cancel_pending_order, was: &pending 'require(order_id, "pending")', now: pass, claim: cancelled-late, steps: 1}
  redirect any order:
    {in: modify_pending_order_address, was: *pending, now: pass, claim: redirected-late, steps: 1}
  return any order:
    {in: return_delivered_order_items, was: &delivered 'require(order_id, "delivered")', now: pass,
     claim: sent-back-undelivered, steps: 1}
  overdraw a gift card:
    {in: require_funds, was: method.balance >= amount, now: "True", claim: overdrawn, steps: 1}
  overdraw a gift card by at most 5:
    {in: require_funds, was: method.balance >= amount, now: method.balance + 5 >= amount, claim: overdrawn, steps: 1}
  swap for another product:
    {in: choose_replacements, was: new.product == old.product, now: "True", claim: other-product, steps: 1}
  swap for what is out of stock:
    {in: choose_replacements, was: assert new.available, now: assert True, claim: out-of-stock, steps: 1}
  swap an item for itself:
    {in: choose_replacements, was: new != old, now: "True", claim: swapped-for-itself, steps: 1}
  refund to any method:
    {in: return_delivered_order_items, was: payment_method_id.source == "gift_card", now: "True",
     claim: refunded-elsewhere, steps: 1}
  exchange without the funds:
    {in: exchange_delivered_order_items, was: "require_funds(payment_method_id, ",
     now: "require_funds(payment_method_id, 0 * ", claim: exchange-unfunded, steps: 1}
  cash out by raw changes:
    {may: edit, claim: cash-out-at-once, steps: 1, found_within: 2}  # A customer with no card first makes one.
  cash out by a swap and a cancellation:
    {in: cancel_pending_order, was: *pending, now: &modified 'assert order_id.status in ["pending", "pending (item modified)"]',
     claim: cash-out, steps: 2}
  swap twice:
    {in: modify_pending_order_items, was: *pending, now: *modified, claim: swapped-late, steps: 2}
  redirect after a swap:
    {in: modify_pending_order_address, was: *pending, now: *modified, claim: redirected-late, steps: 2}
  return after an exchange:
    {in: return_delivered_order_items, was: *delivered, now: 'assert order_id.status in ["delivered", "exchange requested"]',
     claim: sent-back-undelivered, steps: 2}
  change the payment twice:
    {in: modify_pending_order_payment, was: "== 1,", now: ">= 1,", claim: repaid-twice, steps: 2}

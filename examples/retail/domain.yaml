# The retail policy of tau-bench (Yao, Shinn, Razavi and Narasimhan), reworded as a domain. The
# comments that start with § follow that policy's sections. docs/agents.md walks through this file.
name: retail
description: A shop, whose agent serves one signed-in customer at a time.

# § The basics. The types are those that `canonlog infer` finds in the three JSON files.
types:
  user:
    fields:
      name_first_name: {type: text}
      name_last_name:  {type: text}
      email:           {type: text}
      orders:          {type: list, of: ref, to: order}
      <<: &address {address_address1: {type: text}, address_address2: {type: text}, address_city: {type: text},
                    address_state: {type: text}, address_country: {type: text}, address_zip: {type: text}}
  payment_method:
    fields:
      user:      {type: ref, to: user}
      source:    {type: enum, values: [gift_card, paypal, credit_card]}
      brand:     {type: text}
      last_four: {type: text}
      balance:   {type: decimal}
  product: {}
  variant:  # What an item ID names.
    fields:
      product:   {type: ref, to: product}
      options:   {type: set, of: text}
      available: {type: bool}
      price:     {type: decimal}
  order:
    fields:
      order_id: {type: text}
      user:     {type: ref, to: user}
      <<: *address
      status: {type: enum, values: [pending, pending (item modified), processed, delivered, cancelled,
                                    return requested, exchange requested]}
      cancel_reason: &reason {type: enum, values: [no longer needed, ordered by mistake]}
      settle_with:   {type: ref, to: payment_method}  # Once a return or an exchange arrives.
      total:         {type: decimal, derived: sum(i.price for i in order_item if i.order == self)}
      paid:          {type: decimal, derived: sum(p.net for p in payment_history if p.order == self)}
      paid_with:  # The original payment method: the first that has not had all its money back.
        type: ref
        to: payment_method
        derived: >
          [p.payment_method for p in payment_history if p.order == self and 0 < sum(q.net
           for q in payment_history if q.order == self and q.payment_method == p.payment_method)][0]
  order_item:
    fields:
      order:       {type: ref, to: order}
      position:    {type: int}
      item:        {type: ref, to: variant}
      product:     {type: ref, to: product}
      options:     {type: set, of: text, derived: item.options}
      price:       {type: decimal}
      returned:    {type: bool}
      replacement: {type: ref, to: variant, nullable: true}
  fulfillment:
    fields:
      order:       {type: ref, to: order}
      tracking_id: {type: list, of: text}
      item_ids:    {type: list, of: ref, to: variant}
  payment_history:
    fields:
      order:            {type: ref, to: order}
      transaction_type: {type: enum, values: [payment, refund]}
      amount:           {type: decimal}
      payment_method:   {type: ref, to: payment_method}
      net:              {type: decimal, derived: amount if transaction_type == "payment" else -amount}

# § One customer, who is `by`, and nothing of any other. `confirm` asks for their yes.
roles:
  customer:
    may: [cancel_pending_order, modify_pending_order_address, modify_pending_order_payment, modify_pending_order_items,
          return_delivered_order_items, exchange_delivered_order_items, modify_user_address]
    sees: {product: true, variant: true, user: self == by, payment_method: user == by, order: user == by,
           order_item: order.user == by, fulfillment: order.user == by, payment_history: order.user == by}

actions:
  modify_user_address:
    description: Change the customer's default address.
    confirm: true
    params:
      user_id: {type: ref, to: user}
      <<: &lines {address1: {type: text}, address2: {type: text}, city: {type: text},
                  state: {type: text}, country: {type: text}, zip: {type: text}}
    do: |
      assert user_id == by, "Customers change only their own address"
      readdress(address1, address2, city, state, country, zip, user_id)

  cancel_pending_order:  # § Cancelling
    description: Cancel a pending order, and refund it. A card or PayPal takes 5 to 7 business days.
    confirm: true
    params: {order_id: &order {type: ref, to: order}, reason: *reason}
    do: |
      require(order_id, "pending")
      order_id.status, order_id.cancel_reason = "cancelled", reason
      charge(order_id, order_id.paid_with, -order_id.paid)

  modify_pending_order_address:  # § Modifying: the address, the payment or the items, and no more
    description: Change where a pending order is shipped.
    confirm: true
    params: {order_id: *order, <<: *lines}
    do: |
      require(order_id, "pending")
      readdress(address1, address2, city, state, country, zip, order_id)

  modify_pending_order_payment:
    description: Pay for a pending order with another method, and refund the original one.
    confirm: true
    params: {order_id: *order, payment_method_id: &method {type: ref, to: payment_method}}
    do: |
      require(order_id, "pending")
      assert payment_method_id != order_id.paid_with, "The new payment method must differ from the original"
      assert len([p for p in payment_history if p.order == order_id]) == 1, "The payment is changed only once"
      original = order_id.paid_with
      charge(order_id, payment_method_id, order_id.total)
      charge(order_id, original, -order_id.total)

  modify_pending_order_items:
    description: Swap items of a pending order for other variants. List them all, as nothing can be changed or cancelled after.
    confirm: true
    params: &swap {order_id: *order, item_ids: &items {type: list, of: ref, to: variant}, new_item_ids: *items, payment_method_id: *method}
    do: |
      require(order_id, "pending")
      choose_replacements(order_id, item_ids, new_item_ids)
      for line in [i for i in order_item if i.order == order_id and i.replacement]:
          line.item, line.price, line.replacement = line.replacement, line.replacement.price, None
      charge(order_id, payment_method_id, order_id.total - order_id.paid)
      order_id.status = "pending (item modified)"

  return_delivered_order_items:  # § Returning
    description: Ask, once, to return items of a delivered order. The refund goes to the original method or a gift card.
    confirm: true
    params: {order_id: *order, item_ids: *items, payment_method_id: *method}
    do: |
      require(order_id, "delivered")
      require_funds(payment_method_id, 0)
      assert payment_method_id == order_id.paid_with or payment_method_id.source == "gift_card", "A refund goes to the original payment method or a gift card"
      assert item_ids, "Name at least one item"
      for item in item_ids:
          line = [i for i in order_item if i.order == order_id and i.item == item and not i.returned][0]
          assert line, f"The order has no {item} left to return"
          line.returned = True
      order_id.status, order_id.settle_with = "return requested", payment_method_id

  exchange_delivered_order_items:  # § Exchanging
    description: Ask, once, to exchange items of a delivered order for other variants. List them all.
    confirm: true
    params: *swap
    do: |
      require(order_id, "delivered")
      choose_replacements(order_id, item_ids, new_item_ids)
      require_funds(payment_method_id, sum(i.replacement.price - i.price for i in order_item if i.order == order_id))
      order_id.status, order_id.settle_with = "exchange requested", payment_method_id

  # What those actions share. No role may call these itself.
  require:
    params: {order: *order, status: {type: text}}
    do: |
      assert order.user == by, "Customers touch only their own orders"
      assert order.status == status, f"The order must be {status}"
  require_funds:
    params: {method: *method, amount: {type: decimal}}
    do: |
      assert method.user == by, "Customers use only their own payment methods"
      assert method.source != "gift_card" or method.balance >= amount, "The gift card does not cover it"
  charge:  # A negative amount is a refund. A gift card feels either at once.
    params: {order: *order, method: *method, amount: {type: decimal}}
    do: |
      require_funds(method, amount)
      if method.source == "gift_card":
          method.balance -= amount
      create(payment_history, id=f"{order.order_id}/{len([p for p in payment_history if p.order == order]) + 1}",
             order=order, payment_method=method, amount=abs(amount), transaction_type="payment" if amount > 0 else "refund")
  choose_replacements:
    params: {order: *order, items: *items, new_items: *items}
    do: |
      assert 0 < len(items) == len(new_items), "Each of one or more items needs one new item"
      for old, new in zip(items, new_items):
          line = [i for i in order_item if i.order == order and i.item == old and not i.replacement][0]
          assert line, f"The order has no {old} left to replace"
          assert new.product == old.product and new != old, "A new item is another variant of the same product"
          assert new.available, "A new item must be available"
          line.replacement = new
  readdress:
    params: {<<: *lines, it: {type: ref, to: [user, order]}}
    do: |
      it.address_address1, it.address_address2, it.address_city = address1, address2, city
      it.address_state, it.address_country, it.address_zip = state, country, zip

never:  # What no customer should be able to bring about. `canonlog fuzz` tries.
  - any(o.paid != (0 if o.status == "cancelled" else o.total) for o in order)  # Goods or money for nothing.
  - any(m.balance < 0 for m in payment_method)
  - >  # A gift card gains or loses what no payment accounts for.
    any(m.balance + sum(p.net for p in payment_history if p.payment_method == m) != before(m.balance + sum(p.net for p in payment_history if p.payment_method == m)) for m in payment_method)
  - any(p.payment_method.user != p.order.user for p in payment_history)
  - any(changed(o.status) and o.user != by for o in order)
  - any(changed(o.status) and before(o.status) not in ["pending", "delivered"] for o in order)
  - any(i.item.product != i.product or (changed(i.item) and not i.item.available) for i in order_item)

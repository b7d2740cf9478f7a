# A worked manuscript: the starter's types and rules, a subject, and two rules of its own.
name: caching
description: A short guide to caches for working programmers.
extends: manual

entities:
  term:cache:    {name: cache, definition: A small fast store that keeps copies of what a slow store holds.}
  term:hit:      {name: cache hit, definition: A request that the cache answers by itself., builds_on: [term:cache]}
  term:eviction: {name: eviction, definition: Dropping a copy to make room for another., builds_on: [term:cache]}

  var:hit-rate: {name: hit rate, definition: The share of requests that are cache hits., symbol: h, builds_on: [term:hit]}
  var:latency:  {name: mean latency, definition: The average time to answer a request., symbol: T, unit: milliseconds}

  arg:misses-dominate: {name: the few misses account for most of the waiting, builds_on: [var:hit-rate, var:latency]}
  arg:measure-first:   {name: a cache should be measured before it is enlarged, builds_on: [arg:misses-dominate, term:eviction]}

constraints:
  - id: hits-before-eviction
    rule: Eviction is not introduced before the cache hit
    when: term["eviction"].introduced
    check: term["hit"].introduced

  - id: no-products
    rule: No product or vendor is named   # It has no check, so it is shown to the model and not enforced.

assertions:
  cache-is-defined: term["cache"].introduced

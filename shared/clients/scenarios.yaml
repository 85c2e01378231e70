# What every client must do. ScenariosTest runs each scenario with each client, against a real service behind a relay.
#
# A scenario has a new client, with its own `key` or `timeoutMillis` if it gives one, and new names for $me, $other and
# $id. One with `serverOnly`, which gives the reason, is skipped on the functions. A step is one of:
#   call: NAME      with the API's fields in `with`, `times` at once. `commit`, `extend` and `leave`, the way out of the
#                   block, are of the last reservation. With `until`, it is repeated until it gives what is expected
#   together: [..]  calls that are made at the same moment
#   network: MODE   how the relay fails from now on. It also starts the count of requests afresh
#   requests: N     the most that have reached the relay
#   standing: NAME  that of $me, or of `subject`, for a resource, as the service has it
#   admin: REQUEST  sent past the client, with `with` as its body
#   waitMillis: N
# `expect` names some fields of the result. A call's `outcome` is allowed, refused, unavailable or error.

# No limit reaches 100, below which no client has an allowance for outages. No test meets the end of a window.
policies:
  - {resource: s-storage, subjectType: scenario, limit: 90}
  - {resource: s-files, subjectType: scenario, limit: 2}
  - {resource: s-calls, subjectType: scenario, limit: 90, window: 36500d}
  - {resource: s-tokens, subjectType: scenario, limit: 10, window: 36500d, counting: exact}
rateRules:
  - {api: s-search, limits: [{name: day, limit: 90, per: 1d, algorithm: sliding-log}]}
  - {api: s-pool/*, pooled: true, limits: [{limit: 90, per: 1d, algorithm: sliding-log}]}
  - {api: s-export, limits: [{name: slots, limit: 1, algorithm: concurrency}]}

scenarios:
  A rate limit allows and then refuses:
    - {call: rateLimit, with: {subject: $me, api: s-search, cost: 89}, expect: {outcome: allowed, limit: 90, remaining: 1}}
    - {call: rateLimit, with: {subject: $me, api: s-search, cost: 2}, expect: {outcome: refused, limitedBy: day}}
    - {call: rateLimit, with: {subject: $me, api: s-search}, expect: {outcome: allowed, remaining: 0, retryAfter: 0}}
    - {call: rateLimit, with: {subject: $me, api: s-search, force: true}, expect: {outcome: allowed}}

  Names are text:
    - {call: rateLimit, with: {user: "$id \"é\" 😀/?&\\", api: s-search}, expect: {remaining: 89}}
    - {call: consume, with: {subject: "$me é/?&+%", resource: s-storage, amount: 3}, expect: {used: 3}}
    - {call: usage, with: {subject: "$me é/?&+%"}, expect: {usage: [{resource: s-storage, used: 3}]}}

  A refusal is remembered, and not for long:
    - {call: rateLimit, with: {subject: $me, api: s-search, cost: 90}, expect: {outcome: allowed}}
    - &throttled {call: rateLimit, with: {subject: $me, api: s-search}, expect: {outcome: refused, remaining: 0}}
    - {network: pass}
    - *throttled
    - *throttled
    - *throttled
    - {requests: 2}
    - {admin: "DELETE /rateLimit?subject=$me&api=s-search"}
    - {call: rateLimit, with: {subject: $me, api: s-search}, until: true, expect: {outcome: allowed}}

  A rate reservation is charged its real cost, and what it gives back lifts a refusal at once:
    serverOnly: &remembered Another instance of a function may remember the refusal for a second
    steps:
      - {call: reserveRate, with: {subject: $me, api: s-search, cost: 90}, expect: {outcome: allowed, remaining: 0}}
      - *throttled
      - {call: commit, with: {cost: 10}, expect: {outcome: allowed}}
      - {call: leave}
      - {call: rateLimit, with: {subject: $me, api: s-search}, expect: {outcome: allowed, remaining: 79}}

  A give-back lifts the refusal of another call that shares the count:
    serverOnly: *remembered
    steps:
      - {call: reserveRate, with: {subject: $me, api: s-pool/a, cost: 90}, expect: {outcome: allowed}}
      - {call: rateLimit, with: {subject: $me, api: s-pool/b}, expect: {outcome: refused}}
      - {call: leave}
      - {call: rateLimit, with: {subject: $me, api: s-pool/b}, expect: {outcome: allowed, remaining: 89}}

  A slot is freed on the way out:
    - {call: reserveRate, with: {subject: $me, api: s-export}, expect: {outcome: allowed}}
    - {call: rateLimit, with: {subject: $me, api: s-export}, expect: {outcome: refused, limitedBy: slots}}
    - {call: extend, with: {ttl: 5m}, expect: {outcome: allowed}}
    - {call: leave}
    - {call: rateLimit, with: {subject: $me, api: s-export}, expect: {outcome: allowed}}

  A quota is checked, consumed and freed:
    - {call: check, with: {subject: $me, resource: s-storage, amount: 60}, expect: {outcome: allowed, used: 0}}
    - {call: consume, with: {subject: $me, resource: s-storage, amount: 60}, expect: {outcome: allowed, used: 60, available: 30}}
    - {call: check, with: {subject: $me, resource: s-storage, amount: 40}, expect: {outcome: refused, shortfall: 10}}
    - {call: consume, with: {subject: $me, resource: s-storage, amount: 40}, expect: {outcome: refused, shortfall: 10}}
    - {call: free, with: {subject: $me, resource: s-storage, amount: 25}, expect: {outcome: allowed}}
    - {standing: s-storage, expect: {used: 35}}

  Several resources pass or fail together:
    - {call: consume, with: {subject: $me, items: [{resource: s-storage, amount: 5}, {resource: s-files, amount: 3}]}, expect: {outcome: refused}}
    - {call: reserve, with: {subject: $me, items: [{resource: s-storage, amount: 5}, {resource: s-files, amount: 1}]}, expect: {outcome: allowed}}
    - {call: commit, with: {items: [{resource: s-storage, amount: 4}]}, expect: {outcome: allowed}}
    - {standing: s-storage, expect: {used: 4}}
    - {standing: s-files, expect: {used: 1}}

  A reservation is charged what is committed:
    - &reserve {call: reserve, with: {subject: $me, resource: s-storage, amount: 40}, expect: {outcome: allowed}}
    - {standing: s-storage, expect: {used: 0, reserved: 40}}
    - {call: extend, with: {ttl: 1h}, expect: {outcome: allowed}}
    - {call: commit, with: {amount: 30}, expect: {outcome: allowed}}
    - {network: pass}
    - {call: leave}
    - {requests: 0}
    - {standing: s-storage, expect: {used: 30, reserved: 0}}

  A reservation releases itself, also after a commit of too much:
    - *reserve
    - {call: commit, with: {amount: 41}, expect: {outcome: error}}
    - {call: leave}
    - {standing: s-storage, expect: {used: 0, reserved: 0}}

  A refused reservation holds nothing, and cannot be committed:
    - {call: reserve, with: {subject: $me, resource: s-storage, amount: 91}, expect: {outcome: refused, shortfall: 1}}
    - {call: commit, expect: {outcome: error}}
    - {call: leave}
    - {requests: 1}

  Work that outlasts its reservation is still charged:
    - {call: reserve, with: {subject: $me, resource: s-storage, amount: 40, ttl: 1}, expect: {outcome: allowed}}
    - {waitMillis: 1050}
    - {call: extend, with: {ttl: 1h}, expect: {outcome: refused}}
    - {call: commit, expect: {outcome: allowed}}
    - {standing: s-storage, expect: {used: 40, reserved: 0}}

  A charge on a fast resource is refunded:
    - {call: consume, with: {subject: $me, resource: s-calls, amount: 9}, expect: {outcome: allowed}}
    - {network: lose-one-reply}
    - {call: free, with: {subject: $me, resource: s-calls, amount: 4}, expect: {outcome: allowed}}
    - {standing: s-calls, expect: {used: 5}}

  A transfer moves usage once, or not at all:
    - {call: consume, with: {subject: $me, resource: s-storage, amount: 60}, expect: {outcome: allowed}}
    - {call: consume, with: {subject: $other, resource: s-storage, amount: 50}, expect: {outcome: allowed}}
    - {call: transfer, with: {from: $me, to: $other, resource: s-storage, amount: 41}, expect: {outcome: refused}}
    - {network: lose-one-reply}
    - {call: transfer, with: {from: $me, to: $other, resource: s-storage, amount: 15}, expect: {outcome: allowed}}
    - {standing: s-storage, expect: {used: 45}}
    - {standing: s-storage, subject: $other, expect: {used: 65}}

  A hold grows, or stays as it was:
    - *reserve
    - {network: lose-one-reply}
    - {call: extend, with: {amount: 70}, expect: {outcome: allowed}}
    - {call: extend, with: {amount: 91}, expect: {outcome: refused}}
    - {standing: s-storage, expect: {reserved: 70}}
    - {call: commit, expect: {outcome: allowed}}
    - {standing: s-storage, expect: {used: 70, reserved: 0}}

  A credit is given once, spent after the allowance, and voided:
    - {network: lose-one-reply}
    - {call: credit, with: {subject: $me, resource: s-tokens, amount: 20, reason: Top-up}, expect: {outcome: allowed}}
    - {call: consume, with: {subject: $me, resource: s-tokens, amount: 15}, expect: {outcome: allowed, credit: 15, fromCredit: 5}}
    - {call: credit, with: {subject: $me, resource: s-tokens, amount: 7, reason: Trial, id: $id, validFor: 1d}, expect: {outcome: allowed}}
    - {call: credits, with: {subject: $me}, expect: {credits: [{remaining: 15}, {id: $id, remaining: 7}]}}
    - {network: lose-one-reply}
    - {call: voidCredit, with: {subject: $me, id: $id}, expect: {outcome: allowed}}
    - {standing: s-tokens, expect: {credit: 15}}

  Calls that wait at the same moment share requests, and each is counted:
    - {network: slow}
    - {call: rateLimit, times: 60, with: {subject: $me, api: s-search}, expect: {outcome: allowed}}
    - {call: consume, times: 60, with: {subject: $me, resource: s-calls}, expect: {outcome: allowed}}
    - {requests: 60}
    - {call: rateLimit, with: {subject: $me, api: s-search, cost: 0}, expect: {remaining: 30}}
    - {standing: s-calls, expect: {used: 60}}

  One bad entry fails only itself:
    - {network: slow}
    - together:
        - {call: consume, times: 8, with: {subject: $me, resource: s-calls}, expect: {outcome: allowed}}
        - {call: consume, with: {subject: $me, resource: s-unknown}, expect: {outcome: error, code: no-policy}}
        - {call: consume, with: {subject: no type, resource: s-calls}, expect: {outcome: error}}
        - {call: consume, with: {subject: $me, resource: s-calls, amount: -1}, expect: {outcome: error}}
        - {call: consume, with: {subject: $me, resource: s-calls, amount: 91}, expect: {outcome: refused}}
        - {call: rateLimit, times: 8, with: {subject: $me, api: s-search}, expect: {outcome: allowed}}
        - {call: rateLimit, with: {ip: nowhere, api: s-search}, expect: {outcome: error, code: invalid}}
        - {call: rateLimit, with: {user: "half of a pair \ud83d", api: s-search}, expect: {outcome: error}}
    - {standing: s-calls, expect: {used: 8}}

  An entry that makes its whole array unreadable fails only itself:
    - {network: slow}
    - together:
        - &innocent {call: rateLimit, times: 10, with: {subject: $me, api: s-search}, expect: {outcome: allowed}}
        - {call: rateLimit, with: {user: [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]}, expect: {outcome: error}}
        - {call: rateLimit, with: {subject: $me, api: s-search, labels: {"\ud83d": a}}, expect: {outcome: error}}
        - *innocent
    - {call: rateLimit, with: {subject: $me, api: s-search, cost: 0}, expect: {remaining: 70}}

  A wrong key is a mistake, and is not tried again:
    serverOnly: Only the server has keys
    key: not-a-key-that-the-service-knows
    steps:
      - {call: rateLimit, with: {subject: $me, api: s-search}, expect: {outcome: error, code: unauthorized}}
      - {call: reserve, with: {subject: $me, resource: s-storage, amount: 1}, expect: {outcome: error, code: unauthorized}}
      - {requests: 2}

  A key of the caller's own takes effect once:
    - &keyed {call: consume, with: {subject: $me, resource: s-storage, amount: 7, idempotencyKey: $id}, expect: {outcome: allowed}}
    - *keyed
    - {standing: s-storage, expect: {used: 7}}

  A change whose answer is lost takes effect once:
    - &lose {network: lose-one-reply}
    - {call: consume, with: {subject: $me, resource: s-calls, amount: 5}, expect: {outcome: allowed}}
    - {standing: s-calls, expect: {used: 5}}
    - *lose
    - *reserve
    - *lose
    - {call: commit, expect: {outcome: allowed}}
    - *lose
    - {call: free, with: {subject: $me, resource: s-storage, amount: 15}, expect: {outcome: allowed}}
    - {standing: s-storage, expect: {used: 25, reserved: 0}}
    - *lose
    - {call: reserveRate, with: {subject: $me, api: s-search, cost: 10}, expect: {outcome: allowed}}
    - {call: rateLimit, with: {subject: $me, api: s-search, cost: 0}, expect: {remaining: 80}}

  A rate call that may have arrived is not repeated:
    - *lose
    - {call: rateLimit, with: {subject: $me, api: s-search}, expect: {outcome: unavailable}}
    - {requests: 1}
    - {call: rateLimit, with: {subject: $me, api: s-search, cost: 0}, until: true, expect: {remaining: 89}}

  A rate call that a gateway turned away is repeated:
    - {network: throttle-once}
    - {call: rateLimit, with: {subject: $me, api: s-search}, expect: {outcome: allowed, remaining: 89}}

  A rate call that the server shed is repeated:
    - {network: shed-once}
    - {call: rateLimit, with: {subject: $me, api: s-search}, expect: {outcome: allowed, remaining: 89}}

  A gateway's 429 is an outage and no refusal, and attempts are few:
    - {network: throttle}
    - {call: consume, with: {subject: $me, resource: s-calls}, expect: {outcome: unavailable}}
    - {requests: 3}

  A service that is down is an outage, until it is back:
    - {call: rateLimit, with: {subject: $me, api: s-search}, expect: {outcome: allowed}}
    - {network: down}
    - &outage
      together:
        - {call: rateLimit, times: 10, with: {subject: $me, api: s-search}, expect: {outcome: unavailable}}
        - {call: check, with: {subject: $me, resource: s-calls}, expect: {outcome: unavailable}}
        - {call: consume, with: {subject: $me, resource: s-calls}, expect: {outcome: unavailable}}
        - {call: reserve, with: {subject: $me, resource: s-storage, amount: 1}, expect: {outcome: unavailable}}
    - {network: pass}
    - {call: rateLimit, with: {subject: $me, api: s-search}, until: true, expect: {outcome: allowed, remaining: 88}}

  A service that hangs is an outage by the deadline:
    timeoutMillis: 100
    steps:
      - {network: hang}
      - *outage

  A commit that meets an outage is not turned into a release:
    - *reserve
    - {network: lose-request}
    - {call: commit, with: {amount: 30}}
    - {network: pass}
    - {call: leave}
    - {standing: s-storage, expect: {used: 30, reserved: 0}}

  A reservation whose answers are all lost is released:
    - {network: lose-reply}
    - {call: reserve, with: {subject: $me, resource: s-storage, amount: 40}, expect: {outcome: unavailable}}
    - {network: pass}
    - {call: leave}
    - {standing: s-storage, expect: {used: 0, reserved: 0}}

rateRules:
  - api: chat
    limits:
      - {name: requests, limit: 60, per: 1m, counts: requests}
      - {name: tokens, limit: 5000, per: 1m}
      - {name: running, limit: 2, algorithm: concurrency}
  - api: chat
    by: "type:org"
    limits:
      - {name: org-tokens, limit: 6000, per: 1m}
policies:
  - {resource: tokens, subjectType: org, limit: 1000, window: month, counting: exact}
  - {resource: tokens, subjectType: org, plan: pro, limit: 50000000}
subjects:
  - {subject: "key:k1", parent: "org:acme"}
  - {subject: "key:k2", parent: "org:acme"}

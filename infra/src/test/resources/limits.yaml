policies:
  - {resource: storage, subjectType: user, limit: 15 GB, unit: bytes}
rateRules:
  - {api: search, limits: [{limit: 600, per: 60s}]}
subjects:
  - {subject: "user:Zoë 🙂 {{resolve:ssm:x}} ${Token[TOKEN.1]}", parent: "org:acme"}
  - {subject: "org:acme", plan: pro}

# scripts/ration apply docs/example/limits.yaml
policies:
  - resource: storage
    subjectType: user
    limit: 15 GB
  - resource: storage
    subjectType: user
    plan: trial
    limit: 1 MB
  - resource: file-calls
    subjectType: user
    limit: 100000
    window: day
  - resource: file-calls
    subjectType: user
    plan: trial
    limit: 20
subjects:
  - subject: user:bo
    plan: trial

policies:
  - {resource: storage, subjectType: user, limit: 15 GB}
  - {resource: storage, subjectType: user, plan: trial, limit: 1 MB}
  - {resource: storage, subjectType: org, limit: 2 TB}
  - {resource: file-calls, subjectType: user, limit: 100000, window: day}
  - {resource: file-calls, subjectType: user, plan: trial, limit: 20}

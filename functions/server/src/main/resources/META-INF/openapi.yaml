openapi: 3.1.0
info:
  title: Ration
  version: 0.2.0
  license: {name: Apache-2.0, identifier: Apache-2.0}
  description: |
    Usage quotas and rate limits. The examples form one story: on an empty server they succeed in the order given, with
    the deletions last.

    `x-roles` lists the roles that an operation admits. An unknown field is refused and named. A body holds at most
    1 MB, and an array 1,000 entries. Keywords are read in any letter case, a number may stand for text, and null
    leaves an optional field out unless the operation says otherwise. On AWS, calls are signed with SigV4 in place of a key.
servers: [{url: /}]
security: [{key: []}]
tags: [{name: Policies and subjects}, {name: Quota}, {name: Rate limits}, {name: Records and jobs}]

paths:
  /quota/policies:
    put:
      operationId: putPolicies
      tags: [Policies and subjects]
      x-roles: [admin]
      summary: Create or replace policies
      parameters: [$ref: '#/components/parameters/preview']
      requestBody:
        required: true
        content:
          application/json:
            schema:
              anyOf: [{$ref: '#/components/schemas/Policy'}, {type: array, items: {$ref: '#/components/schemas/Policy'}}]
            examples:
              one:
                value: {resource: storage, subjectType: user, limit: 15 GB, mode: soft, ceiling: 110%, grace: 7d}
              several:
                value: [{resource: uploads, subjectType: user, limit: 100, window: hour, counting: exact},
                        {resource: api-calls, subjectType: project, limit: 100000, window: day, timeZone: Europe/Berlin}]
      responses:
        '200':
          description: What was written, with every field spelt out
          content:
            application/json:
              schema: {anyOf: [{$ref: '#/components/schemas/Policy'}, {type: array, items: {$ref: '#/components/schemas/Policy'}}, {$ref: '#/components/schemas/Preview'}]}
        default: {$ref: '#/components/responses/Problem'}
    get:
      operationId: listPolicies
      tags: [Policies and subjects]
      x-roles: [viewer, support, service, admin]
      summary: List policies
      parameters:
        - {name: resource, in: query, schema: {$ref: '#/components/schemas/Resource'}}
        - $ref: '#/components/parameters/next'
      responses:
        '200':
          description: The policies
          content:
            application/json:
              schema: {type: object, properties: {policies: {type: array, items: {$ref: '#/components/schemas/Policy'}}, next: {$ref: '#/components/schemas/Next'}}}
        default: {$ref: '#/components/responses/Problem'}
    delete:
      operationId: deletePolicy
      tags: [Policies and subjects]
      x-roles: [admin]
      summary: Delete a policy
      parameters:
        - {name: resource, in: query, required: true, schema: {$ref: '#/components/schemas/Resource'}, example: uploads}
        - {name: subjectType, in: query, schema: {type: string}, example: user}
        - {name: plan, in: query, schema: {$ref: '#/components/schemas/Text'}}
        - {name: subject, in: query, schema: {$ref: '#/components/schemas/Subject'}}
        - $ref: '#/components/parameters/preview'
      responses:
        '200':
          description: The policy that was deleted
          content:
            application/json:
              schema: {anyOf: [{$ref: '#/components/schemas/Policy'}, {$ref: '#/components/schemas/Preview'}]}
        default: {$ref: '#/components/responses/Problem'}

  /quota/subjects:
    put:
      operationId: putSubjects
      tags: [Policies and subjects]
      x-roles: [service, admin]
      summary: Write subjects
      description: A field that is left out keeps its value, and null clears it. A new parent takes over the usage of levels.
      parameters: [$ref: '#/components/parameters/preview']
      requestBody:
        required: true
        content:
          application/json:
            schema:
              anyOf: [{$ref: '#/components/schemas/Profile'}, {type: array, items: {$ref: '#/components/schemas/Profile'}}, {$ref: '#/components/schemas/SubjectsUnderPolicies'}]
            example: {subject: 'user:ana', parent: 'org:acme', plan: team, email: ana@example.com, anchor: '2027-01-31'}
      responses:
        '200':
          description: The subjects as they now are
          content:
            application/json:
              schema: {anyOf: [{$ref: '#/components/schemas/Profile'}, {type: array, items: {$ref: '#/components/schemas/Profile'}}, {$ref: '#/components/schemas/Preview'}]}
        default: {$ref: '#/components/responses/Problem'}
    get:
      operationId: getSubject
      tags: [Policies and subjects]
      x-roles: [viewer, support, service, admin]
      summary: Read a subject, search for some, or list all
      parameters:
        - {name: subject, in: query, schema: {$ref: '#/components/schemas/Subject'}, example: 'user:ana'}
        - {name: search, in: query, schema: {$ref: '#/components/schemas/Text'}, description: 'The start of an id or an email, in any letter case'}
        - {name: limit, in: query, schema: {type: integer, minimum: 1}, description: The most subjects on a page of a search}
        - $ref: '#/components/parameters/next'
      responses:
        '200':
          description: Its profile, or a page of them. One that was never written is 404 `no-subject`
          content:
            application/json:
              schema: {anyOf: [{$ref: '#/components/schemas/Profile'}, {type: object, properties: {subjects: {type: array, items: {$ref: '#/components/schemas/Profile'}}, next: {$ref: '#/components/schemas/Next'}}}]}
        default: {$ref: '#/components/responses/Problem'}
    delete:
      operationId: deleteSubject
      tags: [Policies and subjects]
      x-roles: [service, admin]
      summary: Erase a subject, with its usage, history, grants and name
      description: Its own rules and policies with a limit of 0 stay, unless the caller has an admin key of the server.
      parameters: [$ref: '#/components/parameters/subject']
      responses:
        '200':
          description: It is gone
          content:
            application/json:
              schema: {type: object, properties: {subject: {$ref: '#/components/schemas/Subject'}, deleted: {type: boolean}}}
        default: {$ref: '#/components/responses/Problem'}

  /quota/subjects/with-blocks:
    delete:
      operationId: deleteSubjectWithBlocks
      tags: [Policies and subjects]
      x-roles: [admin]
      summary: Erase a subject, and also its own rules and policies with a limit of 0
      parameters: [$ref: '#/components/parameters/subject']
      responses:
        '200':
          description: It is gone
          content:
            application/json:
              schema: {type: object, properties: {subject: {$ref: '#/components/schemas/Subject'}, deleted: {type: boolean}}}
        default: {$ref: '#/components/responses/Problem'}

  /quota/grants:
    post:
      operationId: grant
      tags: [Policies and subjects]
      x-roles: [support, admin]
      summary: Raise a subject's limit for a while
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/Grant'}
            example: {id: ticket-4711, subject: 'user:ana', resource: storage, amount: 5 GB, validFor: 30d, reason: Moving house}
      responses:
        '201':
          description: The grant
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Grant'}
        '200':
          description: A repeat of its id
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Grant'}
        default: {$ref: '#/components/responses/Problem'}
    get:
      operationId: listGrants
      tags: [Policies and subjects]
      x-roles: [viewer, support, service, admin]
      summary: List a subject's grants
      parameters: [$ref: '#/components/parameters/subject']
      responses:
        '200':
          description: The grants
          content:
            application/json:
              schema: {type: object, properties: {grants: {type: array, items: {$ref: '#/components/schemas/Grant'}}}}
        default: {$ref: '#/components/responses/Problem'}

  /quota/grants/{id}:
    delete:
      operationId: revokeGrant
      tags: [Policies and subjects]
      x-roles: [support, admin]
      summary: End a grant now
      parameters: [{name: id, in: path, required: true, schema: {$ref: '#/components/schemas/Id'}, example: ticket-4711}]
      responses:
        '200':
          description: The grant that was ended
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Grant'}
        default: {$ref: '#/components/responses/Problem'}

  /quota/credits:
    post:
      operationId: giveCredit
      tags: [Policies and subjects]
      x-roles: [support, service, admin]
      summary: Give a subject a balance that is spent once, after each window's allowance
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/NewCredit'}
            example: {id: order-981, subject: 'user:ana', resource: uploads, amount: 500, validFor: 365d, reason: Top-up}
      responses:
        '201':
          description: The credit
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Credit'}
        '200':
          description: A repeat of its id
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Credit'}
        default: {$ref: '#/components/responses/Problem'}
    get:
      operationId: listCredits
      tags: [Policies and subjects]
      x-roles: [viewer, support, service, admin]
      summary: List a subject's credits that are neither expired nor voided, in the order of spending
      parameters:
        - $ref: '#/components/parameters/subject'
        - {name: resource, in: query, schema: {$ref: '#/components/schemas/Resource'}}
      responses:
        '200':
          description: The credits
          content:
            application/json:
              schema: {type: object, properties: {credits: {type: array, items: {$ref: '#/components/schemas/Credit'}}}}
        default: {$ref: '#/components/responses/Problem'}

  /quota/credits/{id}:
    delete:
      operationId: voidCredit
      tags: [Policies and subjects]
      x-roles: [support, service, admin]
      summary: Void what is left of a credit
      parameters:
        - {name: id, in: path, required: true, schema: {$ref: '#/components/schemas/Id'}, example: order-981}
        - $ref: '#/components/parameters/subject'
      responses:
        '200':
          description: The credit, with nothing remaining
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Credit'}
        default: {$ref: '#/components/responses/Problem'}

  /quota/corrections:
    post:
      operationId: correct
      tags: [Policies and subjects]
      x-roles: [admin]
      summary: Set usage, on the record
      requestBody:
        required: true
        content:
          application/json:
            schema:
              anyOf: [{$ref: '#/components/schemas/Correction'}, {type: array, items: {$ref: '#/components/schemas/Correction'}}]
            example: {subject: 'user:ana', resource: storage, used: 12100000000, reason: Imported, silent: true}
      responses:
        '200':
          description: The standing after each
          content:
            application/json:
              schema: {anyOf: [{$ref: '#/components/schemas/Standings'}, {type: array, items: {$ref: '#/components/schemas/Standings'}}]}
        default: {$ref: '#/components/responses/Problem'}

  /quota/import:
    post:
      operationId: importSubjects
      tags: [Policies and subjects]
      x-roles: [admin]
      summary: Load many subjects and their usage, and notify nobody
      parameters:
        - {name: parentsLater, in: query, schema: {type: boolean}, description: 'Leave out the usage of subjects that have children, and list them in `later`'}
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: array, maxItems: 1000, items: {$ref: '#/components/schemas/ImportRow'}}
            example: [{subject: 'user:dora', parent: 'org:imported', email: dora@example.com, usage: {storage: 12100000000}}]
      responses:
        '200':
          description: All are as given
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Imported'}
              example: {imported: 1, later: {}}
        default: {$ref: '#/components/responses/Problem'}

  /quota/check:
    post:
      operationId: check
      tags: [Quota]
      x-roles: [viewer, support, service, admin]
      summary: Ask whether an amount would fit, and count nothing
      parameters: [$ref: '#/components/parameters/prefer']
      requestBody:
        required: true
        content:
          application/json:
            schema:
              anyOf: [{$ref: '#/components/schemas/Demand'}, {type: array, items: {$ref: '#/components/schemas/Demand'}}]
            examples:
              one:
                value: {subject: 'user:ana', resource: storage, amount: 500000000}
              several:
                value: [{subject: 'user:ana', resource: uploads}, {subject: 'project:p1', resource: api-calls}]
      responses:
        '200': {$ref: '#/components/responses/Decision'}
        default: {$ref: '#/components/responses/Problem'}

  /quota/reserve:
    post:
      operationId: reserve
      tags: [Quota]
      x-roles: [service, admin]
      summary: Hold an amount until it is committed, released or expires
      description: A repeat of an id is 200 with the present status, or 409 once it is released or expired.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf: [{$ref: '#/components/schemas/Demand'}]
              properties: {id: {$ref: '#/components/schemas/Id'}, ttl: {$ref: '#/components/schemas/Duration', description: 15m unless given}}
            examples:
              one:
                value: {id: upload-7, subject: 'user:ana', resource: storage, amount: 500000000, ttl: 15m}
              items:
                value: {id: upload-8, subject: 'user:ana', items: [{resource: storage, amount: 2000}, {resource: uploads, amount: 1}]}
      responses:
        '201': {$ref: '#/components/responses/Reservation'}
        '200': {$ref: '#/components/responses/Reservation'}
        '429': {$ref: '#/components/responses/Refused'}
        default: {$ref: '#/components/responses/Problem'}

  /quota/reservations:
    get:
      operationId: listReservations
      tags: [Quota]
      x-roles: [viewer, support, service, admin]
      summary: List a subject's open reservations
      parameters: [$ref: '#/components/parameters/subject']
      responses:
        '200':
          description: The reservations, and whether there are more
          content:
            application/json:
              schema: {type: object, properties: {reservations: {type: array, items: {$ref: '#/components/schemas/Reservation'}}, more: {type: boolean}}}
        default: {$ref: '#/components/responses/Problem'}

  /quota/reservations/{id}:
    get:
      operationId: getReservation
      tags: [Quota]
      x-roles: [viewer, support, service, admin]
      summary: Read a reservation
      parameters: [{name: id, in: path, required: true, schema: {$ref: '#/components/schemas/Id'}, example: upload-7}]
      responses:
        '200': {$ref: '#/components/responses/Reservation'}
        default: {$ref: '#/components/responses/Problem'}

  /quota/reservations/{id}/extend:
    post:
      operationId: extend
      tags: [Quota]
      x-roles: [service, admin]
      summary: Give a held reservation a new ttl from now, raise what it holds, or both
      parameters: [{name: id, in: path, required: true, schema: {$ref: '#/components/schemas/Id'}, example: upload-7}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              description: The amounts are new totals. One that is no higher than the hold changes nothing
              properties:
                ttl: {$ref: '#/components/schemas/Duration'}
                amount: {$ref: '#/components/schemas/Amount'}
                items: {$ref: '#/components/schemas/Items'}
            example: {ttl: 1h, amount: 600000000}
      responses:
        '200': {$ref: '#/components/responses/Reservation'}
        '429': {$ref: '#/components/responses/Refused'}
        default: {$ref: '#/components/responses/Problem'}

  /quota/reservations/{id}/commit:
    post:
      operationId: commit
      tags: [Quota]
      x-roles: [service, admin]
      summary: Charge a reservation, by default all of it
      parameters: [{name: id, in: path, required: true, schema: {$ref: '#/components/schemas/Id'}, example: upload-7}]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                amount: {$ref: '#/components/schemas/Amount'}
                items: {$ref: '#/components/schemas/Items'}
                force: {type: boolean, description: "For work already done: charge even past the hold, the limit or the expiry"}
            example: {amount: 480000000}
      responses:
        '200': {$ref: '#/components/responses/Reservation'}
        default: {$ref: '#/components/responses/Problem'}

  /quota/reservations/{id}/release:
    post:
      operationId: release
      tags: [Quota]
      x-roles: [service, admin]
      summary: End a reservation without a charge
      parameters: [{name: id, in: path, required: true, schema: {$ref: '#/components/schemas/Id'}, example: upload-8}]
      responses:
        '200': {$ref: '#/components/responses/Reservation'}
        default: {$ref: '#/components/responses/Problem'}

  /quota/consume:
    post:
      operationId: consume
      tags: [Quota]
      x-roles: [service, admin]
      summary: Check and charge in one step
      parameters: [$ref: '#/components/parameters/idempotencyKey', $ref: '#/components/parameters/prefer']
      requestBody:
        required: true
        content:
          application/json:
            schema:
              anyOf: [{$ref: '#/components/schemas/KeyedDemand'}, {type: array, items: {$ref: '#/components/schemas/KeyedDemand'}}]
            example: {subject: 'project:p1', resource: api-calls, amount: 1, idempotencyKey: call-1}
      responses:
        '200': {$ref: '#/components/responses/Decision'}
        '429': {$ref: '#/components/responses/Refused'}
        default: {$ref: '#/components/responses/Problem'}

  /quota/free:
    post:
      operationId: free
      tags: [Quota]
      x-roles: [service, admin]
      summary: Lower a level, or give back a charge in the open window
      parameters: [$ref: '#/components/parameters/idempotencyKey']
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/KeyedDemand'}
            example: {subject: 'user:ana', resource: storage, amount: 80000000, idempotencyKey: delete-3}
      responses:
        '200':
          description: The standing afterwards
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Standings'}
        default: {$ref: '#/components/responses/Problem'}

  /quota/transfer:
    post:
      operationId: transfer
      tags: [Quota]
      x-roles: [service, admin]
      summary: Move a level's usage to another subject, all or nothing
      parameters: [$ref: '#/components/parameters/idempotencyKey']
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/Transfer'}
            example: {from: 'user:ana', to: 'user:ben', resource: storage, amount: 1000000, idempotencyKey: hand-over-4}
      responses:
        '200':
          description: The standings of both afterwards
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Transferred'}
        '429': {$ref: '#/components/responses/Refused'}
        default: {$ref: '#/components/responses/Problem'}

  /quota/events:
    post:
      operationId: recordEvents
      tags: [Quota]
      x-roles: [service, admin]
      summary: Count work that was already served, even past the limit
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: array, items: {$ref: '#/components/schemas/Event'}}
            example: [{id: batch-1, subject: 'project:p1', resource: api-calls, amount: 250}]
          application/cloudevents+json:
            schema: {$ref: '#/components/schemas/CloudEvent'}
          application/cloudevents-batch+json:
            schema: {type: array, items: {$ref: '#/components/schemas/CloudEvent'}}
      responses:
        '202':
          description: What became of the events
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Recorded'}
        default: {$ref: '#/components/responses/Problem'}

  /quota/usage:
    get:
      operationId: usage
      tags: [Quota]
      x-roles: [viewer, support, service, admin]
      summary: Read a subject's standing for each resource
      parameters: [$ref: '#/components/parameters/subject']
      responses:
        '200':
          description: The standings
          content:
            application/json:
              schema:
                type: object
                properties:
                  subject: {$ref: '#/components/schemas/Subject'}
                  degraded: {type: boolean}
                  usage: {type: array, items: {$ref: '#/components/schemas/Standing'}}
                  terms:
                    description: For each standing, in the same order
                    type: array
                    items:
                      type: object
                      properties:
                        resource: {$ref: '#/components/schemas/Resource'}
                        counting: {type: string, enum: [exact, fast]}
                        mode: {type: [string, 'null'], description: '`hard` or `soft`, and null with no policy of its own'}
                        ceiling: {type: [integer, 'null'], format: int64, description: What usage may grow to during grace}
                        shadow: {type: boolean, description: "The standing's limit is a shadow policy's"}
                        shadowBound: {type: [integer, 'null'], format: int64, description: What a shadow policy would let usage grow to}
        default: {$ref: '#/components/responses/Problem'}

  /quota/history:
    get:
      operationId: history
      tags: [Quota]
      x-roles: [viewer, support, service, admin]
      summary: Read past usage, as of the last flush
      parameters:
        - $ref: '#/components/parameters/subject'
        - {name: resource, in: query, required: true, schema: {$ref: '#/components/schemas/Resource'}, example: storage}
        - {name: from, in: query, schema: {$ref: '#/components/schemas/Instant'}, example: '2026-01-01T00:00:00Z'}
        - {name: to, in: query, schema: {$ref: '#/components/schemas/Instant'}}
        - $ref: '#/components/parameters/next'
        - $ref: '#/components/parameters/limit'
      responses:
        '200':
          description: One point for each window, or for each day on which a level changed
          content:
            application/json:
              schema: {type: object, properties: {history: {type: array, items: {$ref: '#/components/schemas/Point'}}, next: {$ref: '#/components/schemas/Next'}}}
            text/csv: {schema: {type: string}}
        default: {$ref: '#/components/responses/Problem'}

  /quota/report:
    get:
      operationId: report
      tags: [Quota]
      x-roles: [viewer, support, service, admin]
      summary: List a resource's accounts, largest first
      parameters:
        - {name: resource, in: query, required: true, schema: {$ref: '#/components/schemas/Resource'}, example: storage}
        - {name: type, in: query, schema: {type: string}, example: user}
        - {name: parent, in: query, schema: {$ref: '#/components/schemas/Subject'}}
        - {name: over, in: query, schema: {type: number, minimum: 0}, example: 80, description: Only those that have reached this percentage of their limit}
        - {name: at, in: query, schema: {$ref: '#/components/schemas/Instant'}, description: An instant in a past window}
        - {name: order, in: query, schema: {type: string, enum: [used, share], default: used}, example: share}
        - $ref: '#/components/parameters/next'
        - $ref: '#/components/parameters/limit'
      responses:
        '200':
          description: A page, which a filter may leave short. With no `limit`, a server sends the whole CSV
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Report'}
            text/csv: {schema: {type: string}}
        default: {$ref: '#/components/responses/Problem'}

  /rate-domains:
    put:
      operationId: putDomain
      tags: [Rate limits]
      x-roles: [admin]
      summary: Create or replace a domain for Envoy (server only)
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/Domain'}
            example: {domain: edge, descriptors: [{key: api_key, rate_limit: {unit: minute, requests_per_unit: 600}}]}
      responses:
        '200':
          description: What was written
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Domain'}
        default: {$ref: '#/components/responses/Problem'}
    get:
      operationId: listDomains
      tags: [Rate limits]
      x-roles: [viewer, support, service, admin]
      summary: List Envoy's domains (server only)
      responses:
        '200':
          description: All of them
          content:
            application/json:
              schema: {type: object, properties: {domains: {type: array, items: {$ref: '#/components/schemas/Domain'}}, next: {$ref: '#/components/schemas/Next'}}}
        default: {$ref: '#/components/responses/Problem'}
    delete:
      operationId: deleteDomain
      tags: [Rate limits]
      x-roles: [admin]
      summary: Delete a domain (server only)
      parameters:
        - {name: domain, in: query, required: true, schema: {$ref: '#/components/schemas/Text'}, example: edge}
      responses:
        '200':
          description: The domain that was deleted
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Domain'}
        default: {$ref: '#/components/responses/Problem'}

  /json:
    post:
      operationId: shouldRateLimit
      tags: [Rate limits]
      x-roles: [service, admin]
      summary: Envoy's ShouldRateLimit, in proto3 JSON (server only)
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [domain, descriptors]
              properties:
                domain: {type: string}
                descriptors: {type: array, minItems: 1, maxItems: 256, items: {type: object, additionalProperties: true}, description: 'Each has entries, a list of key and value; and may have limit, hitsAddend and isNegativeHits'}
                hitsAddend: {type: integer, description: For each descriptor that gives none. 0 means 1}
            example: {domain: edge, descriptors: [{entries: [{key: api_key, value: ana}], hitsAddend: 1}]}
      responses:
        '200':
          description: The request may pass
          content:
            application/json:
              schema: {$ref: '#/components/schemas/EnvoyAnswer'}
        '429':
          description: It is over its limit
          content:
            application/json:
              schema: {$ref: '#/components/schemas/EnvoyAnswer'}
        default: {$ref: '#/components/responses/Problem'}

  /rate-rules:
    put:
      operationId: putRateRules
      tags: [Rate limits]
      x-roles: [admin]
      summary: Create or replace rate rules
      requestBody:
        required: true
        content:
          application/json:
            schema:
              anyOf: [{$ref: '#/components/schemas/RateRule'}, {type: array, items: {$ref: '#/components/schemas/RateRule'}}]
            example: {api: search, limits: [{limit: 600, per: 1m}, {limit: 20, per: 1s, algorithm: token-bucket, burst: 50}]}
      responses:
        '200':
          description: What was written, with every field spelt out
          content:
            application/json:
              schema: {anyOf: [{$ref: '#/components/schemas/RateRule'}, {type: array, items: {$ref: '#/components/schemas/RateRule'}}]}
        default: {$ref: '#/components/responses/Problem'}
    get:
      operationId: listRateRules
      tags: [Rate limits]
      x-roles: [viewer, support, service, admin]
      summary: List rate rules
      parameters:
        - {name: api, in: query, schema: {$ref: '#/components/schemas/Text'}}
        - {name: by, in: query, schema: {$ref: '#/components/schemas/By'}}
        - {name: plan, in: query, schema: {$ref: '#/components/schemas/Text'}}
        - $ref: '#/components/parameters/user'
        - $ref: '#/components/parameters/caller'
        - $ref: '#/components/parameters/ip'
        - $ref: '#/components/parameters/labels'
      responses:
        '200':
          description: The rules that match
          content:
            application/json:
              schema: {type: object, properties: {rules: {type: array, items: {$ref: '#/components/schemas/RateRule'}}, next: {$ref: '#/components/schemas/Next'}}}
        default: {$ref: '#/components/responses/Problem'}
    delete:
      operationId: deleteRateRule
      tags: [Rate limits]
      x-roles: [admin]
      summary: Delete a rate rule
      parameters:
        - {name: api, in: query, required: true, schema: {$ref: '#/components/schemas/Text'}, example: search}
        - {name: by, in: query, schema: {$ref: '#/components/schemas/By'}}
        - {name: plan, in: query, schema: {$ref: '#/components/schemas/Text'}}
        - $ref: '#/components/parameters/user'
        - $ref: '#/components/parameters/caller'
        - $ref: '#/components/parameters/ip'
        - $ref: '#/components/parameters/labels'
      responses:
        '200':
          description: The rule that was deleted
          content:
            application/json:
              schema: {$ref: '#/components/schemas/RateRule'}
        default: {$ref: '#/components/responses/Problem'}

  /rateLimit/{user}/{api}:
    get:
      operationId: rateLimitByPath
      tags: [Rate limits]
      x-roles: [service, admin]
      summary: Count a user's request to an API
      parameters:
        - {name: user, in: path, required: true, schema: {type: string}, example: ana}
        - {name: api, in: path, required: true, schema: {type: string}, example: search}
        - $ref: '#/components/parameters/ip'
        - $ref: '#/components/parameters/labels'
        - $ref: '#/components/parameters/cost'
        - $ref: '#/components/parameters/force'
      responses:
        '200': {$ref: '#/components/responses/Verdict'}
        '429': {$ref: '#/components/responses/Throttled'}
        default: {$ref: '#/components/responses/Problem'}
    delete:
      operationId: resetCallerByPath
      tags: [Rate limits]
      x-roles: [support, admin]
      summary: Forget what a user has spent on an API
      parameters:
        - {name: user, in: path, required: true, schema: {type: string}, example: ana}
        - {name: api, in: path, required: true, schema: {type: string}, example: search}
        - $ref: '#/components/parameters/ip'
        - $ref: '#/components/parameters/labels'
      responses:
        '200': {$ref: '#/components/responses/Reset'}
        default: {$ref: '#/components/responses/Problem'}

  /rateLimit:
    get:
      operationId: rateLimit
      tags: [Rate limits]
      x-roles: [service, admin]
      summary: Count a request by subject or user, else by ip, else by the address that asks
      description: On a server any role may ask with `cost=0`.
      parameters:
        - {name: ip, in: query, schema: {type: string}, example: '2001:db8::7'}
        - $ref: '#/components/parameters/user'
        - $ref: '#/components/parameters/caller'
        - $ref: '#/components/parameters/api'
        - $ref: '#/components/parameters/labels'
        - $ref: '#/components/parameters/cost'
        - $ref: '#/components/parameters/force'
      responses:
        '200': {$ref: '#/components/responses/Verdict'}
        '429': {$ref: '#/components/responses/Throttled'}
        default: {$ref: '#/components/responses/Problem'}
    post:
      operationId: rateLimitMany
      tags: [Rate limits]
      x-roles: [service, admin]
      summary: Count one request, as GET does, or several, each decided by itself
      parameters: [$ref: '#/components/parameters/prefer']
      requestBody:
        required: true
        content:
          application/json:
            schema: {anyOf: [{$ref: '#/components/schemas/Call'}, {type: array, items: {$ref: '#/components/schemas/Call'}}]}
            example: [{user: ana, api: search, cost: 2}, {ip: 192.0.2.7, api: search}]
      responses:
        '200':
          description: The verdicts, in order
          content:
            application/json:
              schema:
                anyOf:
                  - $ref: '#/components/schemas/Verdict'
                  - {type: array, items: {anyOf: [{$ref: '#/components/schemas/Verdict'}, {$ref: '#/components/schemas/Problem'}]}}
        '429': {$ref: '#/components/responses/Throttled'}
        default: {$ref: '#/components/responses/Problem'}
    delete:
      operationId: resetCaller
      tags: [Rate limits]
      x-roles: [support, admin]
      summary: Forget what a subject, an address or a label's value has spent on an API
      parameters:
        - {name: ip, in: query, schema: {type: string}, example: 192.0.2.7}
        - $ref: '#/components/parameters/user'
        - $ref: '#/components/parameters/caller'
        - $ref: '#/components/parameters/api'
        - $ref: '#/components/parameters/labels'
      responses:
        '200': {$ref: '#/components/responses/Reset'}
        default: {$ref: '#/components/responses/Problem'}

  /rateLimit/look:
    get:
      operationId: lookAtRate
      tags: [Rate limits]
      x-roles: [viewer, support, service, admin]
      summary: Read where a caller stands, and spend nothing
      parameters:
        - {name: cost, in: query, required: true, schema: {const: 0}, example: 0}
        - $ref: '#/components/parameters/user'
        - $ref: '#/components/parameters/caller'
        - $ref: '#/components/parameters/ip'
        - $ref: '#/components/parameters/api'
        - $ref: '#/components/parameters/labels'
      responses:
        '200': {$ref: '#/components/responses/Verdict'}
        default: {$ref: '#/components/responses/Problem'}

  /rateLimit/reserve:
    post:
      operationId: reserveRate
      tags: [Rate limits]
      x-roles: [service, admin]
      summary: Count an estimate, and hold a slot of each concurrency limit
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf: [{$ref: '#/components/schemas/Call'}]
              properties:
                ttl: {$ref: '#/components/schemas/Duration', description: 60s unless given}
                id: {$ref: '#/components/schemas/Id'}
                lease: {type: boolean, description: 'Asks for up to `cost`, to hand out for a moment. Without one the answer is 429 `no-lease`'}
            examples:
              estimate: {value: {user: ana, api: search, cost: 5, id: call-7}}
              slot: {value: {subject: "key:7", api: search, ttl: 10m, id: call-8}}
      responses:
        '201': {$ref: '#/components/responses/RateReservation'}
        '200': {$ref: '#/components/responses/RateReservation'}
        '429': {$ref: '#/components/responses/Throttled'}
        default: {$ref: '#/components/responses/Problem'}

  /rateLimit/reservations/{id}/extend:
    post:
      operationId: extendRate
      tags: [Rate limits]
      x-roles: [service, admin]
      summary: Set the deadline anew, counted from now
      parameters:
        - {name: id, in: path, required: true, schema: {$ref: '#/components/schemas/Id'}, example: call-7}
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [ttl], properties: {ttl: {$ref: '#/components/schemas/Duration'}}}
            example: {ttl: 5m}
      responses:
        '200': {$ref: '#/components/responses/RateReservation'}
        default: {$ref: '#/components/responses/Problem'}

  /rateLimit/reservations/{id}/commit:
    post:
      operationId: commitRate
      tags: [Rate limits]
      x-roles: [service, admin]
      summary: Settle the real cost, and free the slots
      parameters:
        - {name: id, in: path, required: true, schema: {$ref: '#/components/schemas/Id'}, example: call-7}
      requestBody:
        content:
          application/json:
            schema: {type: object, properties: {cost: {$ref: '#/components/schemas/Amount', description: The estimate unless given}}}
            example: {cost: 3}
      responses:
        '200': {$ref: '#/components/responses/RateReservation'}
        default: {$ref: '#/components/responses/Problem'}

  /rateLimit/reservations/{id}/release:
    post:
      operationId: releaseRate
      tags: [Rate limits]
      x-roles: [service, admin]
      summary: Give the estimate back, and free the slots
      parameters:
        - {name: id, in: path, required: true, schema: {$ref: '#/components/schemas/Id'}, example: call-8}
      responses:
        '200': {$ref: '#/components/responses/RateReservation'}
        default: {$ref: '#/components/responses/Problem'}

  /rate-activity:
    get:
      operationId: rateActivity
      tags: [Rate limits]
      x-roles: [viewer, support, service, admin]
      summary: List the callers of the last hour that were refused most, and that called most
      parameters:
        - {name: api, in: query, schema: {$ref: '#/components/schemas/Text'}, example: search}
      responses:
        '200':
          description: Up to 100 of each, largest first. The counts are approximate
          content:
            application/json:
              schema: {type: object, properties: {throttled: {$ref: '#/components/schemas/Callers'}, busiest: {$ref: '#/components/schemas/Callers'}}}
        default: {$ref: '#/components/responses/Problem'}

  /forward-auth:
    get:
      operationId: forwardAuth
      tags: [Rate limits]
      x-roles: [service, admin]
      summary: Count a request that a proxy is about to pass on
      description: The caller, the API and labels come from the headers that the RATION_FORWARD_ settings name.
      security: [{key: []}, {proxyKey: []}]
      parameters:
        - $ref: '#/components/parameters/labels'
        - $ref: '#/components/parameters/api'
        - $ref: '#/components/parameters/cost'
      responses:
        '200': {$ref: '#/components/responses/Verdict'}
        '429': {$ref: '#/components/responses/Throttled'}
        default: {$ref: '#/components/responses/Problem'}

  /jobs/{name}:
    post:
      operationId: runJob
      tags: [Records and jobs]
      x-roles: [admin]
      summary: Run a job now
      description: The run waits for shards that other workers hold, so `done` means that all that was due is done.
      parameters:
        - {name: name, in: path, required: true, schema: {enum: [flush, expire, rollover, reconcile, notify]}, example: expire}
      requestBody:
        content:
          application/json:
            schema:
              type: object
              description: Only for reconcile
              properties: {dryRun: {type: boolean}, approve: {type: boolean}, silent: {type: boolean}}
            example: {}
      responses:
        '200':
          description: What it did
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Run'}
        '202':
          description: On AWS, the job was started
          content:
            application/json:
              schema: {type: object, additionalProperties: true}
        default: {$ref: '#/components/responses/Problem'}

  /jobs:
    get:
      operationId: listJobs
      tags: [Records and jobs]
      x-roles: [viewer, support, service, admin]
      summary: Read each job's last run, and the backlogs
      responses:
        '200':
          description: The runs
          content:
            application/json:
              schema:
                type: object
                properties:
                  jobs: {type: array, items: {$ref: '#/components/schemas/Run'}}
                  backlogSeconds:
                    description: By job, the age of its oldest due item. Left out for reconcile, and for a job whose store is down
                    type: object
                    additionalProperties: {type: integer, minimum: 0}
                  overdue: {type: array, items: {type: string}, description: 'The jobs, other than reconcile, that have not run for three minutes'}
                  redis: {type: string, enum: [up, down]}
                  failingChannels:
                    description: Those on which a send failed in the last run that sent anything
                    type: array
                    items: {properties: {channel: {type: string}, error: {type: string}, since: {$ref: '#/components/schemas/Instant'}}}
        default: {$ref: '#/components/responses/Problem'}

  /backup:
    get:
      operationId: backup
      tags: [Records and jobs]
      x-roles: [admin]
      summary: Stream one consistent copy of a server's embedded table
      description: >-
        Fast counts are flushed first. A failure after the first byte breaks the connection. The answer is 409
        `not-embedded` on DynamoDB, and 409 `in-progress` while another backup is being taken.
      responses:
        '200':
          description: The file that `scripts/run --restore` takes
          content:
            application/gzip: {}
        default: {$ref: '#/components/responses/Problem'}

  /keys:
    post:
      operationId: makeKey
      tags: [Records and jobs]
      x-roles: [admin]
      summary: Make a key (server only)
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/NewKey'}
            example: {name: uploads, role: service, validFor: 90d, resources: [storage], apis: ['/uploads/*']}
      responses:
        '201':
          description: With `key`, which is never shown again
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Key'}
        default: {$ref: '#/components/responses/Problem'}
    get:
      operationId: listKeys
      tags: [Records and jobs]
      x-roles: [admin]
      summary: List the keys that were made here (server only)
      responses:
        '200':
          description: All of them, oldest first
          content:
            application/json:
              schema: {type: object, properties: {keys: {type: array, items: {$ref: '#/components/schemas/Key'}}, next: {$ref: '#/components/schemas/Next'}}}
        default: {$ref: '#/components/responses/Problem'}

  /keys/{id}:
    delete:
      operationId: revokeKey
      tags: [Records and jobs]
      x-roles: [admin]
      summary: Revoke a key, on every server within a second (server only)
      parameters: [{name: id, in: path, required: true, schema: {$ref: '#/components/schemas/Id'}}]
      responses:
        '200':
          description: The key that was revoked
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Key'}
        default: {$ref: '#/components/responses/Problem'}

  /audit:
    get:
      operationId: audit
      tags: [Records and jobs]
      x-roles: [viewer, support, service, admin]
      summary: List changes, newest first
      parameters:
        - {name: subject, in: query, schema: {$ref: '#/components/schemas/Subject'}, example: 'user:ana'}
        - {name: kind, in: query, schema: {type: string}, example: subject}
        - {name: actor, in: query, schema: {$ref: '#/components/schemas/Text'}}
        - {name: from, in: query, schema: {$ref: '#/components/schemas/Instant'}, example: '2026-01-01T00:00:00Z'}
        - {name: to, in: query, schema: {$ref: '#/components/schemas/Instant'}}
        - $ref: '#/components/parameters/next'
      responses:
        '200':
          description: The changes
          content:
            application/json:
              schema: {type: object, properties: {audit: {type: array, items: {$ref: '#/components/schemas/Change'}}, next: {$ref: '#/components/schemas/Next'}}}
        default: {$ref: '#/components/responses/Problem'}

  /quota/notifications:
    get:
      operationId: listNotifications
      tags: [Records and jobs]
      x-roles: [viewer, support, service, admin]
      summary: List a subject's notifications, newest first
      parameters:
        - $ref: '#/components/parameters/subject'
        - $ref: '#/components/parameters/next'
        - $ref: '#/components/parameters/limit'
      responses:
        '200':
          description: The notifications
          content:
            application/json:
              schema: {type: object, properties: {notifications: {type: array, items: {$ref: '#/components/schemas/Notification'}}, next: {$ref: '#/components/schemas/Next'}}}
        default: {$ref: '#/components/responses/Problem'}

  /undelivered:
    get:
      operationId: listUndelivered
      tags: [Records and jobs]
      x-roles: [viewer, support, service, admin]
      summary: List the deliveries that were given up
      parameters:
        - $ref: '#/components/parameters/next'
        - $ref: '#/components/parameters/limit'
      responses:
        '200':
          description: The deliveries
          content:
            application/json:
              schema: {type: object, properties: {undelivered: {type: array, items: {$ref: '#/components/schemas/Undelivered'}}, next: {$ref: '#/components/schemas/Next'}}}
        default: {$ref: '#/components/responses/Problem'}

  /undelivered/resend:
    post:
      operationId: resend
      tags: [Records and jobs]
      x-roles: [admin]
      summary: Try given-up deliveries again, by default all
      requestBody:
        content:
          application/json:
            schema: {type: object, properties: {id: {$ref: '#/components/schemas/Id'}, channel: {$ref: '#/components/schemas/Id', description: Its name}, subject: {$ref: '#/components/schemas/Subject'}}}
            example: {subject: 'user:ana'}
      responses:
        '200':
          description: How many were queued, and whether that was all
          content:
            application/json:
              schema: {type: object, properties: {queued: {type: integer}, finished: {type: boolean}}}
        default: {$ref: '#/components/responses/Problem'}

  /reconciliation:
    get:
      operationId: reconciliation
      tags: [Records and jobs]
      x-roles: [viewer, support, service, admin]
      summary: Read the last reconciliation and the drifts that it found
      parameters:
        - {name: dryRun, in: query, schema: {type: boolean}}
        - $ref: '#/components/parameters/next'
        - $ref: '#/components/parameters/limit'
      responses:
        '200':
          description: The run, or null if there has been none
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Reconciliation'}
        default: {$ref: '#/components/responses/Problem'}

components:
  securitySchemes:
    key: {type: http, scheme: bearer}
    proxyKey: {type: apiKey, in: header, name: X-Ration-Key}

  parameters:
    subject: {name: subject, in: query, required: true, schema: {$ref: '#/components/schemas/Subject'}, example: 'user:ana'}
    preview: {name: preview, in: query, schema: {type: boolean}, description: 'Change nothing, and answer with the accounts that would newly be over their limit'}
    next: {name: next, in: query, schema: {type: string, minLength: 1}, description: The `next` of the page before}
    limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000}, example: 50, description: The most entries on a page}
    api: {name: api, in: query, schema: {type: string, default: '*'}, example: search}
    cost: {name: cost, in: query, schema: {type: integer, minimum: 0, default: 1}, example: 1, description: 0 only looks}
    user: {name: user, in: query, schema: {type: string}, description: 'Short for the subject `user:ID`'}
    caller: {name: subject, in: query, schema: {$ref: '#/components/schemas/Subject'}}
    ip: {name: ip, in: query, schema: {type: string}}
    labels: {name: label, in: query, style: form, explode: true, schema: {type: object, maxProperties: 8, propertyNames: {pattern: '^label\.[A-Za-z0-9._:-]{1,64}$'}, additionalProperties: {type: string}}, description: 'Each as `label.NAME=VALUE`'}
    force: {name: force, in: query, schema: {type: boolean}, description: Count it past the limit}
    prefer: {name: Prefer, in: header, schema: {type: string}, description: 'With `shared`, the entries of an array come from separate callers: a bad one fails only itself, they are in no order, and a quota decision that allows has only `standings`'}
    idempotencyKey: {name: Idempotency-Key, in: header, schema: {$ref: '#/components/schemas/Id'}, description: In place of `idempotencyKey`}

  headers:
    Retry-After: {schema: {type: integer}, description: Seconds to wait}
    RateLimit: {schema: {type: string}, example: '"minute";r=412;t=23'}
    RateLimit-Policy: {schema: {type: string}, example: '"minute";q=600;w=60'}

  responses:
    Problem:
      description: An error. An outage is 503 with Retry-After; repeat the request with the same id
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          example: {title: Bad Request, status: 400, code: invalid, field: amount, detail: 'amount: is required'}
    Refused:
      description: '`quota-exceeded`, with the standing of the account that refused. Nothing was counted'
      headers:
        RateLimit: {$ref: '#/components/headers/RateLimit'}
        RateLimit-Policy: {$ref: '#/components/headers/RateLimit-Policy'}
      content:
        application/problem+json:
          schema: {allOf: [{$ref: '#/components/schemas/Problem'}, {$ref: '#/components/schemas/Decision'}]}
          example: {status: 429, code: quota-exceeded, allowed: false, shortfall: 3, subject: 'org:acme', resource: uploads, available: 2}
    Decision:
      description: The decision, or for an array one for each entry, in order. A single consume of what is limited has the headers
      headers:
        RateLimit: {$ref: '#/components/headers/RateLimit'}
        RateLimit-Policy: {$ref: '#/components/headers/RateLimit-Policy'}
      content:
        application/json:
          schema:
            anyOf: [{$ref: '#/components/schemas/Decision'}, {type: array, items: {anyOf: [{$ref: '#/components/schemas/Decision'}, {$ref: '#/components/schemas/Problem'}]}}]
          example: {allowed: true, subject: 'user:ana', resource: storage, limit: 15000000000, used: 12100000000, state: within}
    Reservation:
      description: The reservation. A change comes with the standing after it
      content:
        application/json:
          schema: {allOf: [{$ref: '#/components/schemas/Reservation'}, {$ref: '#/components/schemas/Decision'}]}
          example: {id: upload-7, status: held, amount: 500000000, expiresAt: '2027-03-01T09:15:00Z', subject: 'user:ana'}
    Verdict:
      description: Let the request through
      headers:
        RateLimit: {$ref: '#/components/headers/RateLimit'}
        RateLimit-Policy: {$ref: '#/components/headers/RateLimit-Policy'}
      content:
        application/json:
          schema: {$ref: '#/components/schemas/Verdict'}
          example: {allowed: true, limit: 600, remaining: 412, retryAfter: 0}
    RateReservation:
      description: The reservation. When it is taken, also the verdict and its headers
      content:
        application/json:
          schema:
            allOf: [{$ref: '#/components/schemas/Verdict'}]
            properties:
              id: {$ref: '#/components/schemas/Id'}
              status: {enum: [held, committed, released, expired]}
              cost: {$ref: '#/components/schemas/Amount', description: 'The estimate, what a lease grants, or the real cost'}
              expiresAt: {$ref: '#/components/schemas/Instant'}
              usableMillis: {type: integer, description: 'How long a lease may be handed out, counted from when it was asked for'}
    Reset:
      description: The `by` of each count that was forgotten
      content:
        application/json:
          schema: {type: object, properties: {reset: {type: array, items: {type: string}}}}
    Throttled:
      description: Throttle the request. Nothing was spent
      headers:
        Retry-After: {$ref: '#/components/headers/Retry-After'}
        RateLimit: {$ref: '#/components/headers/RateLimit'}
        RateLimit-Policy: {$ref: '#/components/headers/RateLimit-Policy'}
      content:
        application/problem+json:
          schema: {allOf: [{$ref: '#/components/schemas/Problem'}, {$ref: '#/components/schemas/Verdict'}]}
          example: {status: 429, code: rate-limited, allowed: false, limit: 600, remaining: 0, retryAfter: 23}

  schemas:
    Subject: {type: string, pattern: '^[a-z][a-z0-9-]{0,63}:[^\x00-\x1F\x7F-\x9F]+$', description: 'type:id. The id is case-sensitive text of up to 256 bytes'}
    Resource: {type: string, pattern: '^[A-Za-z0-9][A-Za-z0-9._:-]{0,63}$'}
    Text: {type: string, pattern: '^[^\x00-\x1F\x7F-\x9F]+$'}
    Id: {type: string, pattern: '^[A-Za-z0-9._:-]{1,128}$', description: The same id with the same content takes effect once}
    Amount: {type: integer, format: int64, minimum: 0, maximum: 9007199254740991, description: Base units}
    Bound: {type: [integer, 'null'], format: int64, description: Null when there is no limit}
    Size: {type: [integer, string], description: 'An amount, or a size such as "15 GB", "15 GiB" or "15Gi"'}
    Duration: {type: [number, string], description: 'Seconds, "90s", "15m", "7 days" or ISO 8601'}
    Instant: {type: string, format: date-time}
    InstantOrNull: {type: [string, 'null'], format: date-time}
    Next: {type: [string, 'null'], description: 'The token of the next page, or null on the last'}
    Unit: {enum: [count, bytes]}
    Problem:
      type: object
      required: [status, code]
      properties: {title: {type: string}, status: {type: integer}, code: {type: string}, detail: {type: string}, field: {type: string}}
    Policy:
      type: object
      description: For a `subjectType`, a `subjectType` on a `plan`, or one `subject`. The narrowest applies. It takes any `timeZone`, `mode`, `grace`, `thresholds` or percentage `ceiling` that it leaves out from the next wider real policy, and is listed without them
      required: [resource, limit]
      properties:
        resource: {$ref: '#/components/schemas/Resource'}
        subjectType: {type: string}
        plan: {$ref: '#/components/schemas/Text'}
        subject: {$ref: '#/components/schemas/Subject'}
        limit: {$ref: '#/components/schemas/Size', description: Or "unlimited"}
        window: {type: [string, number], description: 'none, hour, day, week, month, year or a duration. Shared by the resource''s policies'}
        counting: {enum: [exact, fast], description: 'fast needs a window, and is the default with one'}
        unit: {$ref: '#/components/schemas/Unit'}
        timeZone: {type: string, description: 'Inherited, or UTC. Only with a window'}
        mode: {enum: [hard, soft], description: 'Inherited, or hard'}
        ceiling: {$ref: '#/components/schemas/Size', description: 'For mode soft. May be a share of the limit. Inherited if it is one, or "110%"'}
        grace: {$ref: '#/components/schemas/Duration', description: 'Inherited, or 7d'}
        thresholds: {type: array, items: {type: integer}, description: 'Inherited, or 80 and 100'}
        shadow: {type: boolean, description: 'Count, but refuse nothing and notify nobody. The next wider real policy still binds'}
        version: {$ref: '#/components/schemas/Version'}
    Version: {type: integer, format: int64, minimum: 0, description: 'Changes with each change. A PUT that gives one fails with 409 `changed` unless it is current; 0 means only if new'}
    NewKey:
      type: object
      description: A key with `resources` or `apis` sees and changes only those, and a list that it lacks is empty
      required: [name, role]
      properties:
        name: {type: string, description: What the audit shows}
        role: {enum: [viewer, support, service, admin]}
        validFor: {$ref: '#/components/schemas/Duration'}
        resources: {type: array, maxItems: 32, items: {$ref: '#/components/schemas/Text'}, description: Each may end in `*`}
        apis: {type: array, maxItems: 32, items: {$ref: '#/components/schemas/Text'}, description: Each may end in `*`. Envoy's domains count as APIs}
    Key:
      type: object
      properties:
        id: {type: string}
        name: {type: string}
        role: {enum: [viewer, support, service, admin]}
        resources: {type: [array, 'null'], items: {type: string}, description: Null for a key with no limits}
        apis: {type: [array, 'null'], items: {type: string}}
        createdAt: {type: string, format: date-time}
        expiresAt: {type: [string, 'null'], format: date-time}
        key: {type: string, description: Only when it is made}
    Profile:
      type: object
      required: [subject]
      properties:
        subject: {$ref: '#/components/schemas/Subject'}
        parent: {type: [string, 'null']}
        plan: {type: [string, 'null'], minLength: 1, description: 'With none, that of the nearest ancestor applies'}
        email: {type: [string, 'null'], minLength: 1}
        anchor: {type: [string, 'null'], format: date, description: 'Weeks, months, years and durations of an hour or more are counted from this date'}
        restart: {type: boolean, writeOnly: true, description: 'With `anchor`: ends the open months now and starts new ones, once for that anchor'}
    Grant:
      type: object
      description: Give `validUntil` or `validFor`
      required: [subject, resource, amount, reason]
      properties:
        id: {$ref: '#/components/schemas/Id'}
        subject: {$ref: '#/components/schemas/Subject'}
        resource: {$ref: '#/components/schemas/Resource'}
        amount: {$ref: '#/components/schemas/Size'}
        validUntil: {$ref: '#/components/schemas/Instant'}
        validFor: {$ref: '#/components/schemas/Duration', writeOnly: true}
        reason: {type: string}
    NewCredit:
      type: object
      description: With neither `validUntil` nor `validFor` it never expires
      required: [subject, resource, amount, reason]
      properties:
        id: {$ref: '#/components/schemas/Id'}
        subject: {$ref: '#/components/schemas/Subject'}
        resource: {$ref: '#/components/schemas/Resource', description: 'Counted exactly, with a window'}
        amount: {$ref: '#/components/schemas/Size'}
        validUntil: {$ref: '#/components/schemas/Instant'}
        validFor: {$ref: '#/components/schemas/Duration'}
        reason: {type: string}
    Credit:
      type: object
      properties:
        id: {$ref: '#/components/schemas/Id'}
        subject: {$ref: '#/components/schemas/Subject'}
        resource: {$ref: '#/components/schemas/Resource'}
        amount: {$ref: '#/components/schemas/Amount'}
        validUntil: {$ref: '#/components/schemas/InstantOrNull'}
        reason: {type: string}
        used: {$ref: '#/components/schemas/Amount'}
        reserved: {$ref: '#/components/schemas/Amount'}
        remaining: {$ref: '#/components/schemas/Amount', description: What is left to spend}
    ImportRow:
      type: object
      required: [subject]
      additionalProperties: false
      properties:
        subject: {$ref: '#/components/schemas/Subject'}
        parent: {type: [string, 'null']}
        plan: {type: [string, 'null'], minLength: 1}
        email: {type: [string, 'null'], minLength: 1}
        anchor: {type: [string, 'null'], format: date}
        usage: {type: object, additionalProperties: {$ref: '#/components/schemas/Amount'}, description: 'By resource, with that of its descendants'}
    SubjectsUnderPolicies:
      type: object
      description: Only for a preview, which then supposes that the policies have been put first
      required: [subjects, policies]
      properties:
        subjects: {type: array, items: {$ref: '#/components/schemas/Profile'}}
        policies: {type: array, items: {$ref: '#/components/schemas/Policy'}}
    Imported:
      type: object
      properties:
        imported: {type: integer}
        later: {type: object, additionalProperties: {type: integer}, description: 'The parents whose usage was left out, each with how many ancestors it has'}
    Correction:
      type: object
      required: [subject, resource, used, reason]
      properties:
        subject: {$ref: '#/components/schemas/Subject'}
        resource: {$ref: '#/components/schemas/Resource'}
        used: {$ref: '#/components/schemas/Amount'}
        reason: {type: string}
        silent: {type: boolean, description: Send no notifications}
    Items:
      type: array
      description: In place of one resource and amount. They pass or fail together
      minItems: 1
      maxItems: 8
      items: {type: object, required: [resource], properties: {resource: {$ref: '#/components/schemas/Resource'}, amount: {$ref: '#/components/schemas/Amount'}}}
    Demand:
      type: object
      required: [subject]
      properties:
        subject: {$ref: '#/components/schemas/Subject'}
        resource: {$ref: '#/components/schemas/Resource'}
        amount: {$ref: '#/components/schemas/Amount'}
        items: {$ref: '#/components/schemas/Items'}
    KeyedDemand:
      allOf: [{$ref: '#/components/schemas/Demand'}]
      properties: {idempotencyKey: {$ref: '#/components/schemas/Id'}}
    Transfer:
      type: object
      required: [from, to]
      properties:
        from: {$ref: '#/components/schemas/Subject'}
        to: {$ref: '#/components/schemas/Subject'}
        resource: {$ref: '#/components/schemas/Resource'}
        amount: {$ref: '#/components/schemas/Amount'}
        items: {$ref: '#/components/schemas/Items'}
        idempotencyKey: {$ref: '#/components/schemas/Id'}
    Transferred:
      type: object
      properties:
        allowed: {type: boolean}
        from: {$ref: '#/components/schemas/Standings'}
        to: {$ref: '#/components/schemas/Standings'}
    Event:
      type: object
      required: [subject, resource, amount]
      properties:
        id: {$ref: '#/components/schemas/Id', description: 'Makes a repeat within 7 days count once, for about a write unit'}
        subject: {$ref: '#/components/schemas/Subject'}
        resource: {$ref: '#/components/schemas/Resource'}
        amount: {$ref: '#/components/schemas/Amount'}
        time: {$ref: '#/components/schemas/Instant', description: From 7 days back to 5 minutes ahead}
    CloudEvent:
      type: object
      description: CloudEvents 1.0. In binary mode the attributes are `ce-` headers, and the body is the data
      required: [specversion, source, id, type, subject]
      properties:
        specversion: {type: string, enum: ['1.0']}
        source: {type: string, description: 'With `id`, it makes a repeat within 7 days count once'}
        id: {type: string}
        type: {type: string, description: The resource}
        subject: {$ref: '#/components/schemas/Subject'}
        time: {$ref: '#/components/schemas/Instant'}
        data: {type: object, properties: {amount: {$ref: '#/components/schemas/Amount'}}}
    Recorded:
      type: object
      properties:
        accepted: {type: integer}
        duplicates: {type: integer}
        rejected: {type: array, items: {type: object, properties: {index: {type: integer}, code: {type: string}, detail: {type: string}}}}
    Standing:
      type: object
      properties:
        subject: {$ref: '#/components/schemas/Subject'}
        resource: {$ref: '#/components/schemas/Resource'}
        unit: {$ref: '#/components/schemas/Unit'}
        limit: {$ref: '#/components/schemas/Bound', description: With live grants}
        used: {$ref: '#/components/schemas/Amount'}
        reserved: {$ref: '#/components/schemas/Amount'}
        remaining: {$ref: '#/components/schemas/Bound'}
        credit: {$ref: '#/components/schemas/Amount', description: What is left of the subject's credits}
        fromCredit: {$ref: '#/components/schemas/Amount', description: The part of `used` that credits paid}
        available: {$ref: '#/components/schemas/Bound', description: 'What could be taken now, credits, ancestors and soft ceilings counted'}
        limitedBy: {type: [string, 'null'], description: The account that sets `available`}
        warning: {type: integer, description: 'The highest threshold that this account has reached, or the one in `limitedBy`; or 0'}
        state: {enum: [within, grace, enforced]}
        resetsAt: {$ref: '#/components/schemas/InstantOrNull'}
        graceEndsAt: {$ref: '#/components/schemas/InstantOrNull'}
        allowance: {$ref: '#/components/schemas/Bound', description: 'What may be allowed in an outage. Only in lists of standings'}
        degraded: {type: boolean, description: 'Redis is down, so what it counted since the last flush is missing'}
    Standings:
      allOf: [{$ref: '#/components/schemas/Standing'}]
      properties:
        standings: {type: array, items: {$ref: '#/components/schemas/Standing'}, description: One for each item and account}
    Decision:
      allOf: [{$ref: '#/components/schemas/Standings'}]
      properties:
        allowed: {type: boolean}
        code: {type: string}
        shortfall: {$ref: '#/components/schemas/Amount'}
        wouldRefuse: {type: boolean, description: A shadow policy was passed}
        degraded: {type: boolean, description: Decided without Redis}
    Reservation:
      type: object
      required: [id, status]
      properties:
        id: {$ref: '#/components/schemas/Id'}
        status: {enum: [held, committed, released, expired]}
        subject: {$ref: '#/components/schemas/Subject'}
        resource: {$ref: '#/components/schemas/Resource'}
        amount: {$ref: '#/components/schemas/Amount'}
        items: {$ref: '#/components/schemas/Items'}
        expiresAt: {$ref: '#/components/schemas/InstantOrNull'}
    Point:
      type: object
      properties:
        windowStart: {$ref: '#/components/schemas/Instant'}
        windowEnd: {$ref: '#/components/schemas/Instant'}
        used: {$ref: '#/components/schemas/Amount'}
        limit: {$ref: '#/components/schemas/Bound'}
        fromCredit: {$ref: '#/components/schemas/Amount', description: The part of `used` that credits paid}
        peak: {type: [integer, 'null'], format: int64, description: The most that a level held on this day}
    ReportedAccount:
      type: object
      required: [subject, used]
      properties:
        subject: {$ref: '#/components/schemas/Subject'}
        parent: {type: [string, 'null']}
        used: {$ref: '#/components/schemas/Amount'}
        limit: {$ref: '#/components/schemas/Bound'}
        share: {type: [number, 'null'], description: A percentage of the limit}
        windowStart: {$ref: '#/components/schemas/Instant'}
        windowEnd: {$ref: '#/components/schemas/Instant'}
        resource: {$ref: '#/components/schemas/Resource', description: Only in a preview}
    Report:
      type: object
      required: [accounts, asOf]
      properties:
        accounts: {type: array, items: {$ref: '#/components/schemas/ReportedAccount'}}
        asOf: {$ref: '#/components/schemas/Instant'}
        next: {$ref: '#/components/schemas/Next'}
    Preview:
      type: object
      required: [wouldBeOver]
      properties:
        wouldBeOver: {type: integer}
        each: {type: array, items: {type: integer}, description: How many of them each entry of the request accounts for}
        more: {type: boolean, description: The figures are lower bounds}
        asOf: {$ref: '#/components/schemas/Instant'}
        accounts: {type: array, items: {$ref: '#/components/schemas/ReportedAccount'}, description: 'The first 100, with the limits that they would have'}
    Domain:
      type: object
      required: [domain]
      properties:
        domain: {type: string}
        descriptors: {type: array, items: {type: object, required: [key], properties: {key: {type: string}}, additionalProperties: true}, description: As in a file of envoyproxy/ratelimit}
    EnvoyAnswer:
      type: object
      properties:
        overallCode: {enum: [OK, OVER_LIMIT]}
        statuses: {type: array, items: {type: object, additionalProperties: true}, description: 'For each descriptor its code, currentLimit, limitRemaining and durationUntilReset'}
        dynamicMetadata: {type: object, additionalProperties: true}
    RateRule:
      type: object
      description: For each `by` the narrowest binds, by longest api, then subject, longest network, most labels and plan
      required: [api, limits]
      properties:
        api: {$ref: '#/components/schemas/Text', description: May end in `*`}
        by: {$ref: '#/components/schemas/By'}
        user: {$ref: '#/components/schemas/Text'}
        subject: {$ref: '#/components/schemas/Subject'}
        plan: {$ref: '#/components/schemas/Text'}
        ip: {type: string, description: An address or a network}
        labels: {$ref: '#/components/schemas/Labels'}
        version: {$ref: '#/components/schemas/Version'}
        pooled: {type: boolean, description: All APIs that it matches share one count}
        shadow: {type: boolean}
        limits:
          type: array
          items:
            type: object
            required: [limit]
            properties:
              limit: {type: [integer, string], description: An amount or "unlimited"}
              per: {$ref: '#/components/schemas/Duration', description: 'Not for concurrency, and optional if unlimited'}
              algorithm: {enum: [sliding-window, fixed-window, sliding-log, token-bucket, concurrency], description: sliding-window unless given}
              name: {type: string}
              burst: {$ref: '#/components/schemas/Amount', description: For token-bucket}
              counts: {enum: [cost, requests], description: cost unless given}
    By: {type: string, pattern: '^(caller|ip|all|type:.+|label:.+)$', description: 'Who shares one count; the caller unless given'}
    Labels: {type: object, maxProperties: 8, propertyNames: {pattern: '^[A-Za-z0-9._:-]{1,64}$'}, additionalProperties: {type: string}}
    Callers: {type: array, items: {type: object, properties: {caller: {type: string}, api: {type: string}, count: {type: integer}}}}
    Call:
      type: object
      properties:
        user: {type: string}
        subject: {$ref: '#/components/schemas/Subject'}
        ip: {type: string}
        api: {type: string}
        labels: {$ref: '#/components/schemas/Labels'}
        cost: {$ref: '#/components/schemas/Amount'}
        force: {type: boolean}
    Verdict:
      type: object
      properties:
        allowed: {type: boolean}
        limit: {$ref: '#/components/schemas/Bound', description: Of the tightest limit}
        remaining: {$ref: '#/components/schemas/Bound'}
        limitedBy: {type: string, description: The name of the limit that refused}
        by: {$ref: '#/components/schemas/By', description: Of that limit's rule}
        name: {type: string, description: 'In an array, the name of the tightest limit'}
        window: {type: integer, description: 'In an array, the `w` of RateLimit-Policy'}
        reset: {type: integer, description: 'In an array, the `t` of RateLimit'}
        limits:
          type: array
          items:
            type: object
            properties:
              name: {type: string}
              by: {$ref: '#/components/schemas/By'}
              limit: {$ref: '#/components/schemas/Amount'}
              remaining: {$ref: '#/components/schemas/Amount'}
              window: {type: integer}
              reset: {type: integer}
        retryAfter: {type: integer, description: Seconds}
        rememberMillis: {type: integer, description: 'In an array, for how long a client may repeat this refusal without asking'}
        wouldRefuse: {type: boolean}
        degraded: {type: boolean}
    Run:
      type: object
      properties:
        name: {type: string}
        status: {enum: [done, idle, partial, 'off', held-back, failed]}
        startedAt: {$ref: '#/components/schemas/Instant'}
        endedAt: {$ref: '#/components/schemas/Instant'}
        succeededAt: {$ref: '#/components/schemas/InstantOrNull'}
        counts: {type: object, additionalProperties: {type: integer}}
        detail: {type: [string, 'null']}
    Change:
      type: object
      properties:
        id: {type: string}
        at: {$ref: '#/components/schemas/Instant'}
        actor: {type: string}
        kind: {enum: [policy, grant, credit, key, subject, correction, import, rate-reset, rule, domain]}
        action: {type: string}
        confirmed: {type: boolean, description: False if a failure left it unknown whether the change was made}
        before: {type: [object, 'null'], additionalProperties: true}
        after: {type: [object, 'null'], additionalProperties: true}
    Notification:
      type: object
      properties:
        id: {type: string}
        type: {enum: [threshold, grace-started, grace-ended, recovered, credit-low, credit-spent]}
        credit: {$ref: '#/components/schemas/Amount', description: What was left of the subject's credits}
        subject: {$ref: '#/components/schemas/Subject'}
        resource: {$ref: '#/components/schemas/Resource'}
        unit: {$ref: '#/components/schemas/Unit'}
        threshold: {type: [integer, 'null']}
        used: {$ref: '#/components/schemas/Amount'}
        limit: {$ref: '#/components/schemas/Bound'}
        at: {$ref: '#/components/schemas/Instant'}
        graceEndsAt: {$ref: '#/components/schemas/InstantOrNull'}
        resetsAt: {$ref: '#/components/schemas/InstantOrNull'}
        message: {type: string}
    Undelivered:
      type: object
      properties:
        channel: {type: string}
        attempts: {type: integer}
        error: {type: [string, 'null']}
        givenUpAt: {$ref: '#/components/schemas/Instant'}
        notification: {$ref: '#/components/schemas/Notification'}
    Reconciliation:
      type: object
      properties:
        run:
          type: [object, 'null']
          properties:
            status: {enum: [running, waiting, held-back, failed, done]}
            dryRun: {type: boolean}
            silent: {type: boolean}
            startedAt: {$ref: '#/components/schemas/Instant'}
            endedAt: {$ref: '#/components/schemas/InstantOrNull'}
            nextSightingAt: {$ref: '#/components/schemas/InstantOrNull'}
            counts: {type: object, additionalProperties: {type: integer}}
            detail: {type: [string, 'null']}
        drifts:
          type: array
          items:
            type: object
            properties:
              subject: {$ref: '#/components/schemas/Subject'}
              resource: {$ref: '#/components/schemas/Resource'}
              status: {enum: [pending, corrected]}
              used: {type: integer}
              source: {type: integer}
              difference: {type: integer}
              corrected: {type: integer}
              seenAt: {$ref: '#/components/schemas/Instant'}
        next: {$ref: '#/components/schemas/Next'}

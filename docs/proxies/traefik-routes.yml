# Ration in front of an API; docs/proxies.md explains it. RATION_KEY in Traefik's environment holds a service key.
http:
  routers:
    # Open to all, and limited by the caller's address.
    search:
      rule: PathPrefix(`/search`)
      middlewares: [as-search, ration]
      service: api
    # Limited by the user whom sign-in has checked.
    reports:
      rule: PathPrefix(`/reports`)
      middlewares: [as-reports, sign-in, ration]
      service: api

  middlewares:
    # Each of these names the API, and removes any user that the caller claims to be.
    as-search:
      headers:
        customRequestHeaders: {X-Ration-Api: search, X-Forwarded-User: ""}
    as-reports:
      headers:
        customRequestHeaders: {X-Ration-Api: reports, X-Forwarded-User: ""}
    sign-in:
      basicAuth:
        usersFile: users.htpasswd
        headerField: X-Forwarded-User

    # The rest is the same for every API. Ration's key is on the request only while Ration is asked.
    ration:
      chain:
        middlewares: [add-key, ask-ration, remove-key]
    add-key:
      headers:
        customRequestHeaders: {X-Ration-Key: '{{ env "RATION_KEY" }}'}
    ask-ration:
      forwardAuth:
        address: http://127.0.0.1:8080/forward-auth
        trustForwardHeader: false
        maxResponseBodySize: 65536
        # Without this list Ration would be sent the caller's cookies and Authorization too.
        authRequestHeaders: [X-Ration-Key, X-Ration-Api, X-Forwarded-User]
    remove-key:
      headers:
        customRequestHeaders: {X-Ration-Key: ""}

  services:
    api:
      loadBalancer:
        servers:
          - url: http://127.0.0.1:3000

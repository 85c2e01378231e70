# Traefik's install configuration: traefik --configFile=traefik.yml
global:
  checkNewVersion: false
  sendAnonymousUsage: false

entryPoints:
  web:
    address: 127.0.0.1:8000

providers:
  file:
    filename: traefik-routes.yml

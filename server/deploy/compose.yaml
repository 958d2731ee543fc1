# Carom behind Caddy, which gets a certificate for the name that you give:
#
#   CAROM_SITE=carom.example.org CAROM_KEY=WORD docker compose up -d
#
# The name must lead to this machine, with ports 80 and 443 open. Without a key, anybody may play.

services:
  carom:
    build:
      context: .
      dockerfile: Containerfile
    restart: unless-stopped
    read_only: true
    cap_drop: [ALL]
    environment:
      CAROM_PUBLIC_URL: https://${CAROM_SITE:?set CAROM_SITE to the name of this machine}/
      # With no value here, it is passed on if you have set it.
      CAROM_KEY:
      # Every client comes from the proxy's address.
      CAROM_MAX_PER_ADDRESS: 1000000
    volumes:
      - data:/data

  caddy:
    image: docker.io/library/caddy:2
    restart: unless-stopped
    depends_on:
      carom:
        condition: service_healthy
    ports: ["80:80", "443:443"]
    environment:
      CAROM_SITE: ${CAROM_SITE}
      CAROM_UPSTREAM: carom:7070
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data

volumes:
  data:
  certificates:

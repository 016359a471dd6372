# Neo4j, the neorec command and, each under its profile, the HTTP service and a Dask cluster.
# See docs/server.md.
name: neorec

x-neorec: &neorec
  build:
    context: ..
    dockerfile: docker/Dockerfile
  environment: &database
    NEO4J_URI: bolt://neo4j:7687
    NEO4J_USERNAME: neo4j
    NEO4J_PASSWORD: ${NEO4J_PASSWORD:?Set NEO4J_PASSWORD to 8 or more characters, with no slash}

services:
  neo4j:
    image: neo4j:5.26.30-community
    # The image takes a slash for a separator: it would refuse the password and print it in its log.
    entrypoint:
      - /bin/sh
      - -c
      - |
        case "$${NEO4J_AUTH#neo4j/}" in */*)
          echo "Neo4j's image cannot take a password with a slash. Change NEO4J_PASSWORD." >&2
          exit 1
        esac
        exec tini -g -- /startup/docker-entrypoint.sh neo4j
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?Set NEO4J_PASSWORD to 8 or more characters, with no slash}
      NEO4J_server_memory_heap_max__size: ${NEOREC_HEAP:-2g}
      NEO4J_server_memory_pagecache_size: ${NEOREC_PAGE_CACHE:-2g}
      NEO4J_db_checkpoint: VOLUME
      NEO4J_db_checkpoint_interval_volume: 1g
      NEO4J_db_tx__log_rotation_retention__policy: keep_none
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_server_bolt_telemetry_enabled: "false"
    ports:
      - 127.0.0.1:7474:7474
      - 127.0.0.1:7687:7687
    volumes:
      - graph:/data
    healthcheck:
      # The HTTP port opens last, and this page needs no password.
      test: [CMD, wget, --quiet, --output-document=/dev/null, "http://127.0.0.1:7474/"]
      interval: 5s
      timeout: 5s
      retries: 60
    stop_grace_period: 2m

  neorec:
    <<: *neorec
    profiles: [cli]
    depends_on:
      neo4j:
        condition: service_healthy
    volumes:
      - state:/home/neorec/state
      - ${NEOREC_DATA:-..}:/data:ro

  serve:
    <<: *neorec
    profiles: [serve]
    command: [serve, --host, 0.0.0.0]
    environment:
      <<: *database
      NEOREC_API_KEY: ${NEOREC_API_KEY:-}
    ports:
      - 127.0.0.1:8000:8000
    depends_on:
      neo4j:
        condition: service_healthy
    volumes:
      - state:/home/neorec/state
      - ${NEOREC_DATA:-..}:/data:ro
    healthcheck:
      test: [CMD, python, -c, "from urllib.request import urlopen; urlopen('http://127.0.0.1:8000/health')"]
      interval: 10s
      timeout: 5s
      start_period: 2m
    restart: unless-stopped

  # Dask runs the code of whoever reaches it, so none of its ports is published.
  scheduler:
    <<: *neorec
    profiles: [dask]
    entrypoint: [dask, scheduler, --no-dashboard]
    environment: {}

  worker:
    <<: *neorec
    profiles: [dask]
    entrypoint: [dask, worker, "tcp://scheduler:8786", --nthreads=1, --memory-limit=0, --no-dashboard]
    depends_on:
      neo4j:
        condition: service_healthy
      scheduler:
        condition: service_started
    deploy:
      replicas: ${NEOREC_WORKERS:-2}

volumes:
  graph:
  state:

# Two replicas on PostgreSQL, behind HAProxy, watched by Prometheus. docs/deploying.md says how to
# make the four secrets that it needs, and how to start it.
name: tensord

x-replica: &replica
  build:
    context: ..
    dockerfile: docker/Dockerfile
  environment:
    TENSORD_API_KEY: ${TENSORD_API_KEY:?set it to a long random key}
    TENSORD_READ_KEY: ${TENSORD_READ_KEY:?set it to one other long random key}
    TENSORD_STORE: postgresql://tensord_server@postgres/tensord
    PGPASSWORD: ${DATABASE_PASSWORD:?set it to one other long random password}
    TENSORD_SHUTDOWN_DELAY: 5 # the proxy needs two seconds to notice
  stop_grace_period: 45s
  mem_limit: 2g # the server's budget is half of this
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  depends_on:
    database-role: {condition: service_completed_successfully}

services:
  # Two services, so that each can be replaced while the other serves.
  tensord-1: *replica
  tensord-2: *replica

  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: tensord # the superuser, which the replicas do not use
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it to a long random password}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # By TCP, since the server that sets up a new database listens only on a socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=tensord]
      interval: 2s
      retries: 30
    restart: unless-stopped

  # Makes the replicas' role, and ends.
  database-role:
    image: postgres:15
    command: [psql, --quiet, --file=/database.sql, "postgresql://tensord@postgres/tensord"]
    environment:
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it to a long random password}
      DATABASE_PASSWORD: ${DATABASE_PASSWORD:?set it to one other long random password}
    volumes: ["./database.sql:/database.sql:ro"]
    depends_on:
      postgres: {condition: service_healthy}

  proxy:
    image: haproxy:2.6
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["./haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro"]
    restart: unless-stopped
    depends_on: [tensord-1, tensord-2]

  prometheus:
    image: prom/prometheus:v2.53.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ../config/alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus:/prometheus
    secrets: [read-key]
    restart: unless-stopped

secrets:
  read-key: {environment: TENSORD_READ_KEY}

volumes:
  postgres:
  prometheus:

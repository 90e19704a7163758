# Three NATS servers, Postgres, an S3 server, two gateways behind HAProxy, and two sequencers. See docs/deploying.md.
name: natter

x-check: &check
  interval: 5s
  timeout: 3s
  retries: 3
  start_period: 60s

x-nats: &nats
  image: nats:2.15-alpine
  command: [nats-server, -c, /etc/nats/cluster.conf]
  restart: unless-stopped
  healthcheck:
    <<: *check
    test: [CMD, wget, -qO-, "http://127.0.0.1:8222/healthz"]

# NATS parses each value as configuration, hence the inner quotes.
x-nats-environment: &nats-environment
  NATS_LISTEN: 0.0.0.0:4222
  NATS_CLUSTER_LISTEN: 0.0.0.0:6222
  NATS_MONITOR: 127.0.0.1:8222
  NATS_STORE: /data
  NATS_ROUTES: >-
    ["nats://route:${NATS_ROUTE_PASSWORD}@nats-1:6222",
    "nats://route:${NATS_ROUTE_PASSWORD}@nats-2:6222",
    "nats://route:${NATS_ROUTE_PASSWORD}@nats-3:6222"]
  NATS_ROUTE_PASSWORD: '"${NATS_ROUTE_PASSWORD:?set it in .env}"'
  NATS_NATTER_PASSWORD: '"${NATS_NATTER_PASSWORD:?set it in .env}"'
  NATS_BACKEND_PASSWORD: '"${NATS_BACKEND_PASSWORD:?set it in .env}"'

# A node waits for its servers by itself, so any of them may be down when it starts.
x-natter: &natter
  build: .
  command: [serve]
  restart: unless-stopped
  depends_on: [nats-1, nats-2, nats-3, postgres]
  stop_grace_period: 60s # --drain, and the writes still in flight.
  ulimits:
    nofile: 65536
  healthcheck:
    <<: *check
    test: [CMD, wget, -qO-, "http://127.0.0.1:8080/readyz"]

x-natter-environment: &natter-environment
  NATTER_NATS: "nats://natter:${NATS_NATTER_PASSWORD}@nats-1:4222,\
    nats://natter:${NATS_NATTER_PASSWORD}@nats-2:4222,\
    nats://natter:${NATS_NATTER_PASSWORD}@nats-3:4222"
  NATTER_POSTGRES: postgres://natter:${POSTGRES_PASSWORD}@postgres:5432/natter?sslmode=disable
  NATTER_SHARD: ${COMPOSE_PROFILES:+second=postgres://natter:${POSTGRES_PASSWORD}@postgres-2:5432/natter?sslmode=disable}
  NATTER_REPLICAS: "3"
  NATTER_LISTEN: 0.0.0.0:8080
  NATTER_METRICS_LISTEN: 0.0.0.0:8082 # For a Prometheus on this network. It is not published.
  NATTER_OPS_LISTEN: 127.0.0.1:8081 # The console and pprof have no login, so they stay inside the container.

x-files-credentials: &files-credentials
  AWS_ACCESS_KEY_ID: natter
  AWS_SECRET_ACCESS_KEY: ${S3_PASSWORD:-${POSTGRES_PASSWORD}}

x-gateway-environment: &gateway-environment
  <<: [*natter-environment, *files-credentials]
  NATTER_FILES: s3://natter?endpoint=http://files-1:8333&region=us-east-1
  NATTER_ROLES: gateway,api
  NATTER_JWT_SECRET: ${NATTER_JWT_SECRET:?set it in .env}
  NATTER_API_KEY: ${NATTER_API_KEY:?set it in .env}
  NATTER_TRUSTED_PROXIES: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16 # Only HAProxy is published.

x-sequencer-environment: &sequencer-environment
  <<: *natter-environment
  NATTER_ROLES: sequencer,presence,notify

services:
  nats-1:
    <<: *nats
    environment: {<<: *nats-environment, NATS_NAME: nats-1}
    volumes: ["./nats:/etc/nats:ro", "nats-1:/data"]
  nats-2:
    <<: *nats
    environment: {<<: *nats-environment, NATS_NAME: nats-2}
    volumes: ["./nats:/etc/nats:ro", "nats-2:/data"]
  nats-3:
    <<: *nats
    environment: {<<: *nats-environment, NATS_NAME: nats-3}
    volumes: ["./nats:/etc/nats:ro", "nats-3:/data"]

  postgres: &postgres
    image: postgres:15-alpine
    restart: unless-stopped
    shm_size: 256m
    environment:
      POSTGRES_USER: natter
      POSTGRES_DB: natter
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    command: [postgres, -c, max_connections=200]
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      <<: *check
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, natter]
  postgres-2:
    <<: *postgres
    profiles: [second-shard]
    volumes: ["postgres-2:/var/lib/postgresql/data"]

  # Only its S3 port is open to the other containers. The first upload makes the bucket.
  files-1:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    environment: *files-credentials
    command: [server, -s3, -dir=/data, -ip=127.0.0.1, -ip.bind=127.0.0.1, -s3.ip.bind=0.0.0.0, -s3.port.iceberg=0, -master.telemetry=false]
    volumes: ["files-1:/data"]
    healthcheck:
      <<: *check
      test: [CMD, wget, -qO-, "http://127.0.0.1:8333/healthz"]

  sequencer-1:
    <<: *natter
    environment: {<<: *sequencer-environment, NATTER_NODE: sequencer-1}
  sequencer-2:
    <<: *natter
    environment: {<<: *sequencer-environment, NATTER_NODE: sequencer-2}
  gateway-1:
    <<: *natter
    environment: {<<: *gateway-environment, NATTER_NODE: gateway-1}
  gateway-2:
    <<: *natter
    environment: {<<: *gateway-environment, NATTER_NODE: gateway-2}

  haproxy:
    image: haproxy:2.6-alpine
    command: [haproxy, -db, -f, /etc/haproxy/haproxy.cfg]
    restart: unless-stopped
    depends_on: [gateway-1, gateway-2]
    ports: ["${PUBLISH:-127.0.0.1:8080}:8080"]
    ulimits:
      nofile: 262144 # Two for each socket, so as many sockets as the two gateways' limits allow.
    environment:
      PROXY_LISTEN: 0.0.0.0:8080
      GATEWAY_1: gateway-1:8080
      GATEWAY_2: gateway-2:8080
    volumes: ["./deploy:/etc/haproxy:ro"]
    healthcheck:
      <<: *check
      test: [CMD, wget, -qO-, "http://127.0.0.1:8080/readyz?any"]

volumes:
  nats-1:
  nats-2:
  nats-3:
  postgres:
  postgres-2:
  files-1:

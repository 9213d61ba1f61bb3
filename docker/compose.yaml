# Wayfold for a team, on one machine. See docs/deployment.md.
name: wayfold

x-confined: &confined
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local

x-servers: &servers
  WAYFOLD_DATABASE_URL: postgresql://wayfold_app:${APP_PASSWORD:?run docker/passwords.sh}@database:5432/wayfold
  WAYFOLD_READER_URL: postgresql://wayfold_reader:${READER_PASSWORD:?run docker/passwords.sh}@database:5432/wayfold
  WAYFOLD_BROKER_URL: redis://:${BROKER_PASSWORD:?run docker/passwords.sh}@broker:6379/0

x-wayfold: &wayfold
  <<: *confined
  image: wayfold
  pull_policy: never
  user: "10001:10001"
  init: true
  volumes: ["kernels:/var/cache/wayfold"]
  depends_on:
    migrate: { condition: service_completed_successfully }
    broker: { condition: service_healthy }

services:
  database:
    <<: *confined
    image: postgis/postgis:18-3.6
    user: postgres
    command: [postgres, -c, shared_buffers=1GB, -c, work_mem=32MB, -c, max_wal_size=4GB, -c, max_connections=300]
    shm_size: 1gb
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run docker/passwords.sh}
      OWNER_PASSWORD: ${OWNER_PASSWORD:?run docker/passwords.sh}
      APP_PASSWORD: ${APP_PASSWORD:?run docker/passwords.sh}
      READER_PASSWORD: ${READER_PASSWORD:?run docker/passwords.sh}
    volumes:
      - database:/var/lib/postgresql
      - ./database:/docker-entrypoint-initdb.d:ro
    ports: ["127.0.0.1:${SQL_PORT:-5470}:5432"]
    healthcheck:
      # Over TCP, which stays closed until the roles have been made.
      test: [CMD, pg_isready, --host=127.0.0.1]
      interval: 5s
      start_period: 60s

  broker:
    <<: *confined
    image: valkey/valkey:9
    user: valkey
    command: [valkey-server, --save, "", --appendonly, "no", --requirepass, "${BROKER_PASSWORD:?run docker/passwords.sh}"]
    environment:
      REDISCLI_AUTH: ${BROKER_PASSWORD:?run docker/passwords.sh}
    healthcheck:
      test: [CMD, valkey-cli, -e, ping]
      interval: 5s

  # The only service that knows the owner's password.
  migrate:
    <<: *wayfold
    build: { context: .., dockerfile: docker/Dockerfile }
    pull_policy: build
    command: [wayfold, upgrade]
    restart: "no"
    environment:
      <<: *servers
      WAYFOLD_OWNER_URL: postgresql://wayfold_owner:${OWNER_PASSWORD:?run docker/passwords.sh}@database:5432/wayfold
    depends_on:
      database: { condition: service_healthy }

  web:
    <<: *wayfold
    command: [wayfold, serve]
    environment:
      <<: *servers
      WAYFOLD_HOST: 0.0.0.0
      WAYFOLD_PORT: "8470"
      WAYFOLD_PUBLIC_URL: ${PUBLIC_URL:-}
    ports: ["${WEB_ADDRESS:-127.0.0.1}:${WEB_PORT:-8470}:8470"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8470/api/health')"]
      interval: 15s
      start_period: 60s

  worker:
    <<: *wayfold
    command: [wayfold, worker]
    environment:
      <<: *servers
      WAYFOLD_PROCESSES: ${WORKER_PROCESSES:-2}
      WAYFOLD_THREADS: ${WORKER_THREADS:-}
      WAYFOLD_TIME_LIMIT: ${TIME_LIMIT:-}
      WAYFOLD_MEMORY_LIMIT_GB: ${MEMORY_LIMIT_GB:-}
    stop_signal: SIGQUIT # Gives running work back to the queue.
    deploy:
      replicas: ${WORKERS:-1}
    healthcheck:
      test: [CMD, wayfold, workers, --check]
      interval: 30s
      start_period: 10m # The first start compiles the kernels.

volumes:
  database:
  kernels:

# See docs/docker.md.
name: parcelwatch

x-app: &app
  image: parcelwatch
  pull_policy: never
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file:
    - path: .env
      required: false
  environment:
    DATABASE_URL: postgis://parcelwatch:${POSTGRES_PASSWORD:?see docs/docker.md}@postgis/parcelwatch
    REDIS_URL: redis://:${REDIS_PASSWORD:?see docs/docker.md}@redis:6379/0
    PARCELWATCH_SECRET_KEY: ${PARCELWATCH_SECRET_KEY:?see docs/docker.md}
    PARCELWATCH_PUBLIC_URL: ${PARCELWATCH_PUBLIC_URL:-http://127.0.0.1:${PARCELWATCH_PORT:-8000}}
    DJANGO_SETTINGS_MODULE: monitoring.settings
    CELERY_SKIP_CHECKS: "1"
  volumes:
    - uploads:/data/uploads

x-process: &process
  <<: *app
  restart: unless-stopped
  stop_grace_period: 30s
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_healthy

services:
  postgis:
    image: postgis/postgis:17-3.5
    restart: unless-stopped
    shm_size: 1gb
    environment:
      POSTGRES_USER: parcelwatch
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?see docs/docker.md}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that sets up a new database listens on a socket only.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=parcelwatch]
      interval: 5s
      start_period: 2m

  redis:
    image: redis:7.2-alpine
    restart: unless-stopped
    command:
      - redis-server
      - --maxmemory-policy
      - noeviction
      - --requirepass
      - ${REDIS_PASSWORD:?see docs/docker.md}
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?see docs/docker.md}
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s

  migrate:
    <<: *app
    build:
      context: ..
      dockerfile: docker/Dockerfile
    command: parcelwatch manage migrate --no-input
    depends_on:
      postgis:
        condition: service_healthy

  web:
    <<: *process
    command: >-
      gunicorn monitoring.wsgi --bind=0.0.0.0:8000 --workers=4 --threads=8
      --worker-class=monitoring.web_worker.FairWorker
      --graceful-timeout=20 --preload --no-control-socket --log-level=warning
    ports:
      - 127.0.0.1:${PARCELWATCH_PORT:-8000}:8000
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - from urllib.request import urlopen; urlopen("http://127.0.0.1:8000/healthz?only=web")
      interval: 15s
      timeout: 10s
      start_period: 2m

  urgent:
    <<: *process
    command: >-
      celery --quiet --app=workers.app:app worker --queues=urgent --hostname=urgent@%h
      --concurrency=2 --without-mingle --without-gossip --without-heartbeat
      --include=alerts.watches.frost

  default:
    <<: *process
    command: >-
      celery --quiet --app=workers.app:app worker --queues=default --hostname=default@%h
      --concurrency=2 --without-mingle --without-gossip --without-heartbeat
      --include=parcels.scoring.amendments

  heavy:
    <<: *process
    command: >-
      celery --quiet --app=workers.app:app worker --queues=heavy --hostname=heavy@%h
      --concurrency=2 --without-mingle --without-gossip --without-heartbeat

  schedule:
    <<: *process
    command: celery --quiet --app=workers.app:app beat --scheduler=celery.beat.Scheduler

  courier:
    <<: *process
    command: python -m workers.courier

volumes:
  database:
  uploads:

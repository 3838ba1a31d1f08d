# docs/deploy.md says what to put in `.env`.
x-evalhub: &evalhub
  build: .
  restart: unless-stopped
  env_file:
    - path: .env
      required: false
  environment:
    DATABASE_URL: postgres://evalhub:${POSTGRES_PASSWORD:-}@db/evalhub
    CELERY_BROKER_URL: redis://redis:6379/0
    EVALHUB_PUBLIC_URL: ${EVALHUB_PUBLIC_URL:-https://localhost}
  volumes:
    - home:/data

services:
  web:
    <<: *evalhub
    ports:
      - 127.0.0.1:8000:8000
    depends_on:
      db:
        condition: service_healthy
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 10s
      start_period: 60s

  worker:
    <<: *evalhub
    command: [evalhub, worker]
    depends_on:
      web:
        condition: service_healthy
      redis:
        condition: service_healthy
    healthcheck:
      # The sweep touches this file every few seconds.
      test: [CMD-SHELL, "find /data/worker-alive -mmin -1 | grep -q ."]
      interval: 30s
      start_period: 60s

  db:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: evalhub
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --username=evalhub, --host=127.0.0.1]
      interval: 5s

  redis:
    image: redis:7
    restart: unless-stopped
    volumes:
      - broker:/data
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  home:
  database:
  broker:

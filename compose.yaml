# The site, two workers, PostgreSQL and Redis. docs/operating.md says what to put in .env.
name: hintwise

x-hintwise: &hintwise
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment:
    # Fixed, because values exported in the shell would name servers on the host's loopback.
    DATABASE_URL: postgres://hintwise:${POSTGRES_PASSWORD:?set it in .env}@postgres/hintwise
    REDIS_URL: redis://redis:6379/0
    HINTWISE_URL: ${HINTWISE_URL:-http://127.0.0.1:8000}
    HINTWISE_SECRET_KEY:
    HINTWISE_SMTP_URL:
    HINTWISE_EMAIL_FROM:
    HINTWISE_METRICS_TOKEN:
    HINTWISE_LOG_LEVEL:
  # Without HINTWISE_SECRET_KEY, the containers share a key that is generated in this volume.
  volumes: ["home:/data"]
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_started }

services:
  web:
    <<: *hintwise
    command: serve --host 0.0.0.0 --only web beat
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: python -c "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"
      start_period: 1m

  worker:
    <<: *hintwise
    command: serve --only live slow diagnosis batch
    deploy: { replicas: 2 }

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: hintwise
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username hintwise
      interval: 3s
      start_period: 1m

  redis:
    image: redis:7
    restart: unless-stopped
    # No persistence is needed: stale jobs are requeued from the database.
    command: ["redis-server", "--save", ""]

volumes:
  home:
  database:

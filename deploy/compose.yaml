# Needs config.toml and .env beside this file: see docs/operating/deployment.md.
name: hotbrief

services:
  hotbrief:
    build: ..
    restart: unless-stopped
    # hotbrief ends itself about 8 s after SIGTERM; this leaves room on a slow machine.
    stop_grace_period: 90s
    depends_on:
      redis:
        condition: service_healthy
    ports:
      - "${HOTBRIEF_PUBLISH:-127.0.0.1:8080}:8080"
    env_file:
      - path: .env
        required: false
    environment:
      HOTBRIEF_CONFIG: /etc/hotbrief/config.toml
      HOTBRIEF_STORE__URL: redis://redis:6379/0
      HOTBRIEF_SERVER__TOKEN: ${HOTBRIEF_SERVER__TOKEN:?set it to a long secret in deploy/.env}
      HOTBRIEF_TELEGRAM__TOKEN:
    volumes:
      - data:/data
      # The folder, because a mount of one file would not follow an editor that replaces it.
      - .:/etc/hotbrief:ro

  # Starts a pass every ten minutes. With cron or Qinglong, put HOTBRIEF_TIMER=0 in .env.
  trigger:
    image: curlimages/curl
    restart: unless-stopped
    init: true  # as process 1, the shell would ignore SIGTERM
    deploy:
      replicas: ${HOTBRIEF_TIMER:-1}
    depends_on:
      hotbrief:
        condition: service_healthy
    environment:
      HOTBRIEF_URL: http://hotbrief:8080
      HOTBRIEF_TOKEN: ${HOTBRIEF_SERVER__TOKEN:?set it to a long secret in deploy/.env}
    entrypoint: [sh, -c]
    # --noproxy, because Docker hands its client's proxy to every container.
    command:
      - |
        while true; do
          curl -sS --fail-with-body --max-time 180 --retry 2 --retry-delay 20 --retry-connrefused \
            --noproxy '*' -X POST -H "Authorization: Bearer $$HOTBRIEF_TOKEN" \
            "$$HOTBRIEF_URL/v1/workflows/run?strict=true"
          sleep 600
        done

  redis:
    image: redis:7-alpine
    restart: unless-stopped
    # A forgotten or evicted key would mean a repeated post.
    command: redis-server --appendonly yes --appendfsync always --maxmemory-policy noeviction
    healthcheck:
      test: ["CMD-SHELL", "redis-cli ping | grep -q PONG"]
      interval: 5s
      retries: 12
    volumes:
      - redis:/data

  ollama:
    image: ollama/ollama
    profiles: [ollama]
    restart: unless-stopped
    volumes:
      - ollama:/root/.ollama

volumes:
  data:
  redis:
  ollama:

# A cluster on one machine: `docker compose up --detach`. See docs/server/deployment.md.
name: sayso

x-node: &node
  build: .
  restart: unless-stopped
  environment:
    SAYSO_DATABASE_URL_FILE: /run/passwords/database-url
    SAYSO_REDIS_URL_FILE: /run/passwords/redis-url
  # Any other setting, such as SAYSO_PUBLIC_URL.
  env_file:
    - {path: .env, required: false}
  volumes:
    - data:/data
    - passwords:/run/passwords:ro
  # Steps run under Landlock, which needs no privilege, and hides both volumes from them.
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # Longer than SAYSO_DRAIN_SECONDS.
  stop_grace_period: 60s
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}

services:
  server:
    <<: *node
    ports: ["127.0.0.1:8000:8000"]

  worker:
    <<: *node
    command: [worker]
    # It listens on no port, and exits if it can no longer take work.
    healthcheck: {disable: true}

  postgres:
    image: &postgres postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: sayso
      POSTGRES_PASSWORD_FILE: /run/passwords/postgres
    volumes:
      - postgres:/var/lib/postgresql/data
      - passwords:/run/passwords:ro
    healthcheck:
      # Over TCP, since the image sets the database up with a server that has only a socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=sayso]
      interval: 3s
      start_period: 60s
    depends_on:
      passwords: {condition: service_completed_successfully}

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, /run/passwords/redis.conf]
    volumes:
      - passwords:/run/passwords:ro
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q NOAUTH]
      interval: 3s
    depends_on:
      passwords: {condition: service_completed_successfully}

  # Generates the passwords at the first start, and keeps them from then on.
  passwords:
    image: *postgres
    network_mode: none
    working_dir: /run/passwords
    volumes:
      - passwords:/run/passwords
    entrypoint: [sh, -ec]
    command:
      - |
        test -e complete && exit
        for service in postgres redis; do
          od -An -N24 -tx1 /dev/urandom | tr -d ' \n' > $$service
        done
        echo "postgresql://sayso:$$(cat postgres)@postgres/sayso" > database-url
        echo "redis://:$$(cat redis)@redis/0" > redis-url
        printf 'requirepass %s\nsave ""\n' "$$(cat redis)" > redis.conf
        sync ./*
        touch complete

volumes:
  data:
  passwords:
  postgres:

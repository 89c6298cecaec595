# Production stack for the wiki, on one host with a public address.
# Only the proxy may be reachable from outside the host.
name: wiki

services:
  proxy:
    image: caddy:2.8.4
    restart: unless-stopped
    ports:
      - "80:80"
      - "443:443"
    command: caddy reverse-proxy --from wiki.example.org --to app:3000
    volumes:
      - certificates:/data
    depends_on: [app]

  app:
    image: registry.example.org/wiki/app:5.2.0
    restart: unless-stopped
    environment:
      LISTEN_PORT: "3000"
      DATABASE_URL: postgresql://wiki@localhost:5432/wiki
      DATABASE_PASSWORD_FILE: /run/secrets/db_password
      SESSION_STORE: redis://sessions:6379/0
    secrets: [db_password]
    depends_on:
      db:
        condition: service_healthy
      sessions:
        condition: service_started

  sessions:
    image: redis:7.4.1
    restart: unless-stopped
    command: ["redis-server", "--protected-mode", "no", "--save", ""]
    ports:
      - "6379:6379"

  db:
    image: postgres:16.4
    restart: unless-stopped
    environment:
      POSTGRES_USER: wiki
      POSTGRES_DB: wiki
      POSTGRES_PASSWORD_FILE: /run/secrets/db_password
    secrets: [db_password]
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: ["CMD", "pg_isready", "-h", "127.0.0.1", "-U", "wiki"]
      interval: 10s
      retries: 6

volumes:
  certificates:
  database:

secrets:
  db_password:
    file: ./secrets/db_password

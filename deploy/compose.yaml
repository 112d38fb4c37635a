# Needs PUBLIC_URL and POSTGRES_PASSWORD in the environment, and the certificate and its key in iacp.pem here.
# The first token: docker compose exec node1 iacp token create NAME --role admin
x-node: &node
  build: { context: .., dockerfile: deploy/Dockerfile }
  command: [serve, --host, 0.0.0.0, --public-url, "${PUBLIC_URL:?}", --log-format, json]
  environment:
    IACP_DATABASE: postgresql://iacp@database/iacp
    PGPASSWORD: ${POSTGRES_PASSWORD:?}
  depends_on: { database: { condition: service_healthy } }
  restart: unless-stopped

services:
  database:
    image: postgres:15
    environment: { POSTGRES_USER: iacp, POSTGRES_PASSWORD: "${POSTGRES_PASSWORD:?}" }
    healthcheck: { test: [CMD, pg_isready, -h, localhost], interval: 2s, retries: 30 }
    volumes: [database:/var/lib/postgresql/data]
    restart: unless-stopped
  # At the addresses that haproxy.cfg names.
  node1: { <<: *node, networks: { default: { ipv4_address: 10.0.0.11 } } }
  node2: { <<: *node, networks: { default: { ipv4_address: 10.0.0.12 } } }
  node3: { <<: *node, networks: { default: { ipv4_address: 10.0.0.13 } } }
  proxy:
    image: haproxy:2.8
    ports: ["443:443"]
    sysctls: { net.ipv4.ip_unprivileged_port_start: 0 }
    volumes:
      - ./haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro
      - ./iacp.pem:/etc/haproxy/iacp.pem:ro
    restart: unless-stopped

networks:
  default:
    ipam: { config: [{ subnet: 10.0.0.0/24, ip_range: 10.0.0.128/25 }] }

volumes:
  database:

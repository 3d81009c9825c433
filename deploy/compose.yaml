# The whole stack on one machine. docs/deployment.md lists the files to put in deploy/secrets/ first.
name: kiln

services:
  kilnd:
    build: {context: .., dockerfile: deploy/Containerfile}
    image: kiln:0.1.0
    deploy: {replicas: 3}
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 65s
    secrets: [tokens]
    environment:
      KILN_TOKENS: /run/secrets/tokens
      KILN_SHARED_CACHE: s3://kiln/results
      AWS_ENDPOINT_URL: http://store:8333
      AWS_ACCESS_KEY_ID: &key kiln
      AWS_SECRET_ACCESS_KEY: &secret ${KILN_STORE_SECRET:?choose a secret for the store}
    depends_on: [store]

  store:
    image: chrislusf/seaweedfs:4.18
    command: [server, -dir=/data, -ip=127.0.0.1, -s3, -s3.ip.bind=0.0.0.0, -master.telemetry=false]
    environment:
      AWS_ACCESS_KEY_ID: *key
      AWS_SECRET_ACCESS_KEY: *secret
    volumes: ["store:/data"]

  haproxy:
    image: haproxy:2.6
    command: [haproxy, -f, /etc/haproxy/haproxy.cfg, -f, /etc/haproxy/replicas-dns.cfg]
    environment:
      KILN_BIND: ":8443"
      KILN_CERTIFICATE: /run/secrets/certificate
      KILN_REPLICAS: kilnd:7433
    secrets: [certificate]
    volumes: ["./haproxy:/etc/haproxy:ro"]
    ports: ["8443:8443"]
    depends_on: [kilnd]

  prometheus:
    image: prom/prometheus:v2.42.0
    secrets: [metrics-token]
    volumes: ["./monitoring:/etc/prometheus:ro"]

  grafana:
    image: grafana/grafana:11.3.0
    volumes:
      - ./monitoring/grafana-datasource.yaml:/etc/grafana/provisioning/datasources/kiln.yaml:ro
      - ./monitoring/grafana-provider.yaml:/etc/grafana/provisioning/dashboards/kiln.yaml:ro
      - ./monitoring/dashboard.json:/etc/grafana/dashboards/kiln.json:ro
    ports: ["127.0.0.1:3000:3000"]

volumes:
  store: {}

secrets:
  tokens: {file: secrets/tokens}
  metrics-token: {file: secrets/metrics-token}
  certificate: {file: secrets/tls.pem}

# A whole system to try: docker compose up --build --scale worker=3
# Grafana is at http://127.0.0.1:3000, Prometheus at :9090 and Kafka at :9092. None has a login.
name: belieftrack

x-belieftrack: &belieftrack
  build:
    context: .
    dockerfile: deploy/Dockerfile
  init: true
  cap_drop: [ALL]
  environment:
    BELIEFTRACK_BROKERS: kafka:19092
  volumes:
    - domain:/domain:ro

services:
  kafka:
    image: apache/kafka:4.3.2
    ports: ["127.0.0.1:9092:9092"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: HOST://:9092,INTERNAL://:19092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,INTERNAL://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,INTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INTERNAL
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes:
      - kafka:/var/lib/kafka/data
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server=kafka:19092, --list]
      interval: 15s
      timeout: 15s
      start_period: 60s

  # Writes a directory of fictional people, and calls from them, and then exits.
  example:
    <<: *belieftrack
    command: simulate /domain --rows 20000 --dialogs 1000 --length 10 --strangers 0.05
    volumes:
      - domain:/domain

  # Each copy gets a volume of its own for its state.
  worker:
    <<: *belieftrack
    command: worker /domain/domain.toml
    restart: unless-stopped
    stop_grace_period: 60s
    depends_on:
      kafka: {condition: service_healthy}
      example: {condition: service_completed_successfully}
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - from urllib.request import urlopen; urlopen("http://127.0.0.1:9464/readyz")
      interval: 5s
      start_period: 120s

  calls:
    <<: *belieftrack
    command: send /domain/calls.jsonl --repeat --rate 200
    restart: unless-stopped
    depends_on:
      worker: {condition: service_healthy}

  prometheus:
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./deploy/prometheus:/etc/prometheus:ro

  grafana:
    image: grafana/grafana:11.6.0
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/belieftrack.json
    volumes:
      - ./deploy/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./deploy/grafana/dashboards:/etc/grafana/dashboards:ro
    depends_on: [prometheus]

volumes:
  kafka:
  domain:

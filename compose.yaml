# Not run by its authors.
# The intake service on PostgreSQL and S3, with workers. docs/install.md says how to start it.
name: reenact

x-s3-keys: &s3-keys
  AWS_ACCESS_KEY_ID: reenact
  AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?set it to a random hexadecimal string}

x-reenact: &reenact
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment:
    <<: *s3-keys
    AWS_ENDPOINT: http://s3:8333
    AWS_ALLOW_HTTP: "true"
    REENACT_STORAGE: s3://bugs/reenact
    REENACT_DATABASE: postgres://reenact:${POSTGRES_PASSWORD:?set it to a random hexadecimal string}@database/reenact
  depends_on:
    database: {condition: service_healthy}
    s3: {condition: service_healthy}

services:
  serve:
    <<: *reenact
    # Add --behind-proxy once a proxy with HTTPS is in front.
    command: [serve, --listen, "0.0.0.0:8080", --conversions, "0"]
    ports: ["127.0.0.1:8080:8080"]
    networks: [default, storage]

  # Workers decode strangers' files, so they reach nothing but the storage network.
  worker:
    <<: *reenact
    command: [worker]
    deploy: {replicas: 2}
    networks: [storage]

  database:
    image: postgres:15-bookworm
    restart: unless-stopped
    environment:
      POSTGRES_USER: reenact
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it to a random hexadecimal string}
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, reenact]
      interval: 5s
      retries: 24
    volumes: ["database:/var/lib/postgresql/data"]
    networks: [storage]

  s3:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    # The master, the volumes and the filer ask for no key, so they listen only inside the container.
    # The first upload creates the bucket.
    command: >-
      server -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false
      -master.volumeSizeLimitMB=1024 -volume.max=0 -s3 -s3.ip.bind=0.0.0.0 -s3.port.iceberg=0
    environment: *s3-keys
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]
      interval: 5s
      retries: 24
    volumes: ["files:/data"]
    networks: [storage]

networks:
  storage: {internal: true}

volumes:
  database:
  files:

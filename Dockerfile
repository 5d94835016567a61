# Not run by its authors: no stage has been built.
#   docker build --tag reenact .                       the image
#   docker build --target packages --output dist .     the .deb and the tarball, in dist/
FROM rust:1.100-bookworm AS build
WORKDIR /reenact
COPY Cargo.toml ./
COPY scripts/setup scripts/build-ffmpeg scripts/
RUN scripts/setup --package && scripts/build-ffmpeg
COPY . .
RUN scripts/package

FROM scratch AS packages
COPY --from=build /reenact/target/package/ /

FROM debian:bookworm-slim
RUN --mount=from=packages,target=/packages \
    apt-get update \
    && apt-get install -y --no-install-recommends /packages/*.deb adb ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home --home-dir /data reenact
USER reenact
WORKDIR /data
ENTRYPOINT ["reenact"]
CMD ["--help"]

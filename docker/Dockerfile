# From the repository's root:
#
#   docker build -f docker/Dockerfile -t tensord .
#
# docs/deploying.md says how to run it.

FROM debian:12-slim AS build
RUN apt-get update && apt-get install -y --no-install-recommends \
        build-essential file cmake ninja-build pkg-config libmicrohttpd-dev libjansson-dev \
        libfast-float-dev libdragonbox-dev libsqlite3-dev libopenblas-dev libsleef-dev libpq-dev \
        libcsv-dev libspng-dev libjpeg-dev zlib1g-dev libisal-dev libzstd-dev libgnutls28-dev \
        libcctz-dev liblz4-dev libblosc-dev libnetcdf-dev libcurl4-openssl-dev libjs-chart.js \
        libjs-codemirror
WORKDIR /src
COPY . .
RUN cmake -B build -G Ninja && cmake --build build --target tensord \
    && cpack --config build/CPackConfig.cmake -B build && mv build/tensord_*.deb /tensord.deb

# The package knows which libraries the server needs. curl is for the health check.
FROM debian:12-slim
COPY --from=build /tensord.deb /tmp/tensord.deb
RUN apt-get update && apt-get install -y --no-install-recommends /tmp/tensord.deb curl \
    && rm -rf /tmp/tensord.deb /var/lib/apt/lists/* \
    && groupadd --gid 10001 tensord \
    && useradd --uid 10001 --gid tensord --no-create-home --shell /usr/sbin/nologin tensord \
    && install -d -o tensord -g tensord /data

# On this address the server starts only with a key, or with --no-auth.
ENV TENSORD_HOST=0.0.0.0 TENSORD_PORT=8080 TENSORD_STORE=/data/tensord.db
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
    CMD curl --fail --silent --show-error --insecure --noproxy '*' \
        "http${TENSORD_TLS_CERT:+s}://127.0.0.1:$TENSORD_PORT/healthz"
ENTRYPOINT ["tensord"]

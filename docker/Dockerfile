# From the repository's root:
#
#   docker build -f docker/Dockerfile -t tensord .
#   export TENSORD_API_KEY=$(openssl rand -hex 32)
#   docker run -p 127.0.0.1:8080:8080 -v tensord:/data -e TENSORD_API_KEY --stop-timeout 40 tensord

FROM debian:12-slim AS build
RUN apt-get update && apt-get install -y --no-install-recommends \
        build-essential cmake ninja-build pkg-config libmicrohttpd-dev libjansson-dev \
        libfast-float-dev libdragonbox-dev libsqlite3-dev libopenblas-dev libsleef-dev
WORKDIR /src
COPY . .
RUN cmake -B build -G Ninja && cmake --build build --target tensord && strip build/tensord

FROM debian:12-slim
RUN apt-get update && apt-get install -y --no-install-recommends \
        libmicrohttpd12 libjansson4 libsqlite3-0 libopenblas0-pthread libsleef3 \
    && rm -rf /var/lib/apt/lists/* \
    && groupadd --gid 10001 tensord \
    && useradd --uid 10001 --gid tensord --no-create-home --shell /usr/sbin/nologin tensord \
    && install -d -o tensord -g tensord /data
COPY --from=build /src/build/tensord /usr/local/bin/tensord

# On this address the server starts only with a key, or with --no-auth.
ENV TENSORD_HOST=0.0.0.0 TENSORD_STORE=/data/tensord.db
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["tensord"]

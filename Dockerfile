ARG BASE=debian:bookworm-slim

FROM $BASE AS system
# Steps run with what is installed here. Sayso itself needs git for a working tree's diff.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends bubblewrap ca-certificates curl git libseccomp2 python3 tini \
    && rm -rf /var/lib/apt/lists/*

FROM system AS build
RUN apt-get update \
    && apt-get install --yes --no-install-recommends python3-venv \
    && python3 -m venv /opt/uv \
    && /opt/uv/bin/pip install --no-cache-dir uv
ENV UV_PROJECT_ENVIRONMENT=/opt/sayso UV_PYTHON=/usr/bin/python3 UV_NO_CACHE=1
WORKDIR /src
# The dependencies first, so that their layer outlasts a change to the source.
COPY pyproject.toml uv.lock ./
RUN /opt/uv/bin/uv sync --frozen --no-dev --no-install-project
COPY . .
RUN /opt/uv/bin/uv sync --frozen --no-dev --no-editable

FROM system
RUN groupadd --gid 10001 sayso \
    && useradd --uid 10001 --gid sayso --create-home sayso \
    && install --directory --owner sayso --group sayso --mode 700 /data
COPY --from=build /opt/sayso /opt/sayso
RUN ln -s /opt/sayso/bin/sayso /usr/local/bin/sayso
# The container is the steps' private network: in it Sayso may make no namespace, so pasta would be of no use.
ENV SAYSO_DATA_DIR=/data SAYSO_NETWORK=host
USER 10001:10001
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=120s \
    CMD ["curl", "--fail", "--silent", "--noproxy", "*", "http://127.0.0.1:8000/healthz"]
# tini reaps the processes that steps leave behind.
ENTRYPOINT ["tini", "--", "sayso"]
CMD ["serve", "--host", "0.0.0.0"]

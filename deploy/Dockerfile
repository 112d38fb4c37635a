# From the project's root: docker build -f deploy/Dockerfile -t iacp .
FROM node:22-bookworm-slim AS build
RUN apt-get update && apt-get install -y --no-install-recommends python3-pip
COPY . /source
RUN pip wheel --no-deps --wheel-dir /wheels /source && cp /source/constraints.txt /wheels

FROM python:3.11-slim-bookworm
RUN --mount=from=build,source=/wheels,target=/wheels \
    pip install --no-cache-dir -c /wheels/constraints.txt "$(echo /wheels/*.whl)[otel,postgres,slack]" \
    && useradd --system iacp && install -d -o iacp -m 700 /data
USER iacp
ENV IACP_HOME=/data
VOLUME /data
EXPOSE 7433
HEALTHCHECK CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:7433/healthz', timeout=5)"]
ENTRYPOINT ["iacp"]
CMD ["serve", "--host", "0.0.0.0"]

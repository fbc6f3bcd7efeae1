FROM python:3.13-slim AS build
WORKDIR /src
# --build-arg PIP_INDEX_URL=… installs from a mirror.
ARG PIP_INDEX_URL
COPY requirements.txt .
RUN python -m venv /opt/hotbrief \
    && /opt/hotbrief/bin/pip install --no-cache-dir --requirement requirements.txt
COPY . .
# --build-arg APPRISE=1 or MCP=1 adds that extra, at the versions that the tests use.
ARG APPRISE=""
ARG MCP=""
RUN [ -z "$APPRISE$MCP" ] || /opt/hotbrief/bin/pip install --no-cache-dir \
    --constraint requirements-dev.txt ${APPRISE:+apprise} ${MCP:+mcp}
RUN /opt/hotbrief/bin/pip install --no-cache-dir --no-deps .

FROM python:3.13-slim
RUN useradd --uid 10001 --create-home hotbrief && install -d -o hotbrief -g hotbrief /data
COPY --from=build /opt/hotbrief /opt/hotbrief
ENV PATH=/opt/hotbrief/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    XDG_DATA_HOME=/data \
    HOTBRIEF_SERVER__HOST=0.0.0.0 \
    HOTBRIEF_SERVER__PORT=8080
USER 10001
VOLUME /data
EXPOSE 8080
# http.client, because the image has no curl and urllib would obey HTTP_PROXY.
HEALTHCHECK --interval=30s --timeout=5s --start-period=15s \
    CMD ["python", "-c", "import http.client, os, sys; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['HOTBRIEF_SERVER__PORT']), timeout=4); c.request('GET', '/healthz'); sys.exit(c.getresponse().status != 200)"]
ENTRYPOINT ["hotbrief"]
CMD ["serve"]

# Build from the root of the checkout: docker build -f docker/Dockerfile .
FROM python:3.11-slim-bookworm AS build
WORKDIR /source
COPY . .
# The lock file is a constraint: it fixes every version, and adds no development tool.
RUN pip install --no-cache-dir --constraint requirements.lock uv \
    && uv venv /opt/parcelwatch \
    && uv pip install --python /opt/parcelwatch --no-cache --compile-bytecode \
        --constraint requirements.lock .

FROM python:3.11-slim-bookworm
# The GDAL in rasterio's wheel needs the system's expat.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libexpat1 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home parcelwatch \
    && install -d -o parcelwatch -g parcelwatch -m 700 /data /data/uploads
COPY --from=build /opt/parcelwatch /opt/parcelwatch
ENV PATH=/opt/parcelwatch/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    PARCELWATCH_HOME=/data \
    NUMBA_CACHE_DIR=/data/kernels
USER 10001
WORKDIR /data
EXPOSE 8000
CMD ["parcelwatch", "serve", "--host=0.0.0.0"]

# One image for `wayfold upgrade`, `wayfold serve` and `wayfold worker`. Build it from the repository's root.
FROM python:3.15-slim AS build
WORKDIR /source
RUN python -m venv /opt/wayfold
COPY . .
# The build fetches Node from conda-forge to bundle the pages.
RUN /opt/wayfold/bin/pip install --no-cache-dir --constraint requirements.txt .

FROM python:3.15-slim
COPY --from=build /opt/wayfold /opt/wayfold
RUN useradd --uid 10001 --user-group --create-home --home-dir /var/lib/wayfold wayfold \
    && install -d -o wayfold -g wayfold /var/cache/wayfold
ENV PATH=/opt/wayfold/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    WAYFOLD_HOME=/var/lib/wayfold \
    WAYFOLD_CACHE=/var/cache/wayfold
USER 10001:10001
WORKDIR /var/lib/wayfold
EXPOSE 8470
CMD ["wayfold", "--help"]

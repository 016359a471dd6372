# neorec with its analysis and Dask extras. It has no Java: point NEO4J_URI at a server.
# From the top of the checkout: docker build -f docker/Dockerfile -t neorec .
FROM python:3.12-slim-bookworm

RUN --mount=type=bind,target=/source pip install --no-cache-dir "/source[analysis,dask]"

RUN useradd --create-home neorec && install -d -o neorec /home/neorec/state
USER neorec
# Saved models, downloads and compiled kernels, together so that one volume keeps them.
ENV NEOREC_HOME=/home/neorec/state \
    XDG_CACHE_HOME=/home/neorec/state/cache \
    NUMBA_CACHE_DIR=/home/neorec/state/cache/numba
WORKDIR /data

ENTRYPOINT ["neorec"]
CMD ["--help"]

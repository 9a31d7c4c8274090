# From the top of the repository: docker build -f deploy/Dockerfile -t belieftrack .
FROM python:3.12-slim AS build
WORKDIR /src
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY tracker tracker
COPY workers workers
RUN python -m venv /opt/belieftrack \
    && /opt/belieftrack/bin/pip install --no-cache-dir --constraint constraints.txt .
# Only fitting and plotting use these. To keep them, build with --build-arg LEAVE_OUT=
ARG LEAVE_OUT="statsmodels scipy pandas matplotlib fonttools pillow"
RUN /opt/belieftrack/bin/pip uninstall --yes pip $LEAVE_OUT

FROM python:3.12-slim
COPY --from=build /opt/belieftrack /opt/belieftrack
# numba keys its cache by CPU model, so code compiled for the build machine would not be reused.
ENV PATH=/opt/belieftrack/bin:$PATH \
    NUMBA_CPU_NAME=generic \
    NUMBA_CACHE_DIR=/var/cache/compiled \
    OPENBLAS_NUM_THREADS=1 \
    BELIEFTRACK_CACHE_DIR=/var/lib/belieftrack/cache \
    BELIEFTRACK_DATA_DIR=/var/lib/belieftrack/state \
    BELIEFTRACK_METRICS_HOST=0.0.0.0
RUN useradd --uid 10001 --user-group --create-home belieftrack \
    && install -d -o belieftrack -g belieftrack /var/cache/compiled /var/lib/belieftrack /domain
USER 10001:10001
WORKDIR /domain
# Playing the example calls compiles the hot loops now, and not at each worker's start.
RUN example=$(python -c "from belieftrack_worker.demo import EXAMPLE; print(EXAMPLE)") \
    && belieftrack replay "$example/domain.toml" "$example/calls.jsonl" > /dev/null \
    && rm -r "$BELIEFTRACK_CACHE_DIR"
VOLUME /var/lib/belieftrack
EXPOSE 9464
ENTRYPOINT ["belieftrack"]
CMD ["worker", "/domain/domain.toml"]

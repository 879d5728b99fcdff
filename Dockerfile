FROM python:3.11-slim AS build
COPY . /src
RUN python -m venv /opt/taxorule
RUN /opt/taxorule/bin/pip install --no-cache-dir -c /src/constraints.txt /src

FROM python:3.11-slim
COPY --from=build /opt/taxorule /opt/taxorule
# Kernels are compiled for the host's processor at the first start. /tmp keeps them if it is writable.
ENV PATH=/opt/taxorule/bin:$PATH \
    NUMBA_CACHE_DIR=/tmp/kernels \
    TAXORULE_RULES=/rules/rules.bundle \
    TAXORULE_LISTEN=0.0.0.0:50051 \
    TAXORULE_HEALTH=127.0.0.1:50052
USER 65532:65532
EXPOSE 50051 9464
HEALTHCHECK --start-period=120s --interval=15s --timeout=5s CMD ["taxorule", "health"]
ENTRYPOINT ["taxorule"]
CMD ["serve"]

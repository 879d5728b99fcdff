FROM python:3.11-slim AS build
COPY . /src
RUN python -m venv /opt/taxorule
# For rules that vote by meaning, build with --build-arg EXTRAS=[meaning].
ARG EXTRAS=
RUN /opt/taxorule/bin/pip install --no-cache-dir -c /src/constraints.txt "/src$EXTRAS"
RUN NUMBA_CPU_NAME=generic NUMBA_CACHE_DIR=/opt/taxorule/kernels /opt/taxorule/bin/python -m taxorule.service.core.warming
RUN chmod -R a+rX /opt/taxorule/kernels

FROM python:3.11-slim
COPY --from=build /opt/taxorule /opt/taxorule
# The kernels were compiled for any processor. numba reads them only from a writable folder, so they are copied there.
ENV PATH=/opt/taxorule/bin:$PATH \
    NUMBA_CPU_NAME=generic \
    NUMBA_CACHE_DIR=/tmp/kernels \
    TAXORULE_RULES=/rules/rules.bundle \
    TAXORULE_LISTEN=0.0.0.0:50051 \
    TAXORULE_HEALTH=127.0.0.1:50052
USER 65532:65532
EXPOSE 50051 9464
HEALTHCHECK --start-period=120s --interval=15s --timeout=5s CMD ["taxorule", "health"]
ENTRYPOINT ["sh", "-c", "cp -R /opt/taxorule/kernels/. $NUMBA_CACHE_DIR 2>/dev/null; exec taxorule \"$@\"", "sh"]
CMD ["serve"]

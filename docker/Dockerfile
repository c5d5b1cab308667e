# From the repository's root:
#   docker build -f docker/Dockerfile -t cantabile .
#   docker build -f docker/Dockerfile --target cuda -t cantabile:cuda .

ARG RUST_IMAGE=docker.io/library/rust:1.95-slim-bookworm
ARG PYTHON_IMAGE=docker.io/library/python:3.12-slim-bookworm
ARG CPU_IMAGE=docker.io/library/debian:bookworm-slim
ARG CUDA_IMAGE=docker.io/nvidia/cuda:13.0.1-cudnn-runtime-ubuntu24.04

FROM ${RUST_IMAGE} AS build
WORKDIR /source
COPY Cargo.toml Cargo.lock ./
COPY src src
COPY examples examples
COPY onnx/models onnx/models
RUN cargo install --locked --path . --root /installed

FROM ${PYTHON_IMAGE} AS cpu-runtime
RUN pip install --no-deps --target /package onnxruntime==1.32.0

FROM ${PYTHON_IMAGE} AS cuda-runtime
RUN pip install --no-deps --target /package onnxruntime-gpu==1.32.0

# Inside a container, loopback would be unreachable, so both images listen everywhere.
# Publish the port only where you mean to, or set CANTABILE_API_KEYS.

FROM ${CUDA_IMAGE} AS cuda
COPY --from=cuda-runtime /package/onnxruntime/capi/libonnxruntime*.so* /opt/onnxruntime/
COPY --from=build /installed/bin/cantabile /usr/local/bin/
COPY LICENSE NOTICE /usr/share/doc/cantabile/
ENV CANTABILE_RUNTIME_LIBRARY=/opt/onnxruntime/libonnxruntime.so.1.32.0 CANTABILE_LISTEN=0.0.0.0:8080 CANTABILE_DEVICE=cuda
USER 65532:65532
EXPOSE 8080
ENTRYPOINT ["cantabile"]
CMD ["serve"]

FROM ${CPU_IMAGE} AS cpu
COPY --from=cpu-runtime /package/onnxruntime/capi/libonnxruntime*.so* /opt/onnxruntime/
COPY --from=build /installed/bin/cantabile /usr/local/bin/
COPY LICENSE NOTICE /usr/share/doc/cantabile/
ENV CANTABILE_RUNTIME_LIBRARY=/opt/onnxruntime/libonnxruntime.so.1.32.0 CANTABILE_LISTEN=0.0.0.0:8080
USER 65532:65532
EXPOSE 8080
ENTRYPOINT ["cantabile"]
CMD ["serve"]

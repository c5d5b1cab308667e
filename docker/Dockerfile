# The CPU image. From the repository's root: docker build -f docker/Dockerfile -t cantabile .

FROM rust:1.95-slim-bookworm AS build
WORKDIR /source
COPY Cargo.toml Cargo.lock ./
COPY src src
COPY examples examples
COPY onnx/models onnx/models
RUN cargo build --release --locked

FROM python:3.12-slim-bookworm AS runtime
RUN pip install --no-deps --target /package onnxruntime==1.32.0

FROM debian:bookworm-slim
COPY --from=runtime /package/onnxruntime/capi/libonnxruntime.so.1.32.0 /usr/local/lib/libonnxruntime.so
COPY --from=build /source/target/release/cantabile /usr/local/bin/
# Inside a container, loopback would be unreachable. Publish the port only where you mean to, or set CANTABILE_API_KEYS.
ENV CANTABILE_RUNTIME_LIBRARY=/usr/local/lib/libonnxruntime.so CANTABILE_LISTEN=0.0.0.0:8080
USER 65532
EXPOSE 8080
ENTRYPOINT ["cantabile"]
CMD ["serve"]

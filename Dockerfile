FROM python:3.15-slim AS build
RUN pip install --no-cache-dir uv
ENV UV_PROJECT_ENVIRONMENT=/opt/hintwise UV_COMPILE_BYTECODE=1
WORKDIR /source
# Dependencies first, so that a code change reuses this layer.
COPY pyproject.toml uv.lock ./
RUN uv sync --frozen --no-dev --no-install-project
COPY . .
RUN uv sync --frozen --no-dev --no-editable

FROM python:3.15-slim
# Docker's default profile blocks bubblewrap, so the judge relies on the host's Landlock.
RUN apt-get update \
    && apt-get install -y --no-install-recommends libseccomp2 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --user-group hintwise \
    && install -d -o hintwise -g hintwise -m 700 /data
COPY --from=build /opt/hintwise /opt/hintwise
ENV PATH=/opt/hintwise/bin:$PATH HINTWISE_HOME=/data HINTWISE_URL=http://127.0.0.1:8000
USER hintwise
WORKDIR /data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["hintwise"]
CMD ["serve", "--host", "0.0.0.0"]

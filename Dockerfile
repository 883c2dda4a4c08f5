# Cairn as a batch job: see docs/batch.md. Add your project's tools in an image made FROM this one.
#   docker run --volume "$PWD:/state/project" --volume "$HOME/cairn-state:/state/home" \
#     cairn batch fix-dates "Fix the date parser" --check "npm test"
FROM node:22-bookworm-slim AS build
WORKDIR /source
COPY . .
RUN npm ci && npm pack --pack-destination /tmp

FROM node:22-bookworm-slim
RUN apt-get update \
  && apt-get install -y --no-install-recommends ca-certificates git procps tini \
  && rm -rf /var/lib/apt/lists/*
COPY --from=build /tmp/cairn-agent-*.tgz /tmp/
RUN npm install --global /tmp/cairn-agent-*.tgz \
  && rm -rf /tmp/cairn-agent-*.tgz /root/.npm \
  && install -d -o node -g node /state /state/home /state/project

# The image's user "node". A number, so that Kubernetes can tell that it isn't root.
USER 1000:1000
ENV CAIRN_HOME=/state/home
WORKDIR /state/project
# tini reaps what commands leave behind, and passes SIGTERM on. The container is the sandbox.
ENTRYPOINT ["tini", "--", "cairn", "--permissions", "full", "--no-sandbox"]
CMD ["--help"]

# The defaults are pinned to the Node release that the tests run on.
# Any images with Node 24 on the PATH will do. The first also needs npm, a shell and tar.
ARG BUILD_IMAGE=docker.io/library/node:24.16.0-bookworm-slim@sha256:2c87ef9bd3c6a3bd4b472b4bec2ce9d16354b0c574f736c476489d09f560a203
ARG RUNTIME_IMAGE=docker.io/library/node:24.16.0-bookworm-slim@sha256:2c87ef9bd3c6a3bd4b472b4bec2ce9d16354b0c574f736c476489d09f560a203

FROM ${BUILD_IMAGE} AS build
WORKDIR /source
COPY .npmrc package.json package-lock.json ./
RUN npm ci --include=dev --ignore-scripts
COPY . .
# The image holds exactly what the npm package holds. Its command is bundled, and needs no node_modules.
RUN npm run build \
 && npm pack --ignore-scripts --silent \
 && tar -xzf stateward-*.tgz --no-same-owner -C /opt \
 && rm -r /opt/package/dist/lib /opt/package/dist/types

FROM ${RUNTIME_IMAGE}
COPY --from=build /opt/package /opt/stateward
LABEL org.opencontainers.image.title="Stateward" org.opencontainers.image.licenses="Apache-2.0"
ENV NODE_ENV=production
# A number, so that Kubernetes can verify runAsNonRoot.
USER 65532:65532
EXPOSE 8080 8081
ENTRYPOINT ["node", "/opt/stateward/dist/bin/stateward.js"]
CMD ["run"]

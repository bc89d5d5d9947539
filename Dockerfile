FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION=dev
RUN GOOS=$TARGETOS GOARCH=$TARGETARCH make build VERSION=$VERSION && mkdir /data

FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /src/bin/linkfold /usr/local/bin/linkfold
COPY --from=build --chown=65532:65532 /data /data
# A number, so that Kubernetes can verify runAsNonRoot.
USER 65532:65532
ENV LINKFOLD_LISTEN=0.0.0.0:8080 LINKFOLD_DATA_DIR=/data
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s CMD ["linkfold", "health"]
ENTRYPOINT ["linkfold"]
CMD ["serve"]

# A worker. Build it from the top of the checkout:
#   docker build -f examples/workers/Dockerfile --build-arg VERSION="$(git describe --tags --always)" -t mcpe2e-worker .
# VERSION must be what `mcpe2e version` shows on the coordinator. The image can load HTTP servers;
# for stdio servers, start from an image that has them.
FROM golang:1.26 AS build
ARG VERSION=dev
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-X mcpe2e/engine/version.stamped=$VERSION" -o /mcpe2e ./cmd/mcpe2e

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /mcpe2e /mcpe2e
USER 65532:65532
ENTRYPOINT ["/mcpe2e", "worker"]

# The daemon and the libraries that it loads, with no shell and no package manager:
#
#   docker build --tag localhost/deployment-controller:0.1.0 .
#
# hack/build-image.sh builds it without a Docker engine or a registry.

ARG BASE_IMAGE=debian:12-slim

FROM ${BASE_IMAGE} AS build
WORKDIR /src
COPY hack/lib/log.sh hack/lib/packages.sh hack/lib/
RUN bash -euc '. hack/lib/log.sh; . hack/lib/packages.sh; \
               packages::ensure "${PACKAGES_BUILD[@]}" "${PACKAGES_SLIM[@]}"'

COPY . .
ARG JOBS
RUN --mount=type=cache,target=/ccache \
    CCACHE_DIR=/ccache bash -c '. hack/lib/init.sh; . hack/lib/slim.sh; \
                                slim::build_libraries; build::targets slim deployment-controller'
RUN bash -c '. hack/lib/init.sh; . hack/lib/image.sh; . hack/lib/slim.sh; \
             daemon=build/slim/bin/deployment-controller; \
             strip $daemon; \
             image::add_program /image $daemon /usr/bin/deployment-controller; \
             image::add_package_records /image $daemon "${SLIM_PACKAGES[@]}"; \
             image::add_ca_bundle /image'

FROM scratch
COPY --from=build /image /
USER 65532:65532
EXPOSE 8080
ENTRYPOINT ["/usr/bin/deployment-controller"]

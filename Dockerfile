# JupyterLab with the kernel, ffmpeg and NVRTC: one image for the CPU and the GPU. See docs/install.md.

# Any image with Go 1.26; any with micromamba; and any Linux with glibc.
ARG GO_IMAGE=golang:1.26-bookworm
ARG MAMBA_IMAGE=mambaorg/micromamba:2
ARG BASE_IMAGE=debian:bookworm-slim

FROM ${GO_IMAGE} AS program
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=devel
RUN CGO_ENABLED=0 go build -trimpath -o /out/gopherscope \
    -ldflags="-s -w -X github.com/gopherscope/gopherscope/kernel.stamped=${VERSION}" ./cmd/gopherscope

FROM ${MAMBA_IMAGE} AS tools
USER root
COPY scripts/image.yml /tmp/image.yml
RUN micromamba create --yes --quiet --prefix /opt/tools --override-channels --channel conda-forge --file /tmp/image.yml

FROM ${BASE_IMAGE}
COPY --from=tools /opt/tools /opt/tools
COPY --from=program /out/gopherscope /usr/local/bin/gopherscope
COPY LICENSE symbols/NOTICE /usr/local/share/doc/gopherscope/

# The NVIDIA container runtime reads the last two, and brings the host's driver. Kubernetes clusters mount it in /usr/local/nvidia.
ENV PATH=/opt/tools/bin:/usr/local/bin:/usr/bin:/bin:/usr/local/nvidia/bin \
    LD_LIBRARY_PATH=/usr/local/nvidia/lib:/usr/local/nvidia/lib64 \
    HOME=/home/gopher \
    LANG=C.UTF-8 \
    GOPHERSCOPE_NVRTC=/opt/tools/lib/libnvrtc.so.12 \
    NVIDIA_VISIBLE_DEVICES=all \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility

# Anyone may write to these folders, so that --user can name the owner of a mounted one.
RUN gopherscope install --prefix /opt/tools \
    && echo 'gopher:x:1000:1000::/home/gopher:/bin/bash' >>/etc/passwd \
    && echo 'gopher:x:1000:' >>/etc/group \
    && install -d -m 1777 -o 1000 -g 1000 /home/gopher /work
USER 1000:1000
WORKDIR /work
EXPOSE 8888

# JupyterLab prints its address with a new token, unless JUPYTER_TOKEN gives one.
ENTRYPOINT ["tini", "--", "gopherscope"]
CMD ["lab", "--no-browser", "--", "--ip=0.0.0.0"]

ARG BASE_IMAGE=debian:bookworm-slim
FROM ${BASE_IMAGE}

# Tool definitions expect a system-wide "pip install" to work, and some install without "apt-get update",
# which is why the package lists stay.
ENV LANG=C.UTF-8 PIP_BREAK_SYSTEM_PACKAGES=1 PIP_ROOT_USER_ACTION=ignore

# The user's company CA, if there is one. The proxy comes as build arguments, which Docker keeps out of the image.
COPY run/botyard-access /run/botyard-access

RUN . /run/botyard-access/trust.sh \
 && apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      ca-certificates curl file gawk git jq procps python-is-python3 python3 python3-pip python3-venv ripgrep sudo tree \
      unzip zip \
 && apt-get clean \
 && rm -r /run/botyard-access

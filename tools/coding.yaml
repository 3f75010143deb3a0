name: coding
tool_type: internal
description: Git, Python, Node and a C and C++ compiler, for working on code.

install_commands:
  - apt-get update
  - >-
    apt-get install -y --no-install-recommends
    ca-certificates curl g++ git make nodejs npm patch python-is-python3 python3-dev python3-pip python3-pytest python3-venv
  - git config --system user.name Botyard && git config --system user.email bot@botyard.invalid
  # These keep caches, and git's refreshing of its index, out of the review.
  - export GIT_OPTIONAL_LOCKS=0 PYTHONDONTWRITEBYTECODE=1 PYTEST_ADDOPTS='-o cache_dir=/tmp/pytest-cache'
  - git config --system diff.autoRefreshIndex false
  - export PATH="/root/.local/bin:$PATH" PIP_BREAK_SYSTEM_PACKAGES=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_ROOT_USER_ACTION=ignore
  - export npm_config_prefix=/root/.local npm_config_update_notifier=false npm_config_audit=false

verify_commands:
  - git --version && pytest --version && npm --version && g++ --version

usage_instructions_to_llm: |
  You have git, python3 with pip and pytest, node with npm, make, gcc and g++. `pip install` and `npm install -g` work
  without a virtual environment, and write outside the folder. apt does not work.

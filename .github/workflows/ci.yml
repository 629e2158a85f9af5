name: CI

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
      # Ubuntu restricts the user namespace that ci/agents/run isolates the agents with.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: ci/run

# On each pull request: the generated code is current, and the summary says how the tools change.
name: toolbox tools

on: pull_request

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          # The first parent of the merge commit is the base branch.
          fetch-depth: 2
          persist-credentials: false
      - run: cargo xtask codegen --check
      - run: cargo xtask diff --base HEAD^ --format markdown --exit-zero >>"$GITHUB_STEP_SUMMARY"
        if: ${{ !cancelled() }}

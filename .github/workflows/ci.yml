name: CI

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: '0 3 * * 1'
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    container: debian:bookworm
    timeout-minutes: 60
    steps:
      - name: Install git, so that the checkout is a repository
        run: |
          apt-get update -qq
          apt-get install -y -qq --no-install-recommends ca-certificates git
          git config --system --add safe.directory '*'
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the install tests clone it
      - name: What every change must pass
        if: github.event_name == 'push' || github.event_name == 'pull_request'
        run: .ci/run
      - name: Every compiler and system
        if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
        run: ./dev test-all

name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      # The oldest Rust that the crates claim, so that every run checks the claim.
      - run: |
          rustup toolchain install 1.95 --profile minimal --component clippy,rustfmt --target wasm32-unknown-unknown
          rustup default 1.95
      - run: .ci/run
      - run: .ci/release wasm

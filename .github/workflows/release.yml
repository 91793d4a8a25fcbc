# Builds the wheels and the plain programs, and keeps them as the workflow's artifacts. It publishes nothing.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu, glibc: "2.28" }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, glibc: "2.28" }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
          - { runner: macos-15, target: aarch64-apple-darwin }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 180
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
      GLIBC: ${{ matrix.glibc }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: rustup toolchain install stable --profile minimal && rustup default stable
      - run: pip install maturin ziglang cargo-zigbuild
      - name: Build the wheel
        run: .ci/wheel dist
      - name: Build the program
        run: |
          if [ -n "$GLIBC" ]; then
            cargo zigbuild --locked --release --target "$TARGET.$GLIBC"
          else
            cargo build --locked --release --target "$TARGET"
          fi
          program=$([ "$RUNNER_OS" = Windows ] && echo vaisql.exe || echo vaisql)
          "target/$TARGET/release/$program" --store smoke demo
          tar -czf "dist/vaisql-$TARGET.tar.gz" LICENSE -C "target/$TARGET/release" "$program"
      - name: Test the wheel
        run: |
          pip install dist/*.whl duckdb huggingface_hub ipykernel nbclient onnx onnxruntime pandas polars "psycopg[binary]" pyarrow pytest
          pytest python
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist
          if-no-files-found: error

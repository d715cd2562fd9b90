name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUST_VERSION: "1.95"

# A program needs a glibc as new as the one that it was linked with. So all that is for Linux is built
# in containers, and a newer runner changes nothing in it.
jobs:
  hosts:
    name: devvm and devvm-server for ${{ matrix.arch }}
    strategy:
      matrix:
        include: &linux
          - { arch: x86_64, runner: ubuntu-24.04 }
          - { arch: aarch64, runner: ubuntu-24.04-arm }
    runs-on: ${{ matrix.runner }}
    # It has RHEL 8's glibc, 2.28.
    container: almalinux:8.10
    steps:
      - run: dnf install --assumeyes gcc gcc-c++ git-core make
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Install Rust
        run: |
          curl --proto '=https' --fail --silent --show-error https://sh.rustup.rs |
            sh -s -- -y --profile minimal --default-toolchain "$RUST_VERSION"
          echo "$HOME/.cargo/bin" >>"$GITHUB_PATH"
      - run: scripts/build release hosts
      - uses: actions/upload-artifact@v7
        with:
          name: hosts-${{ matrix.arch }}
          path: target/programs/release/*

  agent:
    name: The agent for ${{ matrix.arch }}
    strategy:
      matrix:
        include: *linux
    runs-on: ${{ matrix.runner }}
    container: rust:1.95-bookworm
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Install musl
        run: |
          apt-get update
          apt-get install --yes musl-tools
          rustup target add "$(uname -m)-unknown-linux-musl"
      - run: scripts/build release agent
      - uses: actions/upload-artifact@v7
        with:
          name: agent-${{ matrix.arch }}
          path: target/programs/release/devvm-agent

  linux:
    name: Packages for ${{ matrix.arch }}
    needs: [hosts, agent]
    strategy:
      matrix:
        include: *linux
    runs-on: ${{ matrix.runner }}
    container: debian:12
    env:
      DEVVM_BIN: programs
      DEVVM_AGENTS: agents
    steps:
      - run: apt-get update && apt-get install --yes binutils ca-certificates git rpm ruby
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          name: hosts-${{ matrix.arch }}
          path: programs
      - uses: actions/download-artifact@v8
        with:
          name: agent-x86_64
          path: agents/x86_64
      - uses: actions/download-artifact@v8
        with:
          name: agent-aarch64
          path: agents/aarch64
      - name: Gather the programs, whose modes an artifact does not keep
        run: |
          cp "agents/$(uname -m)/devvm-agent" programs
          chmod +x programs/*
      - run: scripts/release --strict dist
      - name: Keep one copy of the gem
        if: matrix.arch == 'aarch64'
        run: rm dist/*.gem && sed -i '/\.gem$/d' dist/SHA256SUMS-*
      - uses: actions/upload-artifact@v7
        with:
          name: dist-linux-${{ matrix.arch }}
          path: dist/*

  laptops:
    name: devvm on ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-26, macos-26-intel, windows-2025]
    runs-on: ${{ matrix.runner }}
    env:
      # Without this, the C parts would need the runner's own macOS.
      MACOSX_DEPLOYMENT_TARGET: "11.0"
      # So that devvm.exe needs no Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
      AWS_LC_SYS_PREBUILT_NASM: "1"
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUST_VERSION" --profile minimal && rustup default "$RUST_VERSION"
      - run: scripts/release --strict dist
      - uses: actions/upload-artifact@v7
        with:
          name: dist-${{ matrix.runner }}
          path: dist/*

  publish:
    if: github.ref_type == 'tag'
    needs: [linux, laptops]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          pattern: dist-*
          path: dist
          merge-multiple: true
      # This also fails if the tag is not the programs' version.
      - run: scripts/manifests dist "${GITHUB_REF_NAME#v}" "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft dist/*
        env:
          GH_TOKEN: ${{ github.token }}

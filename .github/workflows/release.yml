# On a tag, publishes prebuilt binaries under the names that `cargo binstall` looks for.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  CARGO_INCREMENTAL: 0
  RUSTUP_TOOLCHAIN: 1.95.0

defaults:
  run:
    shell: bash

jobs:
  checks:
    uses: ./.github/workflows/ci.yml

  build:
    needs: checks
    strategy:
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: .ci/packages
        if: matrix.os == 'ubuntu-24.04'
      - run: |
          cargo install --locked --path cli --root dist --no-track
          [ "$(dist/bin/rpak --version)" = "rpak ${GITHUB_REF_NAME#v}" ]
          dist/bin/rpak man >dist/rpak.1
          for shell in bash zsh fish powershell; do dist/bin/rpak completions "$shell" >"dist/rpak.$shell"; done
          cp LICENSE-* dist
          tar -czf "rpak-$(rustc --print host-tuple).tar.gz" -C dist .
      - uses: actions/upload-artifact@v4
        with:
          name: rpak-${{ matrix.os }}
          path: rpak-*.tar.gz

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" rpak-*.tar.gz --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}

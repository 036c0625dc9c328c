# Checks the assets of each pull request, and tests and ships the game on a tag such as v1.0.0.
name: rpak

on:
  pull_request:
  # A pull request or a tag can read only the caches of the default branch, so that fills them.
  push:
    branches: [main, master]
    tags: ["v*"]

permissions:
  contents: read

env:
  PROJECT: "{project}"
  RPAK: rpak-cli@{version}

defaults:
  run:
    shell: bash

jobs:
  check:
    if: github.ref_type != 'tag'
    runs-on: ubuntu-latest
    strategy:
      matrix:
        profile: [desktop, web]
    env:
      PROFILE: ${{ matrix.profile }}
    steps:
      - uses: actions/checkout@v5
        with:
          lfs: true
      - uses: cargo-bins/cargo-binstall@v1.15.7
      - run: cargo binstall --no-confirm --locked "$RPAK"
      - uses: actions/cache@v4
        with:
          path: ${{ env.PROJECT }}/.rpak/cache
          key: rpak-${{ runner.os }}-${{ matrix.profile }}-${{ github.sha }}
          restore-keys: rpak-${{ runner.os }}-${{ matrix.profile }}-
      - run: rpak check "$PROJECT" --profile "$PROFILE"
      - run: rpak build "$PROJECT" --profile "$PROFILE" -o "$RUNNER_TEMP/new.rpak"
      - name: Report how the download grows
        if: github.event_name == 'pull_request'
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
        run: |
          git fetch --quiet --depth 1 origin "$BASE"
          git checkout --quiet "$BASE"
          if ! rpak build "$PROJECT" --profile "$PROFILE" -o "$RUNNER_TEMP/old.rpak"; then
            echo "The base branch does not build, so there is no size to compare with." >>"$GITHUB_STEP_SUMMARY"
            exit 0
          fi
          cd "$RUNNER_TEMP"
          old=$(wc -c <old.rpak) new=$(wc -c <new.rpak)
          {
            printf 'The %s pack has %d kB (%+d kB).\n\n' "$PROFILE" $((new / 1000)) $(((new - old) / 1000))
            # The status is 1 when the packs differ.
            { rpak diff old.rpak new.rpak || true; } | sed -n '1,200s/^/    /p'
          } >>"$GITHUB_STEP_SUMMARY"

  # For Android or iOS, add a job that builds the app and gives it to `rpak ship` with --runtime.
  ship:
    if: github.ref_type == 'tag'
    runs-on: ${{ matrix.os }}
    permissions:
      contents: write
    strategy:
      fail-fast: false
      matrix:
        # With `test`, the release is started first. A Linux runner can draw without a GPU, and has browsers.
        include:
          - { target: linux, os: ubuntu-22.04, profile: desktop, ending: tar.gz, test: true }
          - { target: windows, os: windows-latest, profile: desktop, ending: zip }
          - { target: macos, os: macos-latest, profile: desktop, ending: zip }
          - { target: web, os: ubuntu-latest, profile: web, ending: zip, test: true }
    env:
      TARGET: ${{ matrix.target }}
      FILE: dist/${{ github.event.repository.name }}-${{ matrix.target }}.${{ matrix.ending }}
    steps:
      - uses: actions/checkout@v5
        with:
          lfs: true
      - uses: cargo-bins/cargo-binstall@v1.15.7
      - run: cargo binstall --no-confirm --locked "$RPAK"
      - uses: actions/cache@v4
        with:
          path: ${{ env.PROJECT }}/.rpak/cache
          key: rpak-${{ runner.os }}-${{ matrix.profile }}-${{ github.sha }}
          restore-keys: rpak-${{ runner.os }}-${{ matrix.profile }}-
      - if: matrix.target == 'linux'
        run: |
          sudo apt-get update
          # The first four build the game, and the others run it with no screen.
          sudo apt-get install -y libasound2-dev libudev-dev libwayland-dev libxkbcommon-dev \
            xvfb libvulkan1 mesa-vulkan-drivers libxkbcommon-x11-0 libx11-xcb1 libxcursor1 libxi6
      - if: matrix.target == 'web'
        run: |
          cd "$PROJECT"
          rustup target add wasm32-unknown-unknown
          cargo fetch
          bindgen=$(cargo pkgid wasm-bindgen)
          cargo binstall --no-confirm --locked "wasm-bindgen-cli@${bindgen##*@}"
      - if: ${{ !matrix.test }}
        run: rpak ship "$TARGET" "$PROJECT" -o "$FILE"
      - if: matrix.test
        run: rpak ship "$TARGET" "$PROJECT" -o "$FILE" --test --screenshot "$RUNNER_TEMP/$TARGET.png"
      - name: Keep the screenshot, also of a test that failed
        if: ${{ matrix.test && !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: screenshot-${{ matrix.target }}
          path: ${{ runner.temp }}/${{ matrix.target }}.png
          if-no-files-found: ignore
          overwrite: true
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          # The job that ends first makes the release.
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes || true
          gh release upload "$GITHUB_REF_NAME" "$FILE" --clobber

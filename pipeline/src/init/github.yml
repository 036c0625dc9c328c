# Checks the assets of each pull request, and tests and ships the game on a tag such as v1.0.0.
#
# These secrets of the repository are used where they are set. Those that hold a file hold it in base64.
#   itch.io, with `itch` in project.toml: BUTLER_API_KEY
#   Android: ANDROID_KEYSTORE, ANDROID_KEYSTORE_PASSWORD and, if it differs, ANDROID_KEY_PASSWORD
#   iOS: IOS_CERTIFICATE (a .p12), IOS_CERTIFICATE_PASSWORD and IOS_PROVISIONING_PROFILE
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
  # What `cargo install` takes rpak from.
  RPAK_SOURCE: "{source}"
  RPAK_COMMIT: "{commit}"

defaults:
  run:
    shell: bash

jobs:
  check:
    if: github.ref_type != 'tag'
    runs-on: ubuntu-latest
    strategy:
      matrix:
        profile: [desktop, mobile, web]
    env:
      PROFILE: ${{ matrix.profile }}
    steps:
      - uses: actions/checkout@v5
        with:
          lfs: true
      # {install}
      # What rpak makes is the same on every system, so they all share this cache.
      - uses: actions/cache@v4
        with:
          path: ${{ env.PROJECT }}/.rpak/cache
          key: rpak-assets-${{ matrix.profile }}-${{ github.sha }}
          restore-keys: rpak-assets-${{ matrix.profile }}-
          enableCrossOsArchive: true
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

  # Keeps a built rpak in the cache for the systems that only a tag needs.
  tools:
    if: github.event_name == 'push' && github.ref_type != 'tag'
    runs-on: ${{ matrix.os }}
    strategy:
      matrix:
        os: [windows-latest, macos-latest]
    steps:
      # {install}

  plan:
    if: github.ref_type == 'tag'
    runs-on: ubuntu-latest
    outputs:
      targets: ${{ steps.plan.outputs.targets }}
      itch: ${{ steps.plan.outputs.itch }}
    steps:
      - uses: actions/checkout@v5
      - id: plan
        run: |
          cd "$PROJECT"
          targets='"linux", "windows", "macos", "web"'
          # A game that is meant for phones turns this feature of Bevy on.
          packages=$(cargo metadata --no-deps --format-version 1)
          if grep -q 'android-native-activity"' <<<"$packages"; then targets+=', "android", "ios"'; fi
          echo "targets=[$targets]" >>"$GITHUB_OUTPUT"
          if grep -Eqs '^[^#]*\bitch\s*=' project.toml; then echo itch=true >>"$GITHUB_OUTPUT"; fi

  ship:
    needs: plan
    permissions:
      contents: write
    strategy:
      fail-fast: false
      matrix:
        target: ${{ fromJSON(needs.plan.outputs.targets) }}
    runs-on: ${{ matrix.target == 'windows' && 'windows-latest' || contains('macos ios', matrix.target) && 'macos-latest' || 'ubuntu-latest' }}
    env:
      TARGET: ${{ matrix.target }}
      NAME: dist/${{ github.event.repository.name }}-${{ matrix.target }}
      PROFILE: ${{ matrix.target == 'web' && 'web' || contains('android ios', matrix.target) && 'mobile' || 'desktop' }}
      UPLOADS: ${{ needs.plan.outputs.itch == 'true' && matrix.target != 'ios' }}
    steps:
      - uses: actions/checkout@v5
        with:
          lfs: true
      # {install}
      - uses: actions/cache/restore@v4
        with:
          path: ${{ env.PROJECT }}/.rpak/cache
          key: rpak-assets-${{ env.PROFILE }}-${{ github.sha }}
          restore-keys: rpak-assets-${{ env.PROFILE }}-
          enableCrossOsArchive: true
      - name: Install what the platform needs
        run: |
          cd "$PROJECT"
          case $TARGET in
            linux)
              sudo apt-get update
              # The first four build the game, and the others run it with no screen.
              sudo apt-get install -y libasound2-dev libudev-dev libwayland-dev libxkbcommon-dev \
                xvfb libvulkan1 mesa-vulkan-drivers libxkbcommon-x11-0 libx11-xcb1 libxcursor1 libxi6
              # With it, the game also runs on systems that are older than this one.
              python3 -m venv "$RUNNER_TEMP/zig"
              "$RUNNER_TEMP/zig/bin/pip" install cargo-zigbuild
              echo "$RUNNER_TEMP/zig/bin" >>"$GITHUB_PATH" ;;
            web)
              rustup target add wasm32-unknown-unknown
              cargo fetch
              bindgen=$(cargo pkgid wasm-bindgen)
              cargo install --locked "wasm-bindgen-cli@${bindgen##*@}" ;;
            macos) rustup target add aarch64-apple-darwin x86_64-apple-darwin ;;
            android) rustup target add aarch64-linux-android ;;
            ios) rustup target add aarch64-apple-ios ;;
          esac
      - name: Install butler
        if: env.UPLOADS == 'true'
        run: |
          case $RUNNER_OS in Linux) system=linux-amd64 ;; Windows) system=windows-amd64 ;; macOS) system=darwin-arm64 ;; esac
          cd "$RUNNER_TEMP"
          curl -fsSL -o butler.zip "https://broth.itch.zone/butler/$system/LATEST/archive/default"
          unzip -q butler.zip -d butler
          chmod +x butler/butler*
          echo "$RUNNER_TEMP/butler" >>"$GITHUB_PATH"
      - name: Unpack the signing keys
        if: contains('android ios', matrix.target)
        env:
          KEYSTORE: ${{ secrets.ANDROID_KEYSTORE }}
          CERTIFICATE: ${{ secrets.IOS_CERTIFICATE }}
          PASSWORD: ${{ secrets.IOS_CERTIFICATE_PASSWORD }}
          PROVISIONING_PROFILE: ${{ secrets.IOS_PROVISIONING_PROFILE }}
        run: |
          cd "$RUNNER_TEMP"
          if [ "$TARGET" = android ] && [ -n "$KEYSTORE" ]; then base64 --decode <<<"$KEYSTORE" >release.jks; fi
          if [ "$TARGET" = ios ] && [ -n "$CERTIFICATE" ]; then
            base64 --decode <<<"$PROVISIONING_PROFILE" >game.mobileprovision
            base64 --decode <<<"$CERTIFICATE" >certificate.p12
            keychain=$PWD/signing.keychain-db word=$(openssl rand -hex 16)
            security create-keychain -p "$word" "$keychain"
            # With no flags, it stays unlocked through a long build.
            security set-keychain-settings "$keychain"
            security unlock-keychain -p "$word" "$keychain"
            security import certificate.p12 -k "$keychain" -P "$PASSWORD" -T /usr/bin/codesign
            security set-key-partition-list -S apple-tool:,apple: -k "$word" "$keychain" >/dev/null
            security list-keychains -d user -s "$keychain"
            security find-identity -p codesigning "$keychain" | grep -Eom1 '[0-9A-F]{40}' >identity
          fi
      - name: Ship
        env:
          BUTLER_API_KEY: ${{ secrets.BUTLER_API_KEY }}
          RPAK_KEYSTORE_PASSWORD: ${{ secrets.ANDROID_KEYSTORE_PASSWORD }}
          RPAK_KEY_PASSWORD: ${{ secrets.ANDROID_KEY_PASSWORD }}
        run: |
          flags=()
          case $TARGET in linux) ending=tar.gz ;; android) ending=apk ;; ios) ending=ipa ;; *) ending=zip ;; esac
          # A Linux runner can draw without a GPU, and has browsers, so these are started first.
          case $TARGET in linux | web) flags+=(--test --screenshot "$RUNNER_TEMP/$TARGET.png") ;; esac
          if [ -f "$RUNNER_TEMP/release.jks" ]; then
            flags+=(--keystore "$RUNNER_TEMP/release.jks")
            rpak ship android "$PROJECT" -o "$NAME.aab" "${flags[@]}"
          elif [ "$TARGET" = android ]; then
            # It gets a debug key, which is not for players.
            UPLOADS=false ending=debug.apk
          fi
          if [ -f "$RUNNER_TEMP/identity" ]; then
            flags+=(--identity "$(cat "$RUNNER_TEMP/identity")" --provisioning-profile "$RUNNER_TEMP/game.mobileprovision")
          fi
          if [ "$UPLOADS" = true ] && [ -n "$BUTLER_API_KEY" ]; then
            flags+=(--upload)
          elif [ "$UPLOADS" = true ]; then
            echo "::warning::The game is not uploaded to itch.io, since the secret BUTLER_API_KEY is not set."
          fi
          rpak ship "$TARGET" "$PROJECT" -o "$NAME.$ending" "${flags[@]}"
      - name: Keep the screenshot, also of a test that failed
        if: ${{ contains('linux web', matrix.target) && !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: screenshot-${{ matrix.target }}
          path: ${{ runner.temp }}/${{ matrix.target }}.png
          if-no-files-found: ignore
          overwrite: true
      - name: Add it to the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          # The job that ends first makes the release.
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes || true
          gh release upload "$GITHUB_REF_NAME" "$NAME".* --clobber

# Runs scripts/device-check on the Android emulator. This workflow has not been run yet.
name: Emulator

on:
  workflow_dispatch:
  schedule:
    - cron: "17 3 * * 1"

permissions:
  contents: read

jobs:
  device-check:
    name: API ${{ matrix.api }}
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        # Android 9, 11, 12, 15 and 16, like the profiles of the stand-in phone.
        api: [28, 30, 31, 35, 36]
    steps:
      - uses: actions/checkout@v4
      - name: Make room for the system image
        run: sudo rm -rf /usr/share/dotnet /opt/ghc /usr/local/.ghcup
      - run: rustup toolchain install stable --profile minimal && rustup default stable
      - uses: Swatinem/rust-cache@v2
      - name: Build before the emulator takes the cores
        run: scripts/test --test conformance --no-run
      - name: Fetch scrcpy's server
        run: |
          release=https://github.com/Genymobile/scrcpy/releases/download/v3.3.4
          cd "$RUNNER_TEMP"
          curl --fail --location --remote-name-all "$release/scrcpy-server-v3.3.4" "$release/SHA256SUMS.txt"
          sha256sum --check --ignore-missing SHA256SUMS.txt
          echo "SCRCPY_SERVER_PATH=$RUNNER_TEMP/scrcpy-server-v3.3.4" >>"$GITHUB_ENV"
      - name: Let the emulator use KVM
        run: sudo chmod a+rw /dev/kvm
      - uses: reactivecircus/android-emulator-runner@v2
        with:
          api-level: ${{ matrix.api }}
          target: google_apis
          arch: x86_64
          profile: pixel_2
          script: scripts/device-check

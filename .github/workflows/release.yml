name: Release

on:
  push:
    tags: ["v*"]

permissions: {}

jobs:
  build:
    name: Build for ${{ matrix.target }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    permissions:
      contents: read
    strategy:
      matrix:
        include:
          # With musl, one static binary runs on every distribution.
          - {runner: ubuntu-24.04, target: x86_64-unknown-linux-musl}
          - {runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl}
          - {runner: macos-15, target: aarch64-apple-darwin}
          - {runner: macos-15-intel, target: x86_64-apple-darwin}
    env:
      TARGET: ${{ matrix.target }}
      RUSTUP_TOOLCHAIN: "1.95"
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET" --no-self-update
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install --yes musl-tools
      - name: Build and pack
        env:
          CARGO_PROFILE_RELEASE_STRIP: symbols
          # `kindwalk init` writes it into the user's workflow.
          KINDWALK_REPOSITORY: ${{ github.server_url }}/${{ github.repository }}
        run: |
          cargo build --locked --release --package kindwalk --target "$TARGET"
          mkdir dist
          cp LICENSE "${CARGO_TARGET_DIR:-target}/$TARGET/release/kindwalk" dist
          cd dist
          # The workflow that `kindwalk init` writes looks for the tag of its own version.
          test "$(./kindwalk --version)" = "kindwalk ${GITHUB_REF_NAME#v}"
          archive=kindwalk-$(uname -s)-$(uname -m).tar.gz
          tar -czf "$archive" kindwalk LICENSE
          shasum -a 256 "$archive" >"$archive.sha256"
      - uses: actions/upload-artifact@b7c566a772e6b6bfb58ed0dc250532a479d7789f # v6.0.0
        with:
          name: ${{ matrix.target }}
          path: dist/kindwalk-*
          if-no-files-found: error

  publish:
    name: Publish the release
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@37930b1c2abaa49bbe596cd826c3c89aef350131 # v7.0.0
        with:
          merge-multiple: true
          path: dist
      - env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes

#!/usr/bin/env bash
# Takes the binary of the release $KINDWALK_TAG if there is one, and else builds kindwalk.
set -euo pipefail
if command -v kindwalk; then exit 0; fi
: "${KINDWALK_REPOSITORY:?set it to the URL of the Git repository that kindwalk comes from}"
mkdir -p "$RUNNER_TEMP/kindwalk/bin"
cd "$RUNNER_TEMP/kindwalk"
archive=kindwalk-$(uname -s)-$(uname -m).tar.gz
url=$KINDWALK_REPOSITORY/releases/download/$KINDWALK_TAG/$archive
if curl --fail --silent --location --retry 3 --remote-name "$url"; then
  curl --fail --silent --show-error --location --retry 3 "$url.sha256" | shasum -a 256 --check
  tar -xzf "$archive" -C bin kindwalk
else
  echo "There is no $url, so kindwalk is built from its source."
  if [ -z "${KINDWALK_SOURCE:-}" ]; then
    KINDWALK_SOURCE=source
    git clone --quiet "$KINDWALK_REPOSITORY" source
    git -C source checkout --quiet "$KINDWALK_TAG" || echo "It has no such tag, so its default branch is built."
  fi
  if ! rustup run 1.95 cargo --version; then rustup toolchain install 1.95 --profile minimal --no-self-update; fi
  rustup run 1.95 cargo install --locked --path "$KINDWALK_SOURCE/harness" --root .
fi
echo "$PWD/bin" >>"$GITHUB_PATH"

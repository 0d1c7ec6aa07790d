#!/usr/bin/env bash
# Tests Haskell and OCaml, whose toolchains are too large to install in CI. Needs root, on Debian or Ubuntu.
set -euo pipefail
cd "$(dirname "$0")/.."

if ! command -v ghc || ! command -v ocamlopt; then
  apt-get update
  DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends ghc ocaml-nox
fi
cargo test --test e2e more_languages -- --ignored

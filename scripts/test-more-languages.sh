#!/usr/bin/env bash
# Tests C#, Haskell and OCaml, which would make CI too slow. Needs root, on Debian or Ubuntu.
set -euo pipefail
cd "$(dirname "$0")/.."

if ! command -v ghc || ! command -v ocamlopt || ! command -v mcs; then
  apt-get update
  DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends ghc ocaml-nox \
    mono-mcs libmono-system-numerics4.0-cil ruby
fi
cargo test --test e2e more_languages -- --ignored

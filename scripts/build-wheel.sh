#!/usr/bin/env bash
# Builds a static judge, target/release/judge, and a wheel that holds it, in target/wheels/.
# Needs maturin and glibc's static libraries. Any arguments go to `maturin build`, in place of --release.
set -euo pipefail
cd "$(dirname "$0")/.."

# The plain `linux` tag is the one that pip takes on both glibc and musl systems.
# Only the last crate is told to link statically, so dependencies that are already built are reused.
maturin build --locked --bindings bin --compatibility linux "${@:---release}" -- -C target-feature=+crt-static

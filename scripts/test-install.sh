#!/usr/bin/env bash
# Installs the judge from the `cargo package` archive, and uses it in an empty folder.
set -euo pipefail
cd "$(dirname "$0")/.."
target=$PWD/target
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cargo package --locked --no-verify --allow-dirty --quiet
tar -xf "$target/package/judge-harness-$(cargo pkgid | sed 's/.*[@#]//').crate" -C "$work"
# The tests' profile and build folder, so that the dependencies are not compiled again.
cargo install --locked --debug --target-dir "$target" --config 'profile.dev.package.judge-harness.opt-level=0' \
  --path "$work"/judge-harness-* --root "$work/root"

mkdir "$work/empty"
cd "$work/empty"
"$work/root/bin/judge" init
"$work/root/bin/judge" run

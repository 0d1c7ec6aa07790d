#!/usr/bin/env bash
# Builds the wheel from the `cargo package` archive, installs it with pip, and uses it in an empty folder.
# Needs maturin and python3-venv.
set -euo pipefail
cd "$(dirname "$0")/.."
target=$PWD/target
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cargo package --locked --no-verify --allow-dirty --quiet
tar -xf "$target/package/judge-harness-$(cargo pkgid | sed 's/.*[@#]//').crate" -C "$work"
# The tests' profile and build folder, so that the dependencies are not compiled again.
scripts/build-wheel.sh --profile dev --target-dir "$target" --config 'profile.dev.package.judge-harness.opt-level=0' \
  --manifest-path "$work"/judge-harness-*/Cargo.toml --compression-method stored --out "$work/wheels"

python3 -m venv "$work/venv"
"$work/venv/bin/pip" install --no-index "$work"/wheels/*.whl
mkdir "$work/empty"
cd "$work/empty"
# Without the folder in which rustup keeps Rust.
PATH=$work/venv/bin:/usr/bin:/bin
judge init
judge run

# It starts in a root that has no C library.
unshare --map-root-user --root "$work/venv/bin" /judge --version
# With no HOME and no account, a static glibc would load the host's plug-ins to look for one, and crash.
env -u HOME unshare --map-user=54321 judge completions bash > /dev/null

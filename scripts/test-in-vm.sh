#!/usr/bin/env bash
# Runs the sandbox tests on Debian's stock kernel under QEMU: with cgroup v2 delegated to the judge,
# and with an older Landlock than a development machine has.
#
#   test-in-vm.sh          needs qemu-system-x86, busybox-static and cpio
#   test-in-vm.sh arm64    needs qemu-system-arm, gcc-aarch64-linux-gnu, libc6-dev-arm64-cross, cpio,
#                          and `rustup target add aarch64-unknown-linux-gnu`
#
# Run it on x86-64 Debian. Set KERNEL to use a kernel image of your own, and TESTS to run fewer tests.
set -euo pipefail
shopt -s globstar
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/root
architecture=${1:-amd64}

# Copies a file out of a Debian package.
unpack() {
  (cd "$work" && apt-get "${apt[@]}" -qq download "$1" && dpkg-deb -x "$1"_*.deb "$1")
  install -D "$work/$1"/$2 "$3"
}

case $architecture in
  amd64)
    tools='' target=() apt=() console=ttyS0 qemu=(qemu-system-x86_64)
    install -D "$(command -v busybox)" "$root/bin/busybox"
    ;;
  arm64)
    tools=aarch64-linux-gnu- target=(--target aarch64-unknown-linux-gnu) console=ttyAMA0
    qemu=(qemu-system-aarch64 -machine virt -cpu cortex-a72)
    export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=${tools}gcc
    # Static, as in the wheel, so the machine has no C library at all.
    export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUSTFLAGS='-C target-feature=+crt-static'
    # Package lists of its own, so that the host's apt needs no second architecture.
    mkdir -p "$work/apt/lists/partial"
    apt=(-o APT::Architecture=arm64 -o APT::Architectures=arm64 -o APT::Sandbox::User="$(id -un)"
      -o Dir::State="$work/apt" -o Dir::State::status=/dev/null -o Dir::Cache="$work/apt")
    apt-get "${apt[@]}" -qq update
    unpack busybox-static '**/bin/busybox' "$root/bin/busybox"
    ;;
  *) echo "usage: $0 [amd64|arm64]" >&2 && exit 2 ;;
esac

if [ -z "${KERNEL:-}" ]; then
  package=$(apt-cache "${apt[@]}" depends "linux-image-cloud-$architecture" | awk '$1 == "Depends:" && !seen++ { print $2 }')
  KERNEL=target/vm/$package
  [ -s "$KERNEL" ] || unpack "$package" 'boot/vmlinuz-*' "$KERNEL"
fi

mkdir -p "$root"/{dev,proc,sys,tmp,programs}
cargo test "${target[@]}" --test e2e --no-run --message-format json-render-diagnostics > "$work/build.json"
executable() { grep -o "\"executable\":\"[^\"]*/$1\"" "$work/build.json" | tail -n 1 | cut -d '"' -f 4; }
"${tools}strip" -o "$root/judge" "$(executable judge)"
"${tools}strip" -o "$root/tests" "$(executable 'e2e-[0-9a-f]*')"
for source in tests/programs/*.c; do
  "${tools}gcc" -O1 -pthread -static -o "$root/programs/$(basename "$source" .c)" "$source"
done
if [ "$architecture" = amd64 ]; then
  ldd "$root/judge" "$root/tests" | grep -o '/lib[^ ]*' | sort -u | xargs -I{} install -D {} "$root{}"
fi

cat > "$root/init" <<'INIT'
#!/bin/busybox sh
/bin/busybox --install -s /bin
rm /bin/unshare
mount -t devtmpfs none /dev
mount -t proc none /proc
mount -t sysfs none /sys
mount -t tmpfs none /tmp
mount -t cgroup2 none /sys/fs/cgroup
ip link set lo up
chmod 755 /
export JUDGE_CGROUP=/sys/fs/cgroup/delegated JUDGE_TEST_BINARY=/judge JUDGE_TEST_PROGRAMS=/programs PATH=/bin
echo '+memory +pids' > /sys/fs/cgroup/cgroup.subtree_control
mkdir -p $JUDGE_CGROUP/tests
echo $$ > $JUDGE_CGROUP/tests/cgroup.procs
chown -R 54321 $JUDGE_CGROUP
uname -rm
# Close calls need a true clock, which emulation lacks.
/tests --include-ignored --test-threads 2 $(cat /chosen) --skip close_calls
poweroff -f
INIT
echo "${TESTS:-limits:: containment:: faults::}" > "$root/chosen"
chmod -R a+rX "$root"
chmod +x "$root/init"
(cd "$root" && find . | cpio -o -H newc --quiet -R 0:0) > "$work/initrd"

timeout 1200 "${qemu[@]}" -nic none -nographic -no-reboot -m 3072 -smp 2 -accel tcg \
  -kernel "$KERNEL" -initrd "$work/initrd" -append "console=$console quiet loglevel=1 panic=-1 mitigations=off" \
  < /dev/null | tr -d '\r\033' | tee "$work/log"
grep -q 'test result: ok. [1-9]' "$work/log"

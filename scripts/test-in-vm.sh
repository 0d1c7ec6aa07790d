#!/usr/bin/env bash
# Runs the sandbox tests on Debian's stock kernel under QEMU: with cgroup v2 delegated to the judge,
# and with an older Landlock than a development machine has.
# Needs qemu-system-x86, busybox-static and cpio. Set KERNEL to use a kernel image of your own.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/root

if [ -z "${KERNEL:-}" ]; then
  package=$(apt-cache depends linux-image-cloud-amd64 | awk '$1 == "Depends:" && !seen++ { print $2 }')
  KERNEL=target/vm/$package
  if [ ! -s "$KERNEL" ]; then
    (cd "$work" && apt-get -qq download "$package" && dpkg-deb -x ./*.deb kernel)
    install -D "$work"/kernel/boot/vmlinuz-* "$KERNEL"
  fi
fi

mkdir -p "$root"/{bin,dev,proc,sys,tmp,programs}
cargo test --test e2e --no-run --message-format json > "$work/build.json"
executable() { grep -o "\"executable\":\"[^\"]*/$1\"" "$work/build.json" | tail -n 1 | cut -d '"' -f 4; }
strip -o "$root/judge" "$(executable judge)"
strip -o "$root/tests" "$(executable 'e2e-[0-9a-f]*')"
for source in tests/programs/*.c; do
  cc -O1 -pthread -static -o "$root/programs/$(basename "$source" .c)" "$source"
done
cp "$(command -v busybox)" "$root/bin/"
ldd "$root/judge" "$root/tests" | grep -o '/lib[^ ]*' | sort -u | xargs -I{} install -D {} "$root{}"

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
uname -r
# Close calls need a true clock, which emulation lacks.
/tests --include-ignored --test-threads 2 limits:: containment:: faults:: --skip close_calls && echo VM TESTS PASSED
poweroff -f
INIT
chmod -R a+rX "$root"
chmod +x "$root/init"
(cd "$root" && find . | cpio -o -H newc --quiet -R 0:0) > "$work/initrd"

timeout 600 qemu-system-x86_64 -nic none -nographic -no-reboot -m 3072 -smp 2 -accel tcg \
  -kernel "$KERNEL" -initrd "$work/initrd" -append 'console=ttyS0 quiet loglevel=1 panic=-1 mitigations=off' \
  < /dev/null | tr -d '\r\033' | tee "$work/log"
grep -q 'VM TESTS PASSED' "$work/log"

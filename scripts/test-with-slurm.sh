#!/usr/bin/env bash
# Runs the Slurm tests against a real one-node Slurm, in a network namespace that has only loopback.
# Needs root, and Debian's slurmctld, slurmd, slurm-client, munge and iproute2.
set -euo pipefail
cd "$(dirname "$0")/.."

if [ "${1:-}" != --inside ]; then
  tests=$(cargo test --test e2e --no-run --message-format json | grep -o '"executable":"[^"]*/e2e-[0-9a-f]*"' | cut -d '"' -f 4)
  exec unshare --net bash scripts/test-with-slurm.sh --inside "$tests"
fi

work=$(mktemp -d)
chmod 755 "$work"
daemons=()
finish() {
  status=$?
  [ "$status" = 0 ] || tail -n 20 "$work"/*.log
  kill "${daemons[@]}" || true
  wait
  rm -rf "$work"
  exit "$status"
}
trap finish EXIT

ip link set lo up
# Slurm resolves names only where some address other than 127.0.0.1 exists.
ip address add 127.0.0.2/8 dev lo
mkdir "$work"/{state,spool}
(umask 077 && head -c 1024 /dev/urandom > "$work/munge.key")
export SLURM_CONF=$work/slurm.conf
cat > "$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
ReturnToService=2
NodeName=node NodeAddr=127.0.0.1 NodeHostname=$(hostname -s) CPUs=4
PartitionName=all Nodes=node Default=YES State=UP
CONF

start() {
  "$@" > "$work/$1.log" 2>&1 &
  daemons+=($!)
}
start munged --foreground --force --key-file "$work/munge.key" --socket "$work/munge.socket" \
  --pid-file "$work/munge.pid" --seed-file "$work/munge.seed"
timeout 30 sh -c "until [ -S '$work/munge.socket' ]; do sleep 0.1; done"
start slurmctld -D
start slurmd -D -N node
timeout 60 sh -c 'until sinfo --noheader --format=%t 2> /dev/null | grep -qx idle; do sleep 0.3; done'

timeout 300 "$2" --ignored --test-threads 1 shards::slurm | tee "$work/tests.out"
grep -q 'ok. 2 passed' "$work/tests.out"

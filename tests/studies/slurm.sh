#!/usr/bin/env bash
# Starts a Slurm of one node on loopback, and stops it when standard input closes.
#
# usage: slurm.sh DIRECTORY CONTROLLER_PORT NODE_PORT
#
# It prints "ready" once it takes jobs. Clients need SLURM_CONF=DIRECTORY/slurm.conf.
set -euo pipefail
PATH=$PATH:/usr/sbin

# The daemons listen on the address of the host's name. Unless that is loopback, they get a name of their own.
read -r address _ < <(getent ahostsv4 "$(uname -n)") || true
if [ "$address" != 127.0.0.1 ] && [ "$(uname -n)" != localhost ]; then
  namespaces=(--uts)
  [ "$(id -u)" = 0 ] || namespaces+=(--map-current-user --keep-caps)
  exec unshare "${namespaces[@]}" bash -c 'hostname localhost && exec bash "$@"' - "$0" "$@"
fi

directory=$(realpath "$1")
export SLURM_CONF=$directory/slurm.conf
mkdir -p "$directory/state" "$directory/spool"
cat >"$SLURM_CONF" <<EOF
ClusterName=scratch
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$2
SlurmdPort=$3
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$directory/munge.socket
StateSaveLocation=$directory/state
SlurmdSpoolDir=$directory/spool
SlurmctldPidFile=$directory/slurmctld.pid
SlurmdPidFile=$directory/slurmd.pid
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/pgid
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=localhost Default=YES
EOF

daemons=()
stop() {
  [ "${#daemons[@]}" -lt 3 ] || timeout 10 scancel --partition=all || true
  kill "${daemons[@]}" || true
  wait
}
trap stop EXIT

await() {
  for _ in $(seq 300); do
    "$@" && return
    sleep 0.2
  done
  tail "$directory"/*.log >&2
  return 1
}

is_idle() {
  [ "$(sinfo --noheader --format=%t 2>>"$directory/sinfo.log")" = idle ]
}

mungekey --create --keyfile="$directory/munge.key"
# A scratch directory is closed to other users, which munged would refuse.
munged --foreground --force --key-file="$directory/munge.key" --socket="$directory/munge.socket" \
  --pid-file="$directory/munged.pid" --seed-file="$directory/munged.seed" &>"$directory/munged.log" &
daemons+=($!)
await test -S "$directory/munge.socket"
slurmctld -D &>"$directory/slurmctld.log" &
daemons+=($!)
slurmd -D -N localhost &>"$directory/slurmd.log" &
daemons+=($!)
await is_idle

echo ready
cat >/dev/null

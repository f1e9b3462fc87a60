#!/bin/bash
# Run check_slurm.py against a one-machine Slurm from Debian. Needs root, or sudo.
#
# Slurm's daemons listen on every address, so they run in a network namespace that has only loopback.
# Their config exists only in that namespace's mounts, and they end with its first process.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)

if [ "${1:-}" != --inside ]; then
    as_root=$([ "$(id -u)" = 0 ] || echo sudo)
    if ! PATH=$PATH:/usr/sbin type slurmctld slurmd sbatch munged ip >/dev/null 2>&1; then
        $as_root apt-get update
        $as_root apt-get install --yes --no-install-recommends slurmctld slurmd slurm-client munge iproute2
    fi
    exec $as_root env PATH="$PATH:/usr/sbin" \
        unshare --net --mount --uts --pid --fork --kill-child --mount-proc "$0" --inside "$@"
fi
shift

hostname localhost
ip link set lo up
# With 127.0.0.1 alone, the resolver tells Slurm that the machine has no IPv4.
ip address add 127.0.0.2/8 dev lo
mount -t tmpfs tmpfs /etc/slurm
mount -t tmpfs tmpfs /run
mkdir -p /run/munge /run/slurm/{state,spool}

cat >/etc/slurm/slurm.conf <<CONF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
StateSaveLocation=/run/slurm/state
SlurmdSpoolDir=/run/slurm/spool
SlurmctldLogFile=/run/slurm/slurmctld.log
SlurmdLogFile=/run/slurm/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SlurmdParameters=config_overrides
MinJobAge=3600
GresTypes=gpu
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4 RealMemory=16000 Gres=gpu:1
PartitionName=other Nodes=localhost Default=YES State=DOWN
PartitionName=imaging Nodes=localhost MaxTime=INFINITE State=UP
PartitionName=cards Nodes=localhost MaxTime=INFINITE State=UP
CONF
# Slurm takes any device file for a GPU. The jobs find none, and compute on the CPU.
echo "Name=gpu File=/dev/null" >/etc/slurm/gres.conf

mungekey --create --keyfile /run/munge/key
munged --force --key-file /run/munge/key --log-file /run/munge/log --seed-file /run/munge/seed
slurmctld
slurmd
trap 'scontrol shutdown' EXIT
for _ in $(seq 60); do
    [ "$(sinfo --noheader --partition imaging --format %t)" = idle ] && break
    sleep 1
done

pytest -p no:cacheprovider "$here/check_slurm.py" "$@" || { tail -n 20 /run/slurm/*.log; exit 1; }

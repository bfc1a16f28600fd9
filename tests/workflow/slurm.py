"""A real one-node Slurm in a network namespace of its own, where only loopback exists."""

import contextlib
import os
import socket
import subprocess
import tempfile
from pathlib import Path

from tests.workflow.project import wait_for

CONFIG = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/slurmd.log
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
MpiDefault=none
ReturnToService=2
NodeName={host} NodeAddr=127.0.0.1 CPUs=2 RealMemory=16000
PartitionName=main Nodes=ALL Default=YES State=UP
"""
# The executor plugin drops SLURM_CONF, so the config is mounted at its usual place, privately.
START = """
ip link set lo up
ip address add 127.0.0.2/8 dev lo
mount --bind . /etc/slurm
munged --force --key-file=$PWD/munge.key --socket=$PWD/munge.socket --pid-file=$PWD/munge.pid \
    --log-file=$PWD/munge.log --seed-file=$PWD/munge.seed
slurmctld
slurmd
echo ready
while true; do wait; sleep 1; done
"""


@contextlib.contextmanager
def cluster():
    """Yields the prefix that runs a command on the cluster's node. Everything ends with it."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "munge.key").write_bytes(os.urandom(128))
        host = socket.gethostname().split(".")[0]
        (folder / "slurm.conf").write_text(CONFIG.format(host=host, folder=folder))
        isolated = ["unshare", "--net", "--mount", "--pid", "--mount-proc", "--kill-child"]
        command = [*isolated, "bash", "-ec", START]
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as node:
            try:
                assert node.stdout.readline() == "ready\n"
                first = subprocess.check_output(["pgrep", "-P", str(node.pid)], text=True).strip()
                inside = ["nsenter", "--target", first, "--net", "--mount", "--pid", "--wd=."]
                wait_for(lambda: b"idle" in subprocess.check_output([*inside, "sinfo"]), 60)
                yield inside
            finally:
                node.kill()

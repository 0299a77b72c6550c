"""Hands a job to the run's `job_server`. Every job's command starts here, so it imports little."""

import json
import os
import socket
import struct
import sys
from collections.abc import Sequence

ADDRESS_VARIABLE = "DICEAUDIT_JOB_SERVER"
STARTED, KILLED_STATUS = b"+", 137


def run_on_server(arguments: Sequence[str]) -> int | None:
    """The job's exit status, or None if no server took it."""
    name = os.environ.pop(ADDRESS_VARIABLE, None)
    if name is None:
        return None
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as link:
        try:
            link.connect(f"\0{name}")
            if not is_ours(link):
                return None
            socket.send_fds(link, [json.dumps([arguments, dict(os.environ)]).encode()], [1, 2])
            if link.recv(1) != STARTED:
                return None
        except OSError:
            return None
        if status := link.recv(1):
            return status[0]
    print("The job was killed, perhaps for want of memory.", file=sys.stderr)
    return KILLED_STATUS


def is_ours(link: socket.socket) -> bool:
    _, user, _ = struct.unpack("3i", link.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))
    return bool(user == os.geteuid())

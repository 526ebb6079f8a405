"""Whose program is at the other end of a loopback connection. TCP does not say, but the kernel knows."""

import ipaddress
import shutil
import struct
import subprocess
import sys
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

Address = tuple[str, int]

_ATTEMPTS = 3
"""The kernel's table is read in pieces, and a row can slip between two while other connections close."""


def _in_table(address: Address, *, is_mapped: bool) -> str:
    packed = bytes(10) + b"\xff\xff" if is_mapped else b""
    packed += ipaddress.ip_address(address[0]).packed
    return "".join(f"{word:08X}" for (word,) in struct.iter_unpack("=I", packed)) + f":{address[1]:04X}"


def user_by_proc(client: Address, server: Address) -> int | None:
    """Linux. A program with an IPv6 socket may have called an IPv4 address."""
    tables = [("tcp6", False)] if ":" in client[0] else [("tcp", False), ("tcp6", True)]
    for name, is_mapped in tables * _ATTEMPTS:
        ends = " ".join(_in_table(end, is_mapped=is_mapped) for end in (client, server))
        with suppress(OSError), Path("/proc/net", name).open(encoding="ascii") as rows:
            for fields in (row.split() for row in rows if ends in row):
                # A socket that its program has closed has no inode, and is listed as root's.
                if fields[9] != "0":
                    return int(fields[7])
    return None


def user_by_lsof(client: Address, server: Address, among: Collection[int]) -> int | None:
    """macOS and the BSDs."""
    near, far = (f"[{host}]:{port}" if ":" in host else f"{host}:{port}" for host, port in (client, server))
    program = (
        shutil.which("lsof", path="/usr/sbin:/usr/bin:/usr/local/sbin:/usr/local/bin") or "/usr/sbin/lsof"
    )
    command = [program, "-nPw", "-a", f"-iTCP:{client[1]}", "-u", ",".join(map(str, among)), "-Fun"]
    user = None
    with suppress(OSError, subprocess.TimeoutExpired):
        for line in subprocess.run(
            command, capture_output=True, text=True, timeout=10, check=False
        ).stdout.split():
            if line.startswith("u"):
                user = int(line[1:])
            elif line == f"n{near}->{far}":
                return user
    return None


def is_one_of(users: Collection[int], client: Address, server: Address) -> bool:
    """False too if it cannot be told."""
    user = user_by_proc(client, server) if sys.platform == "linux" else user_by_lsof(client, server, users)
    return user in users

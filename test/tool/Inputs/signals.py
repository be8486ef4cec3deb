"""Sends signals to a launcher whose compiler is busy, for launcher-options.test."""

import os
import signal
import subprocess
import sys
from pathlib import Path

# Like GCC's driver, it leaves its own child running when it is stopped.
COMPILER = """#!/bin/sh
case " $* " in *" -E "*) exec g++ "$@" ;; esac
sh -c 'echo $PPID $$ > started; read -r word < finish'
exec g++ "$@"
"""


def start(*before: str) -> tuple[subprocess.Popen[bytes], list[str]]:
    words = [*before, sys.argv[1], "launch", "./slow-g++", "-c", "reorder.cpp", "-o", "slow.o"]
    launcher = subprocess.Popen(words, env={**os.environ, "TMPDIR": str(temporary)})
    processes = Path("started").read_text().split()
    assert len(processes) == 2 and any(temporary.iterdir())
    return launcher, processes


temporary = Path("temporary").resolve()
temporary.mkdir()
os.mkfifo("started")
os.mkfifo("finish")
Path("slow-g++").write_text(COMPILER)
Path("slow-g++").chmod(0o755)
signal.alarm(120)

for stop in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
    signal.signal(stop, signal.SIG_DFL)
    stopped, compilers = start()
    stopped.send_signal(stop)
    assert stopped.wait() == -stop
    assert not any(Path("/proc", process).exists() for process in compilers)
    assert not any(temporary.iterdir()) and not Path("slow.o").exists()

detached, _ = start("nohup")
detached.send_signal(signal.SIGHUP)
Path("finish").write_text("now\n")
assert detached.wait() == 0 and Path("slow.o").exists()

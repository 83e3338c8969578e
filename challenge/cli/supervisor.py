"""Starts the site's processes, restarts any that exits, and stops them together."""

import logging
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress

logger = logging.getLogger(__name__)

# Jobs that are killed after this timeout are recovered by `requeue_stale_jobs`.
STOP_TIMEOUT_SECONDS = 4
POLL_INTERVAL_SECONDS = 0.5
# stdin closes whenever the supervisor exits, even on SIGKILL. PID 0 targets the process group.
WATCHDOG_COMMAND = ("sh", "-c", "read -r line; kill -s KILL 0")


class ProcessGroup:
    """A command and its descendants, which are killed when the supervisor exits."""

    def __init__(self, command: Sequence[str]) -> None:
        self.watchdog = subprocess.Popen(WATCHDOG_COMMAND, stdin=subprocess.PIPE, process_group=0)
        self.process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, process_group=self.watchdog.pid
        )

    def kill_processes(self) -> None:
        self.watchdog.communicate()
        self.process.kill()
        self.process.wait()


def supervise_processes(commands: Mapping[str, Sequence[str]]) -> None:
    """Run and restart `commands` until a stop signal arrives, then terminate them."""
    stop_signals = [signal.SIGINT, signal.SIGTERM]
    # Under nohup, SIGHUP must remain ignored.
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        stop_signals.append(signal.SIGHUP)
    received_signals: list[int] = []
    for stop_signal in stop_signals:
        signal.signal(
            stop_signal, lambda signal_number, frame: received_signals.append(signal_number)
        )

    process_groups = {name: ProcessGroup(command) for name, command in commands.items()}
    while not received_signals:
        for name, process_group in process_groups.items():
            if (exit_status := process_group.process.poll()) is not None:
                logger.warning(
                    "The %s process ended with status %d. Restarting it.", name, exit_status
                )
                process_group.kill_processes()
                process_groups[name] = ProcessGroup(commands[name])
        time.sleep(POLL_INTERVAL_SECONDS)
    _stop_process_groups(list(process_groups.values()))


def _stop_process_groups(process_groups: Sequence[ProcessGroup]) -> None:
    for process_group in process_groups:
        process_group.process.terminate()
    deadline = time.monotonic() + STOP_TIMEOUT_SECONDS
    for process_group in process_groups:
        with suppress(subprocess.TimeoutExpired):
            process_group.process.wait(max(deadline - time.monotonic(), 0))
        process_group.kill_processes()

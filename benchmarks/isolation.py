"""Measure the duration and peak memory of one call in an isolated subprocess."""

import multiprocessing
import re
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Cost:
    result: Any
    seconds: float
    peak_mb: float
    """The peak RSS of the process."""
    added_mb: float
    """The peak RSS minus the RSS after loading imports and arguments."""


def measure_in_subprocess(
    operation: Callable[..., object],
    *arguments: object,
    initializer: Callable[[], object] | None = None,
) -> Cost:
    """Measure `operation(*arguments)` in a new process, after an untimed call to `initializer`."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), initializer) as executor:
        return executor.submit(_measure_call, operation, arguments).result()


def _measure_call(operation: Callable[..., object], arguments: tuple[object, ...]) -> Cost:
    initial_mb, start_time = _read_memory_megabytes("VmRSS"), time.perf_counter()
    result = operation(*arguments)
    seconds, peak_mb = time.perf_counter() - start_time, _read_memory_megabytes("VmHWM")
    return Cost(result, seconds, peak_mb, peak_mb - initial_mb)


def _read_memory_megabytes(field: str) -> float:
    [kilobytes] = re.findall(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())
    return int(kilobytes) / 1024

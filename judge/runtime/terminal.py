"""The program's standard streams.

Prompts and echoed input are written to stderr, not stdout. The offsets of both streams are recorded
at each write, so that the judge can interleave them into a transcript.
"""

import builtins
import io
import os
import sys
from contextlib import suppress

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

MAX_STREAM_OFFSETS = 500
MAX_ECHO_LENGTH = 200
MAX_ECHO_BYTES = 32_000
"""The allowance for prompts and echoed input, which is excluded from the output limit."""


class Terminal:
    def __init__(self) -> None:
        self.stdout = sys.stdout
        self.stdout.reconfigure(errors="surrogateescape")  # type: ignore[union-attr]
        raw_stderr = _RecordingStderr(self)
        self.stderr = io.TextIOWrapper(raw_stderr, "utf-8", "backslashreplace", write_through=True)
        vars(sys).update(stderr=self.stderr, __stderr__=self.stderr)
        builtins.input = self.create_input_builtin()
        self.reset_state()

    def reset_state(self) -> None:
        """Discard the previous case's stream offsets and buffered input."""
        self.stream_offsets: list[tuple[int, int]] = []
        """The sizes of stdout and stderr before each write to stderr."""
        self.remaining_echo_bytes = MAX_ECHO_BYTES
        self.stdin = open(0, encoding="utf-8", closefd=False)  # noqa: SIM115
        vars(sys).update(stdin=self.stdin, __stdin__=self.stdin)

    def create_input_builtin(self) -> Callable[..., str]:
        def input(prompt: object = "", /) -> str:
            """Read a line from standard input, without its line end."""
            prompt_text = str(prompt)
            if sys.stdout is not self.stdout:
                sys.stdout.write(prompt_text)
            line = sys.stdin.readline()
            if self.remaining_echo_bytes and len(self.stream_offsets) < MAX_STREAM_OFFSETS:
                echoed_line = line and line.removesuffix("\n")[:MAX_ECHO_LENGTH] + "\n"
                echo = (prompt_text[:MAX_ECHO_LENGTH] + echoed_line).encode(errors="replace")
                self.remaining_echo_bytes -= self.write_stderr(echo[: self.remaining_echo_bytes])
            if not line:
                raise EOFError("EOF when reading a line")
            return line.removesuffix("\n")

        input.__qualname__ = "input"
        return input

    def write_stderr(self, data: bytes) -> int:
        if len(self.stream_offsets) < MAX_STREAM_OFFSETS:
            with suppress(ValueError, OSError):
                self.stdout.flush()
                self.stream_offsets.append((os.fstat(1).st_size, os.fstat(2).st_size))
        return os.write(2, data)

    def flush_streams(self) -> None:
        for stream in (self.stdout, sys.stdout, sys.stderr):
            flush_stream(stream)


def flush_stream(stream: Any) -> None:
    # The program may have closed or replaced `stream`, or been interrupted during a write.
    with suppress(Exception):
        stream.flush()


class _RecordingStderr(io.FileIO):
    def __init__(self, terminal: Terminal) -> None:
        super().__init__(2, "w", closefd=False)
        self.terminal = terminal

    def write(self, data: Any, /) -> int:
        return self.terminal.write_stderr(data)

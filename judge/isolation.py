"""The paths that a program may read, and the command that starts an isolated server."""

import shutil
import subprocess
import sys
import sysconfig
import zoneinfo
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from judge.runtime.confinement import get_landlock_abi

RUNTIME_DIRECTORY = Path(__file__).parent / "runtime"
SANDBOX_CODE_DIRECTORY = Path("/judge")
SANDBOX_SCRATCH_DIRECTORY = Path("/scratch")
# A hard limit on the tmpfs. The resource monitor enforces `Limits.disk_mb` by polling.
MAX_SCRATCH_BYTES = 512 * 2**20
# Not -I, which would ignore PYTHONHASHSEED and let the order of sets change between servers.
PYTHON_OPTIONS = ("-S", "-s", "-P", "-B", "-X", "utf8")
ENVIRONMENT = {"PYTHONHASHSEED": "0", "MALLOC_ARENA_MAX": "1", "LD_BIND_NOW": "1", "TZ": "UTC"}


@dataclass(frozen=True)
class Isolation:
    """The sandbox layers that restrict file system access."""

    bubblewrap: str | None
    """The path of the `bwrap` executable, or None to disable it."""
    landlock: int
    """The ABI version to use, or 0 for none."""

    def __str__(self) -> str:
        layers = {"bubblewrap": self.bubblewrap, f"Landlock ABI {self.landlock}": self.landlock}
        return " and ".join(name for name, is_enabled in layers.items() if is_enabled)


def list_available_isolations() -> list[Isolation]:
    """Return the configurations that this machine may support, strongest first."""
    bubblewrap_path, abi_version = shutil.which("bwrap"), get_landlock_abi()
    isolations = [Isolation(bubblewrap_path, abi_version)] if bubblewrap_path else []
    return [*isolations, Isolation(None, abi_version)] if abi_version else isolations


def build_server_command(isolation: Isolation) -> list[str]:
    code_directory = SANDBOX_CODE_DIRECTORY if isolation.bubblewrap else RUNTIME_DIRECTORY.parent
    bootstrap_code = (
        f"import sys; sys.path.append({str(code_directory)!r}); "
        "from runtime.server import run_server; run_server()"
    )
    python_command = [str(_get_interpreter_path()), *PYTHON_OPTIONS, "-c", bootstrap_code]
    if not isolation.bubblewrap:
        return python_command
    bubblewrap_command = [isolation.bubblewrap, "--unshare-all", "--as-pid-1", "--cap-drop", "ALL"]
    bubblewrap_command += ["--hostname", "judge", "--dev", "/dev", "--remount-ro", "/dev"]
    if isolation.landlock:
        # /dev/stdin needs /proc, which without Landlock exposes other processes' memory.
        bubblewrap_command += ["--proc", "/proc"]
    for path in (*_list_runtime_paths(), _get_interpreter_path()):
        bubblewrap_command += ["--ro-bind", str(path), str(path)]
    for path in _list_package_directories():
        bubblewrap_command += ["--tmpfs", str(path), "--remount-ro", str(path)]
    bubblewrap_command += [
        "--ro-bind",
        str(RUNTIME_DIRECTORY),
        str(SANDBOX_CODE_DIRECTORY / RUNTIME_DIRECTORY.name),
    ]
    help_result = subprocess.run([isolation.bubblewrap, "--help"], capture_output=True, check=False)
    if b"--size" in help_result.stdout:
        bubblewrap_command += ["--size", str(MAX_SCRATCH_BYTES)]
    return [
        *bubblewrap_command,
        "--tmpfs",
        str(SANDBOX_SCRATCH_DIRECTORY),
        "--remount-ro",
        "/",
        *python_command,
    ]


def list_readable_paths(isolation: Isolation) -> list[str]:
    """Return the runtime paths, excluding installed packages.

    Landlock has no deny rules, so each excluded directory's siblings are listed instead.
    """
    # bubblewrap already masks these directories, and each Landlock rule slows every child.
    excluded_paths = (
        [] if isolation.bubblewrap else [path.resolve() for path in _list_package_directories()]
    )

    def expand_allowed_paths(path: Path) -> Iterator[Path]:
        if any(path in directory.parents for directory in excluded_paths):
            for child_path in path.iterdir():
                if not child_path.is_symlink():
                    yield from expand_allowed_paths(child_path)
        elif path not in excluded_paths:
            yield path

    return sorted(
        {
            str(allowed_path)
            for path in _list_runtime_paths()
            for allowed_path in expand_allowed_paths(path.resolve())
        }
    )


def get_stdlib_directory() -> Path:
    return Path(sysconfig.get_path("stdlib")).resolve()


def _get_interpreter_path() -> Path:
    """Return the base interpreter's path, outside any virtual environment."""
    return Path(vars(sys)["_base_executable"]).resolve()


def _list_package_directories() -> list[Path]:
    return list(get_stdlib_directory().glob("*-packages"))


def _list_runtime_paths() -> list[Path]:
    """Return the paths of the standard library, its shared libraries and time zone data."""
    paths = [Path(name) for name in ("/lib64", "/usr/lib64", *zoneinfo.TZPATH)]
    paths += [Path("/etc/ld.so.cache"), *Path("/lib").glob("ld-*")]
    triplet = sysconfig.get_config_var("MULTIARCH") or ""
    system_directories = [Path("/lib", triplet), Path("/usr/lib", triplet)]
    paths += (
        system_directories if system_directories[1].is_dir() else [Path("/lib"), Path("/usr/lib")]
    )
    # pyenv, uv and conda install shared libraries in the standard library's parent directory.
    library_directory = get_stdlib_directory().parent
    if library_directory not in paths:
        paths += library_directory.glob("*.so*")
    return [path for path in (*paths, get_stdlib_directory()) if path.exists()]

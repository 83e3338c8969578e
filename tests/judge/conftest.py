import shutil

import pytest

from judge import Judge, JudgeUnavailable, Limits, Spec
from judge.isolation import Isolation
from judge.runtime.confinement import get_landlock_abi


@pytest.fixture(scope="session", params=["both", "bubblewrap", "Landlock", "Landlock ABI 1"])
def isolation(request):
    bubblewrap_path, abi_version = shutil.which("bwrap"), get_landlock_abi()
    if request.param in ("both", "bubblewrap") and not bubblewrap_path:
        pytest.skip("needs bubblewrap")
    if request.param != "bubblewrap" and not abi_version:
        pytest.skip("needs a kernel with Landlock")
    return {
        "both": Isolation(bubblewrap_path, abi_version),
        "bubblewrap": Isolation(bubblewrap_path, 0),
        "Landlock": Isolation(None, abi_version),
        "Landlock ABI 1": Isolation(None, 1),
    }[request.param]


@pytest.fixture(scope="session")
def isolated_judge(isolation):
    """Yield a judge that uses `isolation`."""
    with Judge(isolation=isolation) as judge:
        try:
            judge.check()
        except JudgeUnavailable as error:
            if "bwrap:" not in str(error):
                raise
            pytest.skip(str(error))
        yield judge


@pytest.fixture
def run_program(isolated_judge):
    def run_source(source, stdin="", **limits):
        return isolated_judge.run(source, Spec(limits=Limits(**limits)), stdin)

    return run_source

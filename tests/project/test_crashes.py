import subprocess
import sys
from pathlib import Path


def test_being_killed_loses_nothing():
    command = [sys.executable, "-m", "benchmarks.crashes", "8"]
    result = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert result.stdout.count("at most 0: met") == 4

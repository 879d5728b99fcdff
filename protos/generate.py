"""Generates the Python code of tagger.proto: `python protos/generate.py [OUT]`."""

import subprocess
import sys
from pathlib import Path

PROTOS = Path(__file__).parent


def generate(out: Path) -> None:
    outputs = [f"--{kind}_out={out}" for kind in ("python", "pyi", "grpc_python")]
    command = [sys.executable, "-m", "grpc_tools.protoc", f"-I{PROTOS}", *outputs, "taxorule/v1/tagger.proto"]
    subprocess.run(command, check=True)


if __name__ == "__main__":
    generate(Path(sys.argv[1]) if sys.argv[1:] else PROTOS)

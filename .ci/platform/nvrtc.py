"""usage: nvrtc.py TOOLKIT ARCHITECTURE FOLDER PATTERN

Compiles each matching source to machine code, with the options that cubecl-cuda gives NVRTC.
"""

import ctypes
import os
import re
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

INCLUDE = re.compile(r"^#include.*", re.MULTILINE)
ENTRY = re.compile(r"^(?:\.visible )?\.entry (\w+)", re.MULTILINE)
# Larger batches save little, and take longer to compile again when one fails.
BATCH_BYTES = 150_000


class CompileError(Exception):
    pass


@cache
def library(toolkit: Path) -> ctypes.CDLL:
    return ctypes.CDLL(str(toolkit / "lib/libnvrtc.so"))


@dataclass
class Compiler:
    toolkit: Path
    architecture: str

    def call(self, function: str, *arguments: object) -> None:
        if status := library(self.toolkit)[function](*arguments):
            raise RuntimeError(f"{function} returned {status}")

    def version(self) -> str:
        major, minor = ctypes.c_int(), ctypes.c_int()
        self.call("nvrtcVersion", ctypes.byref(major), ctypes.byref(minor))
        return f"{major.value}.{minor.value}"

    def output(self, program: ctypes.c_void_p, kind: str) -> str:
        size = ctypes.c_size_t()
        self.call(f"nvrtcGet{kind}Size", program, ctypes.byref(size))
        text = ctypes.create_string_buffer(size.value)
        self.call(f"nvrtcGet{kind}", program, text)
        return text.value.decode(errors="replace")

    def kernels(self, name: str, source: str) -> list[str]:
        """Compiles the source, and returns the names of the kernels that came of it."""
        include = self.toolkit / "include"
        options = [f"--gpu-architecture={self.architecture}", f"--include-path={include}", "-lineinfo"]
        if (include / "cccl").exists():
            options.append(f"--include-path={include / 'cccl'}")
        array = (ctypes.c_char_p * len(options))(*(option.encode() for option in options))

        program = ctypes.c_void_p()
        self.call("nvrtcCreateProgram", ctypes.byref(program), source.encode(), name.encode(), 0, None, None)
        try:
            if status := library(self.toolkit).nvrtcCompileProgram(program, len(options), array):
                raise CompileError(self.output(program, "ProgramLog").strip() or f"NVRTC returned {status}")
            return ENTRY.findall(self.output(program, "PTX"))
        finally:
            self.call("nvrtcDestroyProgram", ctypes.byref(program))

    def compiles_joined(self, batch: list[Path]) -> bool:
        """Parses the headers once for the batch, by giving each variant a namespace in one source."""
        joined = list(includes(batch[0]))
        for index, path in enumerate(batch):
            body = INCLUDE.sub("", path.read_text()).replace('extern "C" ', "")
            joined.append(f"namespace variant{index}_ {{\n{body}\n}}")
        try:
            kernels = self.kernels("batch.cu", "\n".join(joined))
        except CompileError:
            return False
        variants = re.findall(r"\b_ZN\d+variant(\d+)_", " ".join(kernels))
        return sorted(map(int, variants)) == list(range(len(batch)))

    def failures(self, batch: list[Path]) -> list[str]:
        """Returns a message for each source that does not compile to exactly one kernel."""
        if len(batch) > 1 and self.compiles_joined(batch):
            return []
        messages = []
        for path in batch:
            try:
                if (count := len(self.kernels(path.name, path.read_text()))) != 1:
                    raise CompileError(f"it has {count} kernels, not 1")
            except CompileError as error:
                messages.append(f"{path.name} failed for {self.architecture}:\n{error}")
        return messages


def includes(path: Path) -> tuple[str, ...]:
    return tuple(INCLUDE.findall(path.read_text()))


def batches(paths: list[Path]) -> Iterator[list[Path]]:
    # Only sources with the same headers are joined, so that none can borrow a header that it lacks.
    groups: dict[tuple[str, ...], list[Path]] = {}
    for path in paths:
        groups.setdefault(includes(path), []).append(path)
    for group in groups.values():
        batch, size = [], 0
        for path in group:
            batch.append(path)
            size += path.stat().st_size
            if size >= BATCH_BYTES or path == group[-1]:
                yield batch
                batch, size = [], 0


def main() -> None:
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    toolkit, architecture, folder, pattern = sys.argv[1:]
    paths = sorted(Path(folder).glob(pattern))
    if not paths:
        sys.exit(f"{folder} has no {pattern}")

    compiler = Compiler(Path(toolkit).resolve(), architecture)
    failed = 0
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for messages in pool.map(compiler.failures, batches(paths)):
            for message in messages:
                print(message, flush=True)
                failed += 1
    compiled = len(paths) - failed
    print(f"{compiled} of {len(paths)} variants compiled for {architecture} by NVRTC {compiler.version()}")
    sys.exit(1 if failed else 0)


if __name__ == "__main__":
    main()

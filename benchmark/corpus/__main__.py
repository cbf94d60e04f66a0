# SPDX-License-Identifier: MIT
"""usage: python3 -m benchmark.corpus GGML_SOURCE GODOT_SOURCE OUTPUT_FOLDER

Writes OUTPUT_FOLDER/GROUP_NAME.spv, with the glslc on PATH.
"""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmark.corpus import ggml, godot
from benchmark.corpus.shader import Shader


def main() -> None:
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    ggml_source, godot_source, output = map(Path, sys.argv[1:])
    output.mkdir(parents=True, exist_ok=True)
    shaders = [*ggml.shaders(ggml_source), *godot.shaders(godot_source)]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for shader, spirv in zip(shaders, pool.map(Shader.compile, shaders), strict=True):
            (output / f"{shader.name}.spv").write_bytes(spirv)


main()

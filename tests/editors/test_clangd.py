"""clangd, with the settings of `runnel clangd`, against the compiler."""

import json
import os
import shutil
import time
import unittest
from pathlib import Path
from typing import Any

from server import Server
from tools import KERNELS, RUNNEL, ToolTest

ROOT = Path(__file__).parents[2]
CLANGD = os.environ.get("TEST_CLANGD", shutil.which("clangd-22") or "clangd")

OURS = """
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_subgroup_rotate : enable
#include "tile.h"
#if defined(cl_amd_media_ops) || defined(__opencl_c_pipes) || defined(__SPIR__) || !defined(cl_khr_subgroup_ballot)
#error This is not Runnel
#endif
constant float missing = NAN;
float2 __attribute__((overloadable)) dot(float2 a, int b) { return a * b; }
kernel void k(global long *sum, global uint *out, global half *h) {
  atomic_add(sum, 1L);
  out[TILE] = bit_reverse(out[0]) + sub_group_rotate(out[1], 1) + dot((uchar4)(1), (uchar4)(2)) + sizeof LABEL;
  *h = sqrt(*h) + dot((float2)(missing), 2).x + dot((float2)(1), (float2)(2));
}
"""


class Clangd(ToolTest):
    def start(self, *options: str) -> None:
        # A project's host code has commands of its own, which clangd would borrow.
        host = {"directory": str(self.folder), "file": "host.cpp", "command": "c++ -std=c++20 -mavx2 -c host.cpp"}
        self.write("compile_commands.json", json.dumps([host]))
        self.write(".clangd", "CompileFlags:\n  Add: [-DOTHER]\n" + self.output_of(RUNNEL, "clangd", *options))
        self.server = Server([CLANGD, "--background-index=false"], self.folder, self.environment_with())
        self.addCleanup(self.server.close)
        self.ask("initialize", rootUri=self.folder.as_uri(), capabilities={})

    def ask(self, method: str, **parameters: Any) -> Any:
        self.server.send({"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters})
        return self.server.wait_for(lambda message: message.get("id") == 1)["result"]

    def diagnostics(self, name: str, text: str) -> list[tuple[int, str]]:
        uri = self.write(name, text).as_uri()
        document = {"uri": uri, "languageId": "opencl", "version": 1, "text": text}
        self.server.send({"jsonrpc": "2.0", "method": "textDocument/didOpen", "params": {"textDocument": document}})
        found = self.server.wait_for(lambda message: message.get("params", {}).get("uri") == uri)["params"]
        return [(one["range"]["start"]["line"] + 1, one["message"]) for one in found["diagnostics"]]

    def test_it_knows_our_built_ins_and_extensions_and_the_programs_options(self) -> None:
        options = ("-cl-std=CL3.0", "-I", "my headers", "-D", 'LABEL="a, \\"b\\""')
        self.write("my headers/tile.h", "#define TILE 16\n")
        self.start(*options)
        self.assertEqual(self.diagnostics("kernels/ours.cl", OURS), [])
        self.output_of(RUNNEL, "analyze", "kernels/ours.cl", *options)
        self.assertEqual(self.diagnostics("features.cl", (KERNELS / "features.cl").read_text()), [])

    def test_it_finds_what_the_compiler_does(self) -> None:
        self.start()
        source = (
            "kernel void k(global float4 *p, local int *l) {\n"
            "  global int *g = l;\n"
            "  p[0].x = p[1].s7;\n"
            "  p[1].x = amd_unpack0(1u);\n"
            "  p[2].x = work_group_reduce_add(1.0f);\n"
            "}\n"
        )
        found = self.diagnostics("wrong.cl", source)
        self.assertEqual([line for line, _ in found], [2, 3, 4, 5])
        self.assertIn("changes address space", found[0][1])
        errors = self.execute(RUNNEL, "analyze", "wrong.cl").stderr
        self.assert_in_order(errors, *(f"wrong.cl:{line}:" for line, _ in found))
        self.assertEqual(self.diagnostics("tracer.cl", (ROOT / "examples/path_tracer.cl").read_text()), [])

    def test_it_completes_built_ins(self) -> None:
        self.start()
        self.diagnostics("k.cl", "kernel void k(global uint *p) {\n  *p = bitfield_ex\n}\n")
        place = {"textDocument": {"uri": (self.folder / "k.cl").as_uri()}, "position": {"line": 1, "character": 18}}
        for _ in range(600):  # It indexes the header in the background.
            if offered := {item["filterText"] for item in self.ask("textDocument/completion", **place)["items"]}:
                break
            time.sleep(0.1)
        self.assertEqual(offered, {"bitfield_extract_signed", "bitfield_extract_unsigned"})

    def test_mistakes(self) -> None:
        self.assertEqual(self.execute(RUNNEL, "clangd", "k.cl").returncode, 2)
        refused = self.execute(RUNNEL, "clangd", "-cl-std=CL9.9")
        self.assertEqual((refused.returncode, refused.stdout), (1, ""))
        self.assertIn("CL9.9", refused.stderr)


if __name__ == "__main__":
    unittest.main()

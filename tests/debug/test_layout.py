"""`runnel layout`."""

import json
import unittest

from tools import KERNELS, RUNNEL, ToolTest

MATERIAL = "typedef struct { int kind; float3 colour; float3 glow; } material;\n"


class Layout(ToolTest):
    def test_offsets_padding_and_size(self):
        structs = json.loads(self.output_of(RUNNEL, "layout", KERNELS / "scene.cl", "--json"))["structs"]
        self.assertEqual([(s["name"], s["size"]) for s in structs], [("material", 48), ("ball", 32), ("world", 96)])
        members = [(m["name"], m["offset"], m["size"], m["padding_after"]) for m in structs[2]["members"]]
        self.assertEqual(members, [("name", 0, 1, 15), ("balls", 16, 64, 0), ("spare", 80, 4, 12)])

    def test_the_two_layouts_and_the_fix(self):
        header = self.write("host.h", "struct material { int kind; float colour[3]; float glow[3]; };")
        ended = self.execute(RUNNEL, "layout", self.write("k.cl", MATERIAL), "--host", header)
        self.assertEqual(ended.returncode, 1)
        self.assert_in_order(
            ended.stdout,
            "on the device, at k.cl:1: size 48 bytes, 12 of them padding",
            "4     12  (padding)",
            "on the host, at host.h:1: size 28 bytes",
            "'colour', which is at offset 16 on the device and 4 on the host",
            "`cl_float3 colour;`",
        )

    def test_the_first_member_that_differs(self):
        plain = "typedef struct {{ {} }} material;".format
        nested = "typedef struct { char c; long n; } part; typedef struct { int a; part parts[2]; } material;"
        cases = [
            (MATERIAL, plain("cl_int kind; cl_float3 colour, glow;"), None),
            (MATERIAL, plain("int kind, pad[3]; float colour[4], glow[4];"), None),
            (MATERIAL, plain("int type, pad0[3]; float r, g, b, pad1, x, y, z, pad2;"), None),
            (MATERIAL, plain("int kind; float colour[4], glow[4];"), "colour"),
            (MATERIAL, plain("int kind, pad[3]; float colour[3], glow[3];"), "glow"),
            (MATERIAL, plain("float kind; cl_float3 colour, glow;"), "kind"),
            (MATERIAL, plain("int kind; cl_float3 glow, colour;"), "colour"),
            (MATERIAL, plain("int kind; cl_float3 colour;"), "glow"),
            (MATERIAL, plain("int kind; cl_float3 colour, glow; int more;"), "more"),
            (MATERIAL, plain("int kind, pad[3]; float colour[4], glow[3];"), ""),
            (
                MATERIAL,
                "namespace n { struct v { float x, y, z; }; class Stuff { int kind; v colour, glow; }; }",
                "colour",
            ),
            (nested, nested, None),
            (nested, nested.replace("long n", "int n").replace("int a", "long a"), "a"),
            (nested, nested.replace("long n", "int pad, n, pad2[2]").replace("int a", "int a, pad"), "parts[0].n"),
            (nested, "#pragma pack(1)\n" + nested, "parts"),
        ]
        for device, host, member in cases:
            with self.subTest(host):
                words = (self.write("k.cl", device), self.write("host.h", host), "--json", "--struct")
                ended = self.execute(RUNNEL, "layout", *words, "material=Stuff" if "Stuff" in host else "material")
                (struct,) = json.loads(ended.stdout)["structs"]
                self.assertEqual(struct.get("difference", {}).get("member"), member)
                self.assertEqual(ended.returncode, member is not None)

    def test_the_fix_mends_the_layout(self):
        cases = [
            ("float3 p; int id;", "float p[3]; int id;", "float p[3];"),
            ("int id; float3 p;", "int id; float p[3];", "float p[3];"),
            ("ulong n; int id;", "unsigned n; int id;", "unsigned n;"),
            ("int _a; float _b;", "float x; float y;", "float x;"),
        ]
        for device, host, wrong in cases:
            with self.subTest(device):
                # Two that share no name are paired, and the C library's are left out.
                file = self.write("k.cl", f"struct Timeval {{ {device} }};")
                header = "#include <sys/time.h>\nstruct ours {{ {} }};".format
                fix = self.execute(RUNNEL, "layout", file, self.write("host.h", header(host))).stdout.split("`")[1]
                mended = self.write("host.h", header(host.replace(wrong, fix)))
                self.assert_in_order(self.output_of(RUNNEL, "layout", file, mended), "at host.h:2", "match")

    def test_one_header_for_both_sides_with_options(self):
        header = self.write("both.h", "struct s { int a[N]; };")
        self.assert_in_order(self.output_of(RUNNEL, "layout", "-DN=3", header, header), "12 bytes", "12 bytes", "match")

    def test_mistakes(self):
        file = self.write("k.cl", MATERIAL)
        cases = [
            ((file, "absent.h"), "cannot read absent.h"),
            ((file, self.write("broken.h", "struct {")), "broken.h:1:"),
            ((file, self.write("empty.h", "int x;")), "--struct"),
            ((file, "--struct", "other"), "no struct 'other'"),
        ]
        for words, reason in cases:
            with self.subTest(reason):
                ended = self.execute(RUNNEL, "layout", *words)
                self.assertEqual(ended.returncode, 1)
                self.assertIn(reason, ended.stderr)


if __name__ == "__main__":
    unittest.main()

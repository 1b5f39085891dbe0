"""`cmake --install`, and then a move."""

import shlex
import sys
import unittest

import installation
from installation import BUILD

PROJECT = """
cmake_minimum_required(VERSION 3.20)
project(User CXX)
find_package(Runnel 0.1 REQUIRED)
find_package(Brook REQUIRED)
add_executable(blur "${EXAMPLE}/main.cpp")
brook_add_sources(blur "${EXAMPLE}/blur.br")
target_link_libraries(blur PRIVATE Runnel::brook)
add_custom_target(check COMMAND Runnel::runnel check -- $<TARGET_FILE:blur>
                        COMMAND test -f $<TARGET_FILE:Runnel::driver> VERBATIM)
"""

# How it counts the platforms of a library in OCL_ICD_FILENAMES.
KHRONOS_LOADER = """
import os
from ctypes import *
lookup = CDLL(os.environ["OCL_ICD_FILENAMES"]).clGetExtensionFunctionAddress
lookup.restype = CFUNCTYPE(c_int, c_uint, c_void_p, POINTER(c_uint))
count = c_uint()
lookup(b"clIcdGetPlatformIDsKHR")(0, None, count)
print(count.value)
"""


class MovedPrefix(installation.Installation, installation.Promises):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.output_of("cmake", "--install", BUILD, "--prefix", cls.folder / "first")
        cls.prefix = (cls.folder / "first").rename(cls.folder / "moved here")
        cls.commands = cls.prefix / "bin"
        cls.examples = cls.prefix / "share/runnel/examples/brook"

    def test_a_loader_finds_the_driver(self):
        library = self.prefix / "lib"
        for settings in (
            {"OCL_ICD_VENDORS": library / "librunnel.so"},
            {"OCL_ICD_VENDORS": self.prefix / "etc/OpenCL/vendors", "LD_LIBRARY_PATH": library},
        ):
            self.assertIn("Platform #0: Runnel", self.output_of("clinfo", "--list", **settings))

    def test_khronos_loader_would_find_the_driver(self):
        self.assertEqual(self.output_of("runnel", "run", "--", sys.executable, "-c", KHRONOS_LOADER), "1\n")

    def test_pkg_config(self):
        self.output_of("brcc", "-o", "configured", self.examples / "row_sums.br")
        settings = {"PKG_CONFIG_PATH": self.prefix / "lib/pkgconfig"}
        brook, runnel = (
            self.output_of("pkg-config", "--cflags", "--libs", name, **settings) for name in ("brook", "runnel")
        )
        self.assertEqual(brook, runnel)
        self.output_of("g++", "configured.cpp", *shlex.split(brook))
        self.assertEqual(self.output_of("./a.out"), "42.00 \n60.00 \n")

    def test_cmake_finds_it_by_the_path_alone(self):
        (self.folder / "CMakeLists.txt").write_text(PROJECT)
        self.output_of("cmake", "-G", "Ninja", "-B", "made", f"-DEXAMPLE={self.examples}")
        self.assertIn("1 3 5\n", self.output_of("ninja", "-C", "made", "blur", "check"))


if __name__ == "__main__":
    unittest.main()

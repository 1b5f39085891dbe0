"""The .deb, unpacked into a folder."""

import shutil
import sys
import unittest

import installation
from installation import BUILD, SOURCE


class Deb(installation.Installation, installation.Promises):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.output_of(SOURCE / "packaging/deb/make", BUILD, cls.folder)
        (cls.deb,) = cls.folder.glob("runnel_*.deb")
        cls.root = cls.folder / "root"
        cls.output_of("dpkg-deb", "--raw-extract", cls.deb, cls.root)
        cls.prefix = cls.root / "usr"
        cls.commands = cls.prefix / "bin"

    def test_it_depends_on_a_loader_and_the_c_libraries_alone(self):
        depends = self.output_of("dpkg-deb", "--field", self.deb, "Depends")
        first_choices = {entry.split()[0] for entry in depends.split(",")}
        self.assertEqual(first_choices, {"libc6", "libgcc-s1", "libstdc++6", "ocl-icd-libopencl1"})

    def test_it_registers_the_driver(self):
        driver = (self.root / "etc/OpenCL/vendors/runnel.icd").read_text().strip()
        self.assertTrue((self.root / driver.removeprefix("/")).is_file(), driver)

    def test_dpkg_owns_all_that_it_leaves(self):
        self.assertEqual({path.name for path in (self.root / "DEBIAN").iterdir()}, {"control", "md5sums", "triggers"})

    def test_it_keeps_to_the_systems_folders(self):
        self.assertEqual({path.name for path in self.prefix.iterdir()}, {"bin", "include", "lib", "share"})
        self.assertTrue((self.prefix / "lib/runnel/sdk/include/brook/brook.h").is_file())
        for line in self.output_of("dpkg-deb", "--contents", self.deb).splitlines():
            self.assertRegex(line, r"^(lrwxrwxrwx|[d-]rwxr-xr-x|-rw-r--r--) root/root ")


if __name__ == "__main__":
    if installation.IS_PORTABLE or not shutil.which("dpkg-shlibdeps"):
        sys.exit(installation.SKIPPED)
    unittest.main()

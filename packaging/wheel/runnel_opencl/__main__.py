"""Prints the folder that holds Runnel's bin/, include/ and lib/."""

import argparse

from . import PREFIX

argparse.ArgumentParser(prog="python -m runnel_opencl", description=__doc__).parse_args()
print(PREFIX)

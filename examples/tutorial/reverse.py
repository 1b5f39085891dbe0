"""Runs reverse.cl, from the working directory, and counts the wrong results."""

# The linters run without these packages.
# mypy: disable-error-code="import-not-found"

from pathlib import Path

import numpy as np
import pyopencl as cl

context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)
program = cl.Program(context, Path("reverse.cl").read_text()).build()

numbers = np.arange(1, 1025, dtype=np.int32)
results = np.empty_like(numbers)
source = cl.Buffer(context, cl.mem_flags.READ_ONLY | cl.mem_flags.COPY_HOST_PTR, hostbuf=numbers)
target = cl.Buffer(context, cl.mem_flags.WRITE_ONLY, results.nbytes)
program.reverse(queue, numbers.shape, (256,), source, target)
cl.enqueue_copy(queue, results, target)

wrong = np.count_nonzero(results != numbers.reshape(-1, 256)[:, ::-1].ravel())
print(f"{wrong} of {len(numbers)} results are wrong")

"""Uses OpenCL as early as a test suite can."""

import os

import pyopencl as cl
import pytest

(PLATFORM,) = [platform for platform in cl.get_platforms() if platform.name == "Runnel"]
CONTEXT = cl.Context(PLATFORM.get_devices())
QUEUE = cl.CommandQueue(CONTEXT)
SOURCE = (
    "kernel void fill(global int *out) { if (get_global_id(0) + 1 == get_global_size(0)) out[get_global_id(0)] = 1; }"
)
FILL = cl.Program(CONTEXT, SOURCE).build().fill
OUT = cl.Buffer(CONTEXT, cl.mem_flags.READ_WRITE, 64)


def launch(count, wait_for=None):
    """Overruns the buffer if `count` is over 16."""
    return FILL(QUEUE, (count,), None, OUT, wait_for=wait_for)


@pytest.fixture
def fill():
    return launch


@pytest.fixture
def gate():
    event = cl.UserEvent(CONTEXT)
    yield event
    event.set_status(cl.command_execution_status.COMPLETE)


if os.environ.get("OVERRUN_AT_IMPORT"):
    launch(17).wait()

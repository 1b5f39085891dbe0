"""Prints the seconds that CLBlast's SGEMM and SAXPY take on the first device, after checking their results."""

import statistics
import time
from array import array
from collections.abc import Callable
from ctypes import CDLL, byref, c_float, c_size_t, c_uint64, c_void_p

SIDE, LENGTH, SECONDS = 1024, 1 << 22, 4
ANY_DEVICE, COPY_HOST_PTR, ROW_MAJOR, AS_IT_IS = 0xFFFFFFFF, 32, 101, 111
cl, blast = CDLL("libOpenCL.so.1"), CDLL("libclblast.so.1")


def create(function: str, *arguments: object) -> c_void_p:
    creator = getattr(cl, function)
    creator.restype = c_void_p
    if handle := creator(*arguments, None):
        return c_void_p(handle)
    raise SystemExit(f"{function} failed")


def address(values: "array[float]") -> c_void_p:
    return c_void_p(values.buffer_info()[0])


def main() -> None:
    platform, device, start = c_void_p(), c_void_p(), c_size_t(0)
    cl.clGetPlatformIDs(1, byref(platform), None)
    cl.clGetDeviceIDs(platform, c_uint64(ANY_DEVICE), 1, byref(device), None)
    context = create("clCreateContext", None, 1, byref(device), None, None)
    queue = create("clCreateCommandQueue", context, device, c_uint64(0))

    def filled(value: float, count: int) -> c_void_p:
        values = array("f", [value]) * count
        return create("clCreateBuffer", context, c_uint64(COPY_HOST_PTR), c_size_t(4 * count), address(values))

    def measure(name: str, routine: Callable[[], int], result: c_void_p, count: int, expected: float) -> None:
        def run() -> float:
            before = time.perf_counter()
            if routine() or cl.clFinish(queue):
                raise SystemExit(f"{name} failed")
            return time.perf_counter() - before

        run()
        values = array("f", [0]) * count
        cl.clEnqueueReadBuffer(queue, result, 1, start, c_size_t(4 * count), address(values), 0, None, None)
        if set(values) != {expected}:
            raise SystemExit(f"{name} gave a wrong result")
        times = [run(), run()]
        while sum(times) < SECONDS:
            times.append(run())
        print(name, statistics.quantiles(times, method="inclusive")[0])

    side, step, half, no_event = c_size_t(SIDE), c_size_t(1), c_float(0.5), (byref(queue), None)
    a, b, c = ((filled(value, SIDE**2), start, side) for value in (1, 3, 4))
    product = (ROW_MAJOR, AS_IT_IS, AS_IT_IS, side, side, side, half, *a, *b, half, *c, *no_event)
    measure("SGEMM", lambda: blast.CLBlastSgemm(*product), c[0], SIDE**2, 1.5 * SIDE + 2)
    x, y = ((filled(value, LENGTH), start, step) for value in (2, 3))
    measure("SAXPY", lambda: blast.CLBlastSaxpy(c_size_t(LENGTH), half, *x, *y, *no_event), y[0], LENGTH, 4)


if __name__ == "__main__":
    main()

"""Runs `kernel void test(global uint *input, global uint *output [, image2d_t image])` on PoCL."""

import ctypes
import functools
import json
import os
import random
import sys
import tempfile
from array import array
from pathlib import Path

import tools

WORDS, GROUP = 4096, 8
INPUT = array("I", random.Random(1).randbytes(4 * 256))
INPUT[:6] = array("I", [0, 1, 0xFFFFFFFF, 0x80000000, 0x7FFFFFFF, 64])
Pointer, Size = ctypes.c_void_p, ctypes.c_size_t


def address(words):
    return Pointer(words.buffer_info()[0])


class Device:
    def __init__(self):
        self.cache = tempfile.TemporaryDirectory(prefix="kiln-pocl-")
        os.environ.update(OCL_ICD_VENDORS=str(tools.pocl() / "etc/OpenCL/vendors"), POCL_CACHE_DIR=self.cache.name,
                          POCL_DEVICES="basic", POCL_WORK_GROUP_METHOD="cbs")
        self.library = ctypes.CDLL(tools.pocl() / "lib/libOpenCL.so.1")
        platform, self.device = Pointer(), Pointer()
        self.do("GetPlatformIDs", 1, ctypes.byref(platform), None)
        self.do("GetDeviceIDs", platform, ctypes.c_uint64(0xFFFFFFFF), 1, ctypes.byref(self.device), None)
        self.context = self.new("Context", None, 1, ctypes.byref(self.device), None, None)
        self.queue = self.new("CommandQueueWithProperties", self.context, self.device, None)

    def do(self, name, *arguments):
        status = self.library["cl" + name](*arguments)
        assert status == 0, f"cl{name} gave {status}"

    def new(self, name, *arguments):
        function, status = self.library["clCreate" + name], ctypes.c_int()
        function.restype = Pointer
        made = Pointer(function(*arguments, ctypes.byref(status)))
        assert status.value == 0, f"clCreate{name} gave {status.value}"
        return made

    def build(self, code):
        is_spirv = code.startswith(b"\x03\x02\x23\x07")
        if is_spirv:
            program = self.new("ProgramWithIL", self.context, code, Size(len(code)))
        else:
            program = self.new("ProgramWithSource", self.context, 1, ctypes.byref(ctypes.c_char_p(code)), None)
        if self.library.clBuildProgram(program, 0, None, b"" if is_spirv else b"-cl-std=CL3.0 -w", None, None):
            log, build_log = ctypes.create_string_buffer(1 << 16), 0x1183
            self.library.clGetProgramBuildInfo(program, self.device, build_log, Size(len(log)), log, None)
            raise AssertionError(log.value.decode(errors="replace"))
        return self.new("Kernel", program, b"test")

    def run(self, code, items):
        kernel, output, copied = self.build(code), array("I", bytes(4 * WORDS)), ctypes.c_uint64(32)
        arguments = [self.new("Buffer", self.context, copied, Size(4 * len(words)), address(words))
                     for words in (INPUT, output)]
        count, argument_count = ctypes.c_uint(), 0x1191
        self.do("GetKernelInfo", kernel, argument_count, Size(4), ctypes.byref(count), None)
        if count.value > 2:
            rgba_uint32 = (ctypes.c_uint * 2)(0x10B5, 0x10DC)
            arguments.append(self.new("Image2D", self.context, copied, rgba_uint32, Size(8), Size(4), Size(0), address(INPUT)))
        for index, argument in enumerate(arguments):
            self.do("SetKernelArg", kernel, index, Size(8), ctypes.byref(argument))
        self.do("EnqueueNDRangeKernel", self.queue, kernel, 1, None, ctypes.byref(Size(items)),
                ctypes.byref(Size(min(items, GROUP))), 0, None, None)
        self.do("EnqueueReadBuffer", self.queue, arguments[1], 1, Size(0), Size(4 * WORDS), address(output), 0, None, None)
        return list(output)


@functools.cache
def device():
    return Device()


@functools.cache
def execute(code, items):
    return device().run(code, items)


def execute_on_host(ir):
    """What LLVM's own back end makes of a kernel that calls no builtins."""
    ir = ir.replace("spir_kernel", "").replace("spir_func", "").replace("target triple", ";").replace("target datalayout", ";")
    with tempfile.NamedTemporaryFile(suffix=".so") as library:
        tools.run(f"clang-{tools.newest()}", "-w", "-x", "ir", "-shared", "-fPIC", "-", "-lm", "-o", library.name, stdin=ir.encode())
        output = array("I", bytes(4 * WORDS))
        ctypes.CDLL(library.name).test(address(INPUT), address(output))
    return list(output)


if __name__ == "__main__":
    print(json.dumps([execute(Path(path).read_bytes(), 16) for path in sys.argv[1:]]))

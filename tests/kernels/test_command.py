"""The llvm-spirv command: its flags, what it writes, and what it refuses."""

import codecs
import random
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

import tools

HEADER = 'target triple = "spir64"\n'
EMPTY = (HEADER + "define spir_kernel void @k() {\n  ret void\n}\n").encode()


def kernel(body, declarations=""):
    return f"{HEADER}{declarations}\ndefine spir_kernel void @k(ptr addrspace(1) %p) {{\n{body}\nret void\n}}\n".encode()


def attempt(data, *flags):
    return subprocess.run([tools.KILN, "llvm-spirv", *flags], input=data, capture_output=True, timeout=30)


def declared(ir):
    return set(re.findall(r"^declare [^@]*@(?!llvm\.)(\w+)", ir, re.M))


class Command(unittest.TestCase):
    def assert_refused(self, data, flags, pattern):
        done = attempt(data, *flags)
        self.assertGreater(done.returncode, 0)
        self.assertEqual(done.stdout, b"")
        self.assertRegex(done.stderr.decode(errors="replace"), pattern)

    def test_default_output_names(self):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "a.b.ll").write_bytes(EMPTY)
            tools.kiln(None, Path(folder, "a.b.ll"))
            tools.kiln(None, "-r", Path(folder, "a.b.spv"))
            self.assertEqual(Path(folder, "a.b.spv").read_bytes(), tools.kiln(EMPTY, "-", "-o", "-"))
            self.assertTrue(Path(folder, "a.b.bc").read_bytes().startswith(b"BC\xc0\xde"))

    def test_the_name_picks_the_version(self):
        with tempfile.TemporaryDirectory() as folder:
            link, output = Path(folder, "llvm-spirv-15"), Path(folder, "k.ll")
            link.symlink_to(tools.KILN)
            self.assertIn(b"LLVM version 15.", tools.run(link, "--version"))
            tools.run(link, "-r", "-o", output, stdin=tools.kiln(kernel("store i32 1, ptr addrspace(1) %p")))
            self.assertIn("i32 addrspace(1)*", output.read_text())
        self.assertIn(b"LLVM version 18.", tools.kiln(None, "--version", version=18))

    def test_text_as_editors_save_it(self):
        text = kernel('store i32 1, ptr addrspace(1) %p ; café').decode()
        for saved in (text.replace("\n", "\r\n").encode(), codecs.BOM_UTF8 + text.encode(), text.encode("utf-16"), text.encode("latin-1")):
            self.assertEqual(tools.kiln(saved), tools.kiln(text.encode()))

    def test_the_version_is_the_lowest_that_will_do(self):
        wraps = kernel("%a = load i32, ptr addrspace(1) %p\n%b = add nsw i32 %a, 1")
        ballot = kernel("%b = call <4 x i32> @_Z16sub_group_balloti(i32 1)", "declare <4 x i32> @_Z16sub_group_balloti(i32)")
        minors = [tools.kiln(*arguments)[5] for arguments in ([EMPTY], [ballot], [wraps], [wraps, "--spirv-max-version=1.2"])]
        self.assertEqual(minors, [0, 3, 4, 0])
        self.assert_refused(ballot, ["--spirv-max-version=1.2"], r"E1004.*needs SPIR-V 1\.3")

    def test_extensions_apply_in_order(self):
        source = kernel("%old = atomicrmw fadd ptr addrspace(1) %p, float 1.0 monotonic")
        for flags in ([], ["--spirv-ext=+all,-SPV_EXT_shader_atomic_float_add"]):
            self.assert_refused(source, flags, r":4:\d+: error\[E1004\].*SPV_EXT_shader_atomic_float_add")
        tools.validate(tools.kiln(source, "--spirv-ext=-all,+SPV_EXT_shader_atomic_float_add"))

    def test_what_spirv_cannot_say_is_named(self):
        for source, pattern in [
            (kernel("call void %p()"), "has another type|function pointers"),
            (kernel('call void asm "nop", ""()'), "inline assembly"),
            (kernel("%x = load i256, ptr addrspace(1) %p"), "256 bits"),
            (kernel("%x = load fp128, ptr addrspace(1) %p"), "128 bits"),
            (kernel("%x = call i64 @llvm.readcyclecounter()", "declare i64 @llvm.readcyclecounter()"), "llvm.readcyclecounter"),
            (kernel("%x = addrspacecast ptr addrspace(1) %p to ptr addrspace(3)\nstore i8 0, ptr addrspace(3) %x"), "address space 1 to 3"),
            (kernel("store i32 %late, ptr addrspace(1) %p"), "'%late' is never defined"),
            (kernel("%x = add i32 1, 2.0"), "expected an integer"),
            (kernel("%x = getelementptr {i8, [0 x i8]}, ptr addrspace(1) %p, i32 0, i1 1, i32 2"), "is not an i32"),
            (kernel("%x = getelementptr {i8, i8, i8}, ptr addrspace(1) %p, i32 0, i2 2"), "is not an i32"),
            (b'target triple = "x86_64-linux-gnu"', "x86_64"),
            (tools.kiln(EMPTY), "-r translates"),
        ]:
            with self.subTest(pattern=pattern):
                self.assert_refused(source, [], pattern)
        self.assert_refused(EMPTY, ["--spirv-text"], "spirv-text")
        self.assert_refused(tools.kiln(EMPTY), ["-r", "--spec-const=1:i32:2"], "no specialization constant 1")

    def test_damage_is_reported_with_its_offset(self):
        bitcode = tools.clang(tools.HERE / "opencl/memory.cl", tools.newest(), "-O1")
        choose = random.Random(1)
        for data, flags in ((bitcode, []), (tools.kiln(bitcode), ["-r"])):
            for cut in (50, 402, len(data) // 2 + 1):
                self.assert_refused(data[:cut], flags, r"byte \d+|\d+ bytes")
            for _ in range(60):
                damaged = bytearray(data)
                damaged[choose.randrange(len(data))] ^= 1 << choose.randrange(8)
                done = attempt(damaged, *flags)
                self.assertIn(done.returncode, (0, 255), done.stderr)
                self.assertNotRegex(done.stderr, b"internal compiler error|Sanitizer|runtime error")

    def test_builtins_get_the_names_that_clang_gives_them(self):
        for version in {*tools.VERSIONS[:1], tools.newest()}:
            with self.subTest(version=version):
                ir = tools.clang(tools.HERE / "inputs/names.cl", version, "-cl-std=CL2.0", "-O0", "-S")
                module = tools.validate(tools.kiln(ir, "--spirv-ext=+all"))
                back = tools.kiln(module, "-r", "--spirv-target-env=CL2.0", version=version)
                self.assertEqual(declared(tools.verified_text(back, version)), declared(ir.decode()))

    def test_kernel_metadata_and_lines_survive(self):
        ir = tools.clang(tools.HERE / "opencl/groups.cl", tools.newest(), "-O1", "-g", "-cl-kernel-arg-info")
        module = tools.kiln(ir)
        self.assertRegex(tools.disassemble(module), r"(?s)LocalSize 8 1 1.*OpString \"[^\"]*groups.cl\".*OpLine %\w+ 9 ")
        text = tools.verified_text(tools.kiln(module, "-r", "--spirv-gen-kernel-arg-name-md", version=tools.newest()), tools.newest())
        for fact in ("!reqd_work_group_size", '!{!"input", !"output"}', "!DILocation(line: 9,", "groups.cl"):
            self.assertIn(fact, text)

"""Finds the resources that a SPIR-V or WGSL module declares."""

import re
import struct
from collections import defaultdict
from dataclasses import dataclass, field


@dataclass
class Binding:
    names: list[str]
    # storage, uniform, push, sampler, texture, combined, image, texel-buffer, storage-texel-buffer or scene
    kind: str
    set: int = 0
    binding: int = 0
    count: int = 1  # 0 for an array of no stated length
    dimension: str = "2d"  # as WebGPU spells it
    format: str = "rgba32float"
    compares: bool = False


@dataclass
class Interface:
    entry_point: str = ""
    bindings: list[Binding] = field(default_factory=list)
    extensions: list[str] = field(default_factory=list)


OP_NAME, OP_EXTENSION, OP_ENTRY_POINT, OP_CONSTANT, OP_VARIABLE, OP_DECORATE = 5, 10, 15, 43, 59, 71
OP_INT, OP_IMAGE, OP_SAMPLER, OP_SAMPLED_IMAGE, OP_ARRAY, OP_RUNTIME_ARRAY, OP_POINTER = 21, 25, 26, 27, 28, 29, 32
OP_ACCELERATION_STRUCTURE = 5341
BUFFER_BLOCK, BINDING, DESCRIPTOR_SET = 3, 33, 34
PUSH_CONSTANT, STORAGE_BUFFER = 9, 12
DIMENSIONS = {0: "1d", 1: "2d", 2: "3d", 3: "cube", 5: "buffer"}
IMAGE_FORMATS = {
    1: "rgba32float", 2: "rgba16float", 3: "r32float", 4: "rgba8unorm", 6: "rg32float", 21: "rgba32sint",
    24: "r32sint", 25: "rg32sint", 30: "rgba32uint", 33: "r32uint", 35: "rg32uint",
}


def string_at(words: tuple[int, ...]) -> str:
    return struct.pack(f"<{len(words)}I", *words).partition(b"\0")[0].decode()


def describe_image(binding: Binding, types: dict, image: tuple) -> None:
    _, element, dimension, _, is_array, _, usage, image_format, *_ = image
    number = "float" if types[element][0] != OP_INT else "sint" if types[element][2] else "uint"
    binding.format = IMAGE_FORMATS.get(image_format, "rgba32" + number)
    binding.dimension = DIMENSIONS[dimension] + "-array" * is_array
    if binding.dimension == "buffer":
        binding.kind = "storage-texel-buffer" if usage == 2 else "texel-buffer"
    elif binding.kind != "combined":
        binding.kind = "image" if usage == 2 else "texture"


def read_spirv(module: bytes) -> Interface:
    words = struct.unpack(f"<{len(module) // 4}I", module)
    interface = Interface()
    names, types, constants, variables = {}, {}, {}, []
    decorations = defaultdict(dict)
    position = 5
    while position < len(words):
        opcode, operands = words[position] & 0xFFFF, words[position + 1 : position + (words[position] >> 16)]
        position += len(operands) + 1
        if opcode == OP_NAME:
            names[operands[0]] = string_at(operands[1:])
        elif opcode == OP_EXTENSION:
            interface.extensions.append(string_at(operands))
        elif opcode == OP_ENTRY_POINT:
            interface.entry_point = string_at(operands[2:])
        elif opcode == OP_DECORATE:
            decorations[operands[0]][operands[1]] = operands[-1]
        elif opcode == OP_CONSTANT:
            constants[operands[1]] = operands[2]
        elif opcode == OP_VARIABLE:
            variables.append(operands[:3])
        elif OP_INT <= opcode <= OP_POINTER or opcode == OP_ACCELERATION_STRUCTURE:
            types[operands[0]] = (opcode, *operands[1:])

    for pointer, variable, storage in variables:
        if BINDING not in decorations[variable] and storage != PUSH_CONSTANT:
            continue
        where = decorations[variable]
        binding = Binding([names.get(variable, "")], "uniform", where.get(DESCRIPTOR_SET, 0), where.get(BINDING, 0))
        pointee = types[pointer][2]
        while types[pointee][0] in (OP_ARRAY, OP_RUNTIME_ARRAY):
            binding.count *= constants[types[pointee][2]] if types[pointee][0] == OP_ARRAY else 0
            pointee = types[pointee][1]
        opcode = types[pointee][0]
        if opcode == OP_SAMPLED_IMAGE:
            binding.kind = "combined"
            describe_image(binding, types, types[types[pointee][1]])
        elif opcode == OP_IMAGE:
            describe_image(binding, types, types[pointee])
        elif opcode in (OP_SAMPLER, OP_ACCELERATION_STRUCTURE):
            binding.kind = "sampler" if opcode == OP_SAMPLER else "scene"
        elif storage == PUSH_CONSTANT:
            binding.kind = "push"
            binding.names.append("@push")
        elif storage == STORAGE_BUFFER or BUFFER_BLOCK in decorations[pointee]:
            binding.kind = "storage"
        interface.bindings.append(binding)
    return interface


WGSL_VARIABLE = re.compile(r"((?:@\w+\(\d+u?\)\s*){2})var\s*(?:<\s*(\w+)[^>]*>)?\s*(\w+)\s*:\s*([^;]*);")
WGSL_TEXTURE = re.compile(r"texture_(storage_|depth_)?(\w+?)(?:<\s*(\w+).*)?$")
WGSL_FORMATS = {"f32": "rgba32float", "i32": "rgba32sint", "u32": "rgba32uint", None: "depth16unorm"}


def read_wgsl(module: bytes) -> Interface:
    text = module.decode()
    interface = Interface()
    for attributes, space, name, type_name in WGSL_VARIABLE.findall(text):
        numbers = {key: int(number) for key, number in re.findall(r"@(\w+)\((\d+)", attributes)}
        binding = Binding([name, re.sub(r"_\d*$", "", name)], space or "sampler", numbers["group"], numbers["binding"])
        binding.compares = type_name == "sampler_comparison"
        if texture := WGSL_TEXTURE.match(type_name):
            binding.kind = "image" if texture[1] == "storage_" else "texture"
            binding.dimension = texture[2].replace("_", "-")
            binding.format = WGSL_FORMATS.get(texture[3], texture[3])
        interface.bindings.append(binding)
    return interface

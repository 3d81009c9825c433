"""Matches a test's data to its modules' resources, giving the job that a driver executes."""

import math
import re
from dataclasses import dataclass, field
from pathlib import Path

from directives import Data, Test
from interface import Binding, Interface
from values import Value, pack

# WebGPU's name of each format: its VkFormat, and the bytes in a texel.
FORMATS = {
    "rgba8unorm": (37, 4), "rgba16float": (97, 8), "depth16unorm": (124, 2), "depth32float": (126, 4),
    "r32uint": (98, 4), "r32sint": (99, 4), "r32float": (100, 4),
    "rg32uint": (101, 8), "rg32sint": (102, 8), "rg32float": (103, 8),
    "rgba32uint": (107, 16), "rgba32sint": (108, 16), "rgba32float": (109, 16),
}
IMAGE_KINDS = ("texture", "combined", "image", "target", "depth")
SMALLEST_BUFFER = {"storage": 16, "uniform": 4096, "push": 128}
UNMENTIONED_BUFFER = 1024
UNBOUNDED_ARRAY = 4
DRAW_DEFAULTS = {"vertices": 3, "instances": 1, "first_vertex": 0, "first_instance": 0, "patch": 3}


@dataclass
class Shader:
    stage: str
    path: str
    entry_point: str


@dataclass
class Resource:
    name: str
    kind: str  # a Binding's, or memory, vertices, target or depth
    path: str  # holds the contents before the job, and after it
    set: int = 0
    binding: int = 0  # or location
    element: int = 0
    dimension: str = "2d"
    format: str = "rgba32float"
    size: list[int] = field(default_factory=lambda: [1, 1, 1])
    mips: int = 1
    texel_bytes: int = 16
    is_linear: bool = False
    repeats: bool = False
    compares: bool = False
    addresses: dict[int, str] = field(default_factory=dict)  # by offset, whose address goes there


@dataclass
class Job:
    shaders: list[Shader]
    constants: dict[int, Value]
    groups: list[int]
    draw: dict[str, int]
    size: list[int]
    resources: list[Resource] = field(default_factory=list)


def parse_size(words: list[str], default: list[int]) -> list[int]:
    sizes = [word for word in words if re.fullmatch(r"\d+(x\d+){0,2}", word)]
    return [*map(int, sizes[0].split("x")), 1, 1][:3] if sizes else default


def parse_numbers(words: list[str]) -> dict[str, int]:
    return {key: int(number) for key, _, number in (word.partition("=") for word in words) if number}


def image_bytes(resource: Resource) -> int:
    width, height, depth = resource.size
    return resource.texel_bytes * sum(
        max(width >> mip, 1) * max(height >> mip, 1) * (max(depth >> mip, 1) if resource.dimension == "3d" else depth)
        for mip in range(resource.mips)
    )


def describe(resource: Resource, words: list[str]) -> None:
    resource.size = parse_size(words, [1, 1, 6] if "cube" in resource.dimension else resource.size)
    resource.mips = parse_numbers(words).get("mips", 1)
    resource.format = next((word for word in words if word in FORMATS), resource.format)
    resource.texel_bytes = FORMATS[resource.format][1]
    resource.is_linear, resource.repeats = "linear" in words, "repeat" in words
    resource.compares |= "compare" in words


def add_resource(job: Job, test: Test, resource: Resource) -> None:
    given, expected = test.inputs.get(resource.name, Data()), test.expected.get(resource.name, Data())
    describe(resource, given.words + expected.words)
    values = given.values
    if resource.format == "depth16unorm":
        values = [Value("H", round(value.number * 0xFFFF)) for value in values]
    offset = 0
    for value in values:
        if value.address_of:
            resource.addresses[offset] = value.address_of
        offset += value.size

    if resource.kind in IMAGE_KINDS:
        size = image_bytes(resource)
        if offset > size:
            raise ValueError(f"'{resource.name}' has more values than texels")
    else:
        # The length of a buffer that has an input is exact, since a shader can ask for it.
        smallest = 4 if values and resource.kind not in ("uniform", "push") else SMALLEST_BUFFER.get(resource.kind, 16)
        size = max(offset, len(pack(expected.values)), smallest, 0 if values or expected.values else UNMENTIONED_BUFFER)
        size = 4 * math.ceil((min(size, max(offset, 128)) if resource.kind == "push" else size) / 4)
    resource.path += str(len(job.resources))
    Path(resource.path).write_bytes(pack(values).ljust(size, b"\0"))
    job.resources.append(resource)


def add_binding(job: Job, test: Test, binding: Binding, prefix: str) -> None:
    mentioned = [*test.inputs, *test.expected]
    names = binding.names + [f"@{binding.set}.{binding.binding}"] * (binding.kind != "push")
    for element in range(binding.count or UNBOUNDED_ARRAY):
        candidates = [f"{name}[{element}]" for name in names] + names * (element == 0)
        name = next((name for name in candidates if name in mentioned), "")
        add_resource(job, test, Resource(name, binding.kind, prefix, binding.set, binding.binding, element,
                                         binding.dimension, binding.format, compares=binding.compares))


def add_unbound(job: Job, test: Test, name: str, prefix: str) -> None:
    """Adds what no descriptor names: vertex data, attachments, and memory behind pointers."""
    pointed_at = {value.address_of for data in test.inputs.values() for value in data.values}
    if name in pointed_at:
        add_resource(job, test, Resource(name, "memory", prefix))
    elif match := re.fullmatch(r"(location|target)(\d)", name):
        kind = "vertices" if match[1] == "location" else "target"
        add_resource(job, test, Resource(name, kind, prefix, binding=int(match[2]), size=job.size))
    elif name == "depth" and name in test.expected:
        add_resource(job, test, Resource(name, "depth", prefix, format="depth32float", size=job.size))
    elif name in test.expected:
        raise ValueError(f"the module has no resource named '{name}'")


def make_job(test: Test, modules: list[tuple[str, Path, Interface]], folder: Path) -> Job:
    shaders = [Shader(stage, str(path), interface.entry_point) for stage, path, interface in modules]
    job = Job(shaders, test.constants, test.dispatch, DRAW_DEFAULTS | parse_numbers(test.draw), parse_size(test.draw, [1, 1, 1]))
    prefix = str(folder / "resource")
    bindings: dict[tuple, Binding] = {}
    for _, _, interface in modules:
        for binding in interface.bindings:
            first = bindings.setdefault((binding.kind == "push", binding.set, binding.binding), binding)
            first.names += binding.names
            if {first.kind, binding.kind} == {"texture", "sampler"}:
                raise ValueError("a texture and a sampler share a binding")
    for binding in bindings.values():
        add_binding(job, test, binding, prefix)
    for name in test.inputs | test.expected:
        if all(resource.name != name for resource in job.resources):
            add_unbound(job, test, name, prefix)
    return job

"""Seeded random programs, whose results Python works out, run as shader tests.

They stress what the WGSL writer decides: which values share a variable, which loads may move, and where
parentheses go.

usage: random_programs.py [FIRST_SEED [COUNT]]
"""

import operator
import random
import subprocess
import sys
import tempfile
from pathlib import Path

MASK = 0xFFFFFFFF
OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "^": operator.xor, "|": operator.or_,
             "&": operator.and_}
COMPARISONS = {"<": operator.lt, ">": operator.gt, "!=": operator.ne, "==": operator.eq}
FUNCTIONS = 8
LOCALS = "abcd"


class Jump(Exception):
    pass


class Generator:
    """Each method gives the text of a piece of program, and a function that runs it on a dictionary."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.functions = []
        self.loops = []
        self.labels = 0
        self.has_calls = False

    def place(self, depth):
        """The function gives a list and an index."""
        name = self.random.choice([*LOCALS * 3, "total", "pair.x", "pair.y", "table", "output", "vector"])
        if name not in ("table", "output", "vector"):
            return name, lambda state: (state[name], 0)
        text, index = self.value(depth - 1)
        shown = "lanes" if name == "vector" else name
        return f"{shown}[{text} & 3u]", lambda state: (state[name], index(state) & 3)

    def value(self, depth):
        kind = self.random.randrange(9) if depth > 0 else self.random.choice([0, 1, 1])
        if kind == 0:
            number = self.random.randrange(9)
            return f"{number}u", lambda state: number
        if kind == 1:
            name = self.random.choice([*LOCALS, *self.loops])
            return name, lambda state: state[name][0]
        if kind in (2, 3):
            text, place = self.place(depth)
            return text, lambda state: operator.getitem(*place(state))
        (left_text, left), (right_text, right) = self.value(depth - 1), self.value(depth - 1)
        if kind == 4:
            text, test = self.condition(depth - 1)
            return f"({text} ? {left_text} : {right_text})", lambda state: left(state) if test(state) else right(state)
        if kind == 5:
            return f"({left_text} >> ({right_text} & 3u))", lambda state: left(state) >> (right(state) & 3)
        symbol = self.random.choice(list(OPERATORS))
        return f"({left_text} {symbol} {right_text})", lambda state: OPERATORS[symbol](left(state), right(state)) & MASK

    def condition(self, depth):
        if depth > 0 and self.random.random() < 0.25:
            (left_text, left), (right_text, right) = self.condition(depth - 1), self.condition(depth - 1)
            symbol, join = self.random.choice([("&&", all), ("||", any)])
            return f"({left_text} {symbol} {right_text})", lambda state: join([left(state), right(state)])
        (left_text, left), (right_text, right) = self.value(depth), self.value(depth)
        symbol = self.random.choice(list(COMPARISONS))
        return (f"(({left_text} & 3u) {symbol} ({right_text} & 3u))",
                lambda state: COMPARISONS[symbol](left(state) & 3, right(state) & 3))

    def assignment(self, _depth):
        (place_text, place), (text, value) = self.place(1), self.value(self.random.randrange(4))
        return f"{place_text} = {text};", lambda state: operator.setitem(*place(state), value(state))

    def delayed(self, depth):
        """A value that is read before a block, and stored after it."""
        (place_text, place), (text, value), (block_text, block) = self.place(1), self.value(1), self.block(depth)

        def run(state):
            kept = value(state)
            block(state)
            operator.setitem(*place(state), kept)

        return f"{{ uint kept{depth} = {text}; {block_text} {place_text} = kept{depth}; }}", run

    def call(self, depth):
        if not self.functions or self.loops or self.has_calls:
            return self.assignment(depth)
        self.has_calls = True
        index = self.random.randrange(len(self.functions))
        result, changed = self.random.sample([*LOCALS, "pair.x"], 2)
        text, value = self.value(1)

        def run(state):
            state[result][0] = self.functions[index](state, state[changed], value(state))

        return f"{result} = f{index}({changed}, {text});", run

    def branch(self, depth):
        (text, test), (then_text, then), (else_text, otherwise) = self.condition(1), self.block(depth), self.block(depth)
        return f"if {text} {then_text} else {else_text}", lambda state: then(state) if test(state) else otherwise(state)

    def jump(self, _depth):
        text, test = self.condition(1)
        word = self.random.choice(["return", *(["continue"] * 2 if self.loops else []), *self.loops * 2])

        def run(state):
            if test(state):
                raise Jump(word)

        return f"if {text} {({'return': 'return b;', 'continue': 'continue;'}).get(word, f'break at_{word};')}", run

    def loop(self, depth):
        self.labels += 1
        counter = f"i{self.labels}"
        self.loops.append(counter)
        text, body = self.block(depth)
        self.loops.pop()

        def run(state):
            for i in range(state["trips"]):
                state[counter] = [i]
                try:
                    body(state)
                except Jump as jump:
                    if jump.args[0] == counter:
                        break
                    if jump.args[0] != "continue":
                        raise

        return f"at_{counter}: for (uint {counter} = 0; {counter} < output[4]; {counter}++) {text}", run

    def switch(self, depth):
        text, selector = self.value(1)
        cases = [(*self.block(depth), self.random.random() < 0.6) for _ in range(3)]

        def run(state):
            for _, body, breaks in cases[min(selector(state) & 3, 2) :]:
                body(state)
                if breaks:
                    break

        labels = ("case 0", "case 1", "default")
        arms = (f"{label}: {case[0]} {'break;' * case[2]}" for label, case in zip(labels, cases, strict=True))
        return f"switch ({text} & 3u) {{ {' '.join(arms)} }}", run

    def block(self, depth, least=0):
        kinds = [self.assignment] * 4 + [self.jump, self.call]
        kinds += [self.branch, self.branch, self.loop, self.loop, self.switch, self.delayed] * (depth > 0)
        statements = [self.random.choice(kinds)(depth - 1) for _ in range(least + self.random.randrange(4))]
        return "{\n" + "\n".join(text for text, _ in statements) + "\n}", lambda state: [run(state) for _, run in statements]

    def function(self):
        self.has_calls = False
        text, body = self.block(3, least=3)

        def run(caller, a, b):
            state = {name: caller[name] for name in ("total", "output", "trips")}
            state |= {"a": a, "b": [b], "c": [1], "d": [2], "pair.x": [3], "pair.y": [4]}
            state |= {"table": [5, 6, 7, 8], "vector": [1, 2, 3, 4]}
            try:
                body(state)
            except Jump:
                return state["b"][0]
            parts = [state[name][0] for name in ("b", "c", "d", "pair.x", "pair.y")] + state["table"] + state["vector"]
            return sum(parts) & MASK

        self.functions.append(run)
        return f"""uint f{len(self.functions) - 1}(inout uint a, uint b)
{{
uint c = 1, d = 2, table[4] = {{5, 6, 7, 8}};
uint2 pair = uint2(3, 4);
uint4 lanes = uint4(1, 2, 3, 4);
{text}
return b + c + d + pair.x + pair.y + table[0] + table[1] + table[2] + table[3] + dot(lanes, uint4(1));
}}
"""


def shader_test(seed):
    generator = Generator(seed)
    functions = [generator.function() for _ in range(FUNCTIONS)]
    inputs = [generator.random.randrange(100) for _ in range(4)] + [3]
    state = {"total": [0], "output": list(inputs), "trips": 3}
    carried = [inputs[0]]
    results = [run(state, carried, state["output"][1]) for run in generator.functions]
    expected = state["output"] + results + carried + state["total"]
    calls = "\n".join(f"output[{5 + i}] = f{i}(carried, output[1]);" for i in range(FUNCTIONS))
    return f"""// run: spirv wgsl
// input output: {" ".join(map(str, inputs))}
// expect output: {" ".join(map(str, expected))}
RWStructuredBuffer<uint> output;
static uint total = 0;
{"".join(functions)}
[shader("compute")] [numthreads(1, 1, 1)]
void main()
{{
uint carried = output[0];
{calls}
output[{5 + FUNCTIONS}] = carried;
output[{6 + FUNCTIONS}] = total;
}}
"""


def main():
    first, count = [*map(int, sys.argv[1:]), *[0, 12][len(sys.argv) - 1 :]]
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(first, first + count):
            Path(folder, f"seed-{seed}.slang").write_text(shader_test(seed))
        return subprocess.call([sys.executable, Path(__file__).parents[1] / "runner/run.py", folder])


if __name__ == "__main__":
    sys.exit(main())

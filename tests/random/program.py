"""Random programs: functions with loops, switches and early exits, beside an interpreter of them."""

import random
from dataclasses import dataclass
from typing import Callable

from expressions import ARITHMETIC, MASK, UINT, Expression, Expressions, Place, State, Type, Variable, componentwise

INPUTS = 8
# What ends a statement early: None, "break", "continue", or the value returned.
Exit = None | str | list[int]


@dataclass
class Statement:
    lines: list[str]
    execute: Callable[[State], Exit]


@dataclass
class Function:
    name: str
    result: Type
    parameters: list[tuple[bool, Variable]]  # whether it is inout
    body: Statement


def sequence(statements: list[Statement]) -> Statement:
    def execute(state: State) -> Exit:
        return next((exit for each in statements if (exit := each.execute(state)) is not None), None)

    return Statement([line for each in statements for line in each.lines], execute)


def braced(statement: Statement) -> list[str]:
    return ["{", *("    " + line for line in statement.lines), "}"]


def store(state: State, variable: str, components: list[int], values: list[int]) -> None:
    for index, value in zip(components, values):
        state[variable][index] = value


def mix(total: int, values: list[int]) -> int:
    for value in values:
        total = (total * 31 + value) & MASK
    return total


class Program(Expressions):
    def __init__(self, seed: int) -> None:
        super().__init__(random.Random(seed))
        self.names = 0
        self.functions: list[Function] = []
        self.result: Type | None = None
        self.loops = 0
        self.can_break = False
        self.calls_left = 0
        self.globals = [Variable("inputs", UINT, INPUTS, False), Variable("shared0", Type(True, 2)), Variable("shared1", UINT, 3)]

    def name(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def some_variable(self) -> Variable:
        chance = self.rng.random()
        return Variable(self.name("v"), None if chance < 0.15 else self.some_type(), self.rng.randint(2, 4) * (chance > 0.8))

    def writable(self) -> Place:
        return self.place(self.rng.choice([each for each in self.scope if each.is_writable]))

    def initializer(self, variable: Variable) -> Expression:
        if variable.type and not variable.length:
            return self.value(variable.type, 2)
        kinds = [variable.type] * variable.length or [UINT, Type(True, 3)] + [UINT] * 4
        parts = [self.value(kind, 1) for kind in kinds]
        texts = [part.text for part in parts]
        if not variable.type:
            texts[2:] = ["{ " + ", ".join(texts[2:]) + " }"]
        return Expression("{ " + ", ".join(texts) + " }", lambda state: [bits for part in parts for bits in part.evaluate(state)])

    def declare(self, variable: Variable) -> Statement:
        alike = [each.name for each in self.scope[1:] if (each.type, each.length) == (variable.type, variable.length)]
        if alike and self.rng.random() < 0.4:
            source = self.rng.choice(alike)
            value = Expression(source, lambda state: state[source])
        else:
            value = self.initializer(variable)
        self.scope.append(variable)
        return Statement([f"{variable.declaration()} = {value.text};"],
                         lambda state: state.update({variable.name: list(value.evaluate(state))}))

    def declaration(self, _: int) -> Statement:
        return self.declare(self.some_variable())

    def assignment(self, _: int) -> Statement:
        place = self.writable()
        value, symbol = self.value(place.type, 3), self.rng.choice(["", "", *ARITHMETIC])
        result = componentwise("", place.type, ARITHMETIC[symbol], Expression("", place.load), value) if symbol else value
        return Statement([f"{place.text} {symbol}= {value.text};"],
                         lambda state: store(state, place.variable, place.components(state), result.evaluate(state)))

    def record(self, _: int) -> Statement:
        """Makes a value observable, wherever it was computed."""
        value = self.value(UINT, 2)
        return Statement([f"trace = trace * 31u + {value.text};"],
                         lambda state: store(state, "trace", [0], [mix(state["trace"][0], value.evaluate(state))]))

    def call(self, depth: int) -> Statement:
        if not self.functions or not self.calls_left:
            return self.record(depth)
        self.calls_left -= 1
        callee = self.rng.choice(self.functions)
        # Each argument is a new variable, so no two alias, and no order of evaluation matters.
        arguments = [Variable(self.name("a"), each.type, each.length) for _, each in callee.parameters]
        setup = [self.declare(argument) for argument in arguments]
        result = Variable(self.name("r"), callee.result)
        self.scope.append(result)

        def execute(state: State) -> None:
            inner = {name: state[name] for name in ["trace", *(each.name for each in self.globals)]}
            for (is_inout, parameter), argument in zip(callee.parameters, arguments):
                inner[parameter.name] = state[argument.name] if is_inout else list(state[argument.name])
            state[result.name] = list(callee.body.execute(inner))

        text = f"{result.declaration()} = {callee.name}({', '.join(each.name for each in arguments)});"
        return sequence([*setup, Statement([text], execute)])

    def jump(self) -> Statement | None:
        word = self.rng.choice(["break"] * 2 * self.can_break + ["continue"] * 2 * bool(self.loops) + ["return"])
        if word != "return":
            return Statement([f"{word};"], lambda _: word)
        value = self.result and self.value(self.result, 2)
        return value and Statement([f"return {value.text};"], value.evaluate)

    def branch(self, depth: int) -> Statement:
        test, yes = self.condition(2), self.block(depth, may_jump=True)
        no = self.block(depth, may_jump=True) if self.rng.random() < 0.5 else sequence([])
        return Statement([f"if ({test.text})", *braced(yes), *(["else", *braced(no)] if no.lines else [])],
                         lambda state: (yes if test.evaluate(state)[0] else no).execute(state))

    def loop(self, depth: int) -> Statement:
        counter, bound = self.name("i"), self.index(4)
        self.scope.append(Variable(counter, UINT, is_writable=False))
        could_break, self.can_break = self.can_break, True
        self.loops += 1
        body = self.block(depth)
        self.loops -= 1
        self.can_break = could_break
        self.scope.pop()
        form = self.rng.choice(["for", "for", "while", "do"])

        def execute(state: State) -> Exit:
            count = max(bound.evaluate(state)[0], form == "do")
            for step in range(count):
                state[counter] = [step + (form == "while")]
                exit = body.execute(state)
                if exit not in (None, "continue"):
                    return None if exit == "break" else exit
            return None

        hint = self.rng.choice(["", "", "[loop] ", "[unroll] " * bound.text.isdigit()])
        lines = {
            "for": [f"{hint}for (uint {counter} = 0; {counter} < {counter}_end; {counter}++)", *braced(body)],
            "while": [f"uint {counter} = 0;", f"while ({counter}++ < {counter}_end)", *braced(body)],
            "do": [f"uint {counter} = 0;", "do", *braced(body), f"while (++{counter} < {counter}_end);"],
        }[form]
        return Statement([f"const uint {counter}_end = {bound.text};", *lines], execute)

    def switch(self, depth: int) -> Statement:
        selector = self.value(UINT, 1)
        labels = self.rng.sample([0, 1, 2, 3, 4, "default"], self.rng.randint(1, 4))
        could_break, self.can_break = self.can_break, True
        arms = [(label, self.block(depth), self.rng.random() < 0.25 and label != labels[-1]) for label in labels]
        self.can_break = could_break

        def execute(state: State) -> Exit:
            value = selector.evaluate(state)[0] % 5
            label = value if value in labels else "default"
            for _, body, falls_through in arms[labels.index(label) :] if label in labels else []:
                exit = body.execute(state)
                if exit is not None or not falls_through:
                    return None if exit == "break" else exit
            return None

        lines = []
        for label, body, falls_through in arms:
            lines += ["default:" if label == "default" else f"case {label}:", *braced(body), *["break;"] * (not falls_through)]
        return Statement([f"switch ({selector.text} % 5u)", "{", *lines, "}"], execute)

    def statements(self, depth: int, count: int) -> list[Statement]:
        simple = [self.declaration, self.assignment, self.assignment, self.assignment, self.record, self.call]
        nested = [self.branch, self.branch, self.loop, self.switch] * (depth > 0)
        return [self.rng.choice(simple + nested)(depth - 1) for _ in range(count)]

    def block(self, depth: int, may_jump: bool = False) -> Statement:
        outer = len(self.scope)
        statements = self.statements(depth, self.rng.randint(1, 3))
        if may_jump and self.rng.random() < 0.35 and (jump := self.jump()):
            statements.append(jump)
        del self.scope[outer:]
        return sequence(statements)

    def function(self) -> list[str]:
        parameters = [(self.rng.random() < 0.4, self.some_variable()) for _ in range(self.rng.randint(1, 3))]
        self.scope = self.globals + [variable for _, variable in parameters]
        self.result, self.calls_left = self.some_type(), 1
        statements = self.statements(3, self.rng.randint(1, 4))
        value = self.value(self.result, 2)
        function = Function(self.name("f"), self.result, parameters,
                            sequence([*statements, Statement([f"return {value.text};"], value.evaluate)]))
        self.functions.append(function)
        signature = ", ".join("inout " * is_inout + variable.declaration() for is_inout, variable in parameters)
        return [f"{function.result} {function.name}({signature})", *braced(function.body), ""]

    def write(self) -> str:
        """A shader test, valid as HLSL and as Slang."""
        functions = [line for _ in range(self.rng.randint(0, 3)) for line in self.function()]
        self.scope, self.result, self.calls_left = list(self.globals), None, 4
        body = sequence(self.statements(3, self.rng.randint(4, 8)))
        results = [self.place(variable) for variable in self.scope[1:]]

        inputs = [self.rng.getrandbits(self.rng.choice([2, 8, 32])) for _ in range(INPUTS)]
        state = {"trace": [0], "inputs": inputs, "shared0": [3, -4 & MASK], "shared1": [5, 6, 7]}
        body.execute(state)
        expected, stores = [state["trace"][0]], ["output[0] = trace;"]
        for place in results:
            for lane, bits in zip("xyzw", place.load(state)):
                stores.append(f"output[{len(expected)}] = uint({place.text}.{lane});")
                expected.append(bits)
        return "\n".join([
            "// run: spirv wgsl",
            f"// input inputs: {' '.join(map(str, inputs))}",
            f"// expect output: {' '.join(map(str, expected))}",
            "StructuredBuffer<uint> inputs;",
            "RWStructuredBuffer<uint> output;",
            "struct Record { uint key; int3 offset; uint table[4]; };",
            "static uint trace = 0;",
            "static int2 shared0 = int2(3, -4);",
            "static uint shared1[3] = { 5, 6, 7 };",
            "",
            *functions,
            "[numthreads(1, 1, 1)]",
            "void main()",
            *braced(Statement(body.lines + stores, body.execute)),
            "",
        ])

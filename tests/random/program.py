"""Random programs: functions with loops, switches and early exits, beside an interpreter of them."""

import random
from dataclasses import dataclass, replace
from typing import Callable

from expressions import Expressions
from terms import (ARITHMETIC, BOOL, COMPARISONS, MASK, RECORD, RECORD_SIZE, RECORD_TEXT, UINT, Expression, Place, State, Type,
                   Variable, componentwise, converted, joined)

# Each invocation has inputs and memory of its own, so one compile is checked along several paths.
INVOCATIONS = 8
GLOBALS = [
    Variable("constants", Type("uint", 4), 2, is_writable=False),
    Variable("primes", UINT, 4, is_writable=False),
    Variable("memory[lane]", None, alias="memory[same_lane]"),
    Variable("tile[lane]", Type("uint", 2), alias="tile[same_lane]"),
    Variable("shared0", Type("int", 2)),
    Variable("shared1", UINT, 3),
    Variable("given", Type("uint", 4), is_writable=False),
]
PREAMBLE = f"""{RECORD_TEXT}
[[vk::binding(0)]] StructuredBuffer<uint4> inputs;
[[vk::binding(1)]] RWStructuredBuffer<uint> output;
[[vk::binding(2)]] RWStructuredBuffer<Record> memory;
[[vk::binding(3)]] cbuffer Constants {{ uint4 constants[2]; uint zero; }};
groupshared uint2 tile[{INVOCATIONS}];
static const uint primes[4] = {{ 2, 3, 5, 7 }};
static uint lane, same_lane, trace = 0;
static uint4 given;
static int2 shared0 = int2(3, -4);
static uint shared1[3] = {{ 5, 6, 7 }};
"""
OPENING = ["lane = index;", "same_lane = index + zero;", "given = inputs[lane];", "tile[lane] = given.wz;"]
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
    parameters: list[tuple[str, Variable]]  # with its direction
    body: Statement
    is_inlined: bool


def sequence(statements: list[Statement]) -> Statement:
    def execute(state: State) -> Exit:
        return next((exit for each in statements if (exit := each.execute(state)) is not None), None)

    return Statement([line for each in statements for line in each.lines], execute)


def braced(statement: Statement) -> list[str]:
    return ["{", *("    " + line for line in statement.lines), "}"]


def store(state: State, variable: str, components: list[int], values: list[int]) -> None:
    for index, value in zip(components, values):
        state[variable][index] = value


def named(variable: Variable) -> Expression:
    return Expression(variable.name, lambda state: state[variable.name])


def traced(value: Expression) -> Statement:
    """Makes a uint observable."""
    return Statement([f"trace = trace * 31u + {value.text};"],
                     lambda state: store(state, "trace", [0], [(state["trace"][0] * 31 + value.evaluate(state)[0]) & MASK]))


def guarded(test: Expression, body: Statement) -> Statement:
    return Statement([f"if ({test.text})", *braced(body)], lambda state: body.execute(state) if test.evaluate(state)[0] else None)


def stored(place: Place, symbol: str, value: Expression) -> Statement:
    return Statement([f"{place.text} {symbol} {value.text};"],
                     lambda state: store(state, place.variable, place.components(state), value.evaluate(state)))


def assigned(variable: Variable, text: str, value: Expression) -> Statement:
    def execute(state: State) -> None:
        # In place, since a callee shares the globals' lists.
        state.setdefault(variable.name, [])[:] = value.evaluate(state)

    return Statement([f"{text} = {value.text};"], execute)


class Program(Expressions):
    def __init__(self, seed: int) -> None:
        super().__init__(random.Random(seed))
        self.names = 0
        self.functions: list[Function] = []
        self.result: Type | None = None
        self.loops = 0
        self.can_break = False
        self.calls_left = 0
        self.flag: Variable | None = None

    def name(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def some_variable(self) -> Variable:
        name, chance, rows = self.name("v"), self.rng.random(), self.rng.randint(2, 4)
        if chance < 0.1:
            return Variable(name, Type(self.rng.choice(["float", "float", "int"]), self.rng.randint(2, 4)), rows, is_matrix=True)
        return Variable(name, None if chance < 0.22 else self.some_type(), rows * (chance > 0.85))

    def writable(self) -> Variable:
        return self.rng.choice([each for each in self.scope if each.is_writable])

    def whole(self, variable: Variable) -> Expression | None:
        """Another variable of its shape, or a choice between two."""
        alike = [Expression(self.spelling(each), lambda state, name=each.name: state[name])
                 for each in self.scope if each.shape == variable.shape and each is not variable]
        if len(alike) < 2 or not variable.is_matrix or self.rng.random() < 0.5:
            return self.rng.choice(alike) if alike else None
        test, (yes, no) = self.value(BOOL, 1), self.rng.sample(alike, 2)
        return Expression(f"{test.text} ? {yes.text} : {no.text}",
                          lambda state: (yes if test.evaluate(state)[0] else no).evaluate(state))

    def initializer(self, variable: Variable) -> Expression:
        if self.rng.random() < 0.4 and (value := self.whole(variable)):
            return value
        if variable.type:
            return self.filled(variable.type, variable.length, 1 if variable.length else 2)
        # dxc makes an invalid module when a list within a list reads a buffer.
        scope, self.scope = self.scope, [each for each in self.scope if each.name not in ("constants", "memory[lane]")]
        key, offset, table, weight = (self.filled(kind, length, 0) for kind, _, length in RECORD.values())
        self.scope = scope
        return joined("{{ {} }}", [key, joined("{{ {} }}", [offset, table]), weight])

    def filled(self, kind: Type, length: int, depth: int) -> Expression:
        return joined("{{ {} }}", [self.value(kind, depth) for _ in range(length)]) if length else self.value(kind, depth)

    def declare(self, variable: Variable) -> Statement:
        value = self.initializer(variable)
        self.scope.append(variable)
        text = "precise " * (variable.type == Type("float") and self.rng.random() < 0.2) + variable.declaration()
        return Statement([f"{text} = {value.text};"], lambda state: state.update({variable.name: list(value.evaluate(state))}))

    def declaration(self, _: int) -> Statement:
        variable = self.some_variable()
        if not variable.type or variable.length or self.rng.random() < 0.7:
            return self.declare(variable)
        # It starts undefined, and each component is set by one of two branches.
        statements = [Statement([f"{variable.declaration()};"], lambda state: state.update({variable.name: [0] * variable.type.width}))]
        test, scalar = self.value(BOOL, 1), Type(variable.type.scalar)
        for lane in self.rng.sample(range(variable.type.width), variable.type.width):
            place = Place(f"{variable.name}.{'xyzw'[lane]}" if scalar != variable.type else variable.name, scalar, variable.name,
                          lambda _, lane=lane: [lane])
            yes, no = (stored(place, "=", self.value(scalar, 0)) for _ in range(2))
            opposite = componentwise("(!{})", BOOL, lambda a: not a, test)
            statements += [guarded(test, yes), guarded(opposite, no)] if self.rng.random() < 0.3 else [yes]
        self.scope.append(variable)
        return sequence(statements)

    def assignment(self, _: int) -> Statement:
        variable = self.writable()
        if self.rng.random() < 0.15 and (value := self.whole(variable)):
            return assigned(variable, self.spelling(variable), value)
        place = self.place(variable)
        value = self.value(place.type, self.rng.randint(1, 3))
        symbol = self.rng.choice(["", "", *ARITHMETIC]) if "int" in place.type.scalar else ""
        result = componentwise("", place.type, ARITHMETIC[symbol], Expression("", place.load), value) if symbol else value
        return stored(place, f"{symbol}=", Expression(value.text, result.evaluate))

    def shuffle(self, _: int) -> Statement:
        """Copies components to and fro among a few vectors, which the compiler traces to their sources."""
        scalar = self.some_type().scalar
        vectors = [Variable(self.name("v"), Type(scalar, self.rng.choice([2, 3, 4, 4]))) for _ in range(3)]
        statements = [self.declare(each) for each in vectors]
        for _ in range(self.rng.randint(2, 5)):
            place, source = self.place(self.rng.choice(vectors[:2])), self.rng.choice(vectors)
            statements.append(stored(place, "=", self.swizzled(named(source), source.type, place.type.width)))
        return sequence(statements + [self.observe(self.place(each)) for each in vectors[:2]])

    def record(self, _: int) -> Statement:
        return traced(self.value(UINT, 2))

    def observe(self, place: Place) -> Statement:
        value, width = converted(Expression(place.text, place.load), place.type, "uint"), place.type.width
        weights = [1, 33, 1089, 35937][:width]
        return traced(Expression(f"dot({value.text}, uint{width}({str(weights)[1:-1]}))" if width > 1 else value.text,
                                 lambda state: [sum(a * b for a, b in zip(value.evaluate(state), weights))]))

    def atomic(self, _: int) -> Statement:
        value, lane = self.value(UINT, 1), self.rng.choice(["lane", "same_lane"])
        name, symbol = self.rng.choice([("Add", "+"), ("Xor", "^"), ("Or", "|")])
        result = componentwise("", UINT, ARITHMETIC[symbol], Expression("", lambda state: state["memory[lane]"][:1]), value)
        return Statement([f"Interlocked{name}(memory[{lane}].key, {value.text});"],
                         lambda state: store(state, "memory[lane]", [0], result.evaluate(state)))

    def argument(self, parameter: Variable, may_be_part: bool) -> tuple[Statement, Place]:
        """A new variable, and all of it or a part."""
        variable, kind = replace(parameter, name=self.name("a")), parameter.type
        if not may_be_part or not kind or parameter.length or self.rng.random() < 0.5:
            return self.declare(variable), Place(variable.name, kind, variable.name, lambda state: list(range(len(state[variable.name]))))
        variable = replace(variable, type=Type(kind.scalar, self.rng.randint(kind.width, 4)), length=self.rng.choice([0, 2]))
        statement, scope = self.declare(variable), self.scope
        place = next(place for place in iter(lambda: self.place(variable), None) if place.type == kind)
        # dxc evaluates the index of a swizzled element again after the call, so the call must not be able to change it.
        if "]." in place.text:
            self.scope = [each for each in scope if not each.is_writable]
            place = next(place for place in iter(lambda: self.place(variable), None) if place.type == kind)
        self.scope = scope
        return statement, place

    def call(self, depth: int) -> Statement:
        if not self.functions or not self.calls_left:
            return self.record(depth)
        self.calls_left -= 1
        callee = self.rng.choice(self.functions)
        # Each argument is in a new variable, so no two alias, and no order of evaluation matters.
        # dxc makes an invalid module when a part goes to a function that it does not inline.
        setup, arguments = zip(*(self.argument(parameter, callee.is_inlined) for _, parameter in callee.parameters))

        def evaluate(state: State) -> list[int]:
            inner = {name: state[name] for name in ["trace", *(each.name for each in GLOBALS)]}
            components = [argument.components(state) for argument in arguments]
            inner |= {parameter.name: argument.load(state) for (_, parameter), argument in zip(callee.parameters, arguments)}
            result = list(callee.body.execute(inner))
            for (direction, parameter), argument, indices in zip(callee.parameters, arguments, components):
                if direction:
                    store(state, argument.variable, indices, inner[parameter.name])
            return result

        value = Expression(f"{callee.name}({', '.join(each.text for each in arguments)})", evaluate)
        if self.rng.random() < 0.25:
            test, call, other = self.value(BOOL, 1), value, self.value(callee.result, 0)
            value = Expression(f"{test.text} ? {call.text} : {other.text}",
                               lambda state: (call if test.evaluate(state)[0] else other).evaluate(state))
        result = Variable(self.name("r"), callee.result)
        self.scope.append(result)
        return sequence([*setup, assigned(result, result.declaration(), value)])

    def jump(self) -> Statement | None:
        word = self.rng.choice(["break"] * 2 * self.can_break + ["continue"] * 2 * bool(self.loops) + ["return"])
        if word != "return":
            return Statement([f"{word};"], lambda _: word)
        if not self.result:
            return Statement(["output[lane] = trace;", "return;"], lambda _: []) if self.rng.random() < 0.3 else None
        value = self.value(self.result, 2)
        return Statement([f"return {value.text};"], value.evaluate)

    def branch(self, depth: int) -> Statement:
        test, yes = self.value(BOOL, self.rng.choice([0, 1, 1, 2, 2])), self.block(depth, may_jump=True)
        no = self.block(depth, may_jump=True) if self.rng.random() < 0.5 else sequence([])
        hint = self.rng.choice([""] * 4 + ["[branch] ", "[flatten] "])
        return Statement([f"{hint}if ({test.text})", *braced(yes), *(["else", *braced(no)] if no.lines else [])],
                         lambda state: (yes if test.evaluate(state)[0] else no).execute(state))

    def loop(self, depth: int) -> Statement:
        counter, bound = self.name("i"), self.index(4, 0.5)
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
        selector = named(self.flag) if self.flag and self.rng.random() < 0.5 else self.value(UINT, 1)
        labels = self.rng.sample([0, 1, 2, 3, 4, "default"], self.rng.randint(1, 4))
        could_break, self.can_break = self.can_break, True
        arms = [(label, self.block(depth, may_jump=self.rng.random() < 0.3),
                 self.rng.random() < (0.65 if self.flag else 0.25) and label != labels[-1]) for label in labels]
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

    def set_flag(self, _: int) -> Statement:
        value = self.index(3, 1)
        return assigned(self.flag, self.flag.name, Expression(f"{value.text}u", value.evaluate))

    def test_flag(self, depth: int) -> Statement:
        symbol = self.rng.choice(["==", "==", "!=", "<"])
        test = componentwise(f"({{}} {symbol} {{}}u)", UINT, COMPARISONS[symbol], named(self.flag), self.index(3, 1))
        jump = self.jump() if self.rng.random() < 0.7 else None
        if jump and self.rng.random() < 0.3:
            jump = guarded(self.value(BOOL, 1), jump)
        body = [self.block(depth)] if not jump or self.rng.random() < 0.5 else []
        return guarded(test, sequence(body + [jump] * bool(jump)))

    def state_machine(self, depth: int) -> Statement:
        """Control flow that sets and tests one variable, whose value a compiler knows along some paths only."""
        flag, value = Variable(self.name("k"), UINT), self.index(3, 0.2)
        start = assigned(flag, flag.declaration(), value)
        self.scope.append(flag)
        self.flag = flag
        body = self.rng.choice([self.switch] * 3 + [self.loop] * 2 + [self.branch])(max(depth, 1))
        end = self.test_flag(0)
        self.flag = None
        return sequence([start, body, end, traced(named(flag))])

    def statements(self, depth: int, count: int) -> list[Statement]:
        simple = [self.declaration, self.assignment, self.assignment, self.assignment, self.record, self.call] * 3
        nested = ([self.branch] * 5 + [self.loop] * 3 + [self.switch] * 2) * (depth > 0)
        if self.flag:
            simple = simple[:6] + [self.record] * 2 + [self.set_flag] * 7 + [self.test_flag] * 7 * (depth >= 0)
            nested = [self.branch, self.loop, self.switch, self.switch] * (depth > 0)
        else:
            nested += [self.state_machine] * 2 * (depth > 0)
        return [self.rng.choice(simple + nested + [self.atomic, self.shuffle] * (self.rng.random() < 0.6))(depth - 1) for _ in range(count)]

    def block(self, depth: int, may_jump: bool = False) -> Statement:
        outer = len(self.scope)
        statements = self.statements(depth, self.rng.choice([1, 1, 2, 3]))
        if may_jump and self.rng.random() < 0.35 and (jump := self.jump()):
            statements.append(jump)
        del self.scope[outer:]
        return sequence(statements)

    def function(self) -> list[str]:
        parameters = [(self.rng.choice(["", "", "", "inout ", "inout ", "out "]), self.some_variable())
                      for _ in range(self.rng.randint(1, 3))]
        self.scope = GLOBALS + [variable for direction, variable in parameters if direction != "out "]
        self.result, self.calls_left = self.some_type(), 1
        statements = []
        for variable in (variable for direction, variable in parameters if direction == "out "):
            first = replace(variable, name=self.name("v"))
            statements += [self.declare(first), assigned(variable, variable.name, named(first))]
            self.scope.append(variable)
        statements += self.statements(self.rng.randint(1, 3), self.rng.randint(1, 3))
        value = self.value(self.result, 2)
        function = Function(self.name("f"), self.result, parameters,
                            sequence([*statements, Statement([f"return {value.text};"], value.evaluate)]), self.rng.random() < 0.85)
        self.functions.append(function)
        signature = ", ".join(direction + variable.declaration() for direction, variable in parameters)
        hint = "[noinline] " * (not function.is_inlined)
        return [f"{hint}{function.result} {function.name}({signature})", *braced(function.body), ""]

    def numbers(self, count: int) -> list[int]:
        return [self.rng.getrandbits(self.rng.choice([2, 8, 32])) for _ in range(count)]

    def write(self) -> str:
        """A shader test, valid as HLSL and as Slang."""
        scale = self.rng.choice([1, 1, 1, 1, 1, 2, 3])
        functions = [line for _ in range(self.rng.randint(0, 1 + scale)) for line in self.function()]
        self.scope, self.result, self.calls_left = list(GLOBALS), None, 3
        statements = self.statements(self.rng.randint(1, 3), self.rng.randint(3, 5) * scale) + [self.call(0)]
        body = sequence(statements + [self.observe(self.place(each)) for each in self.scope if each.is_writable])

        constants, inputs, expected = self.numbers(8), [], []
        for _ in range(INVOCATIONS):
            given = self.numbers(4)
            state = {"trace": [0], "given": given, "constants": constants, "primes": [2, 3, 5, 7], "shared0": [3, -4 & MASK],
                     "shared1": [5, 6, 7], "memory[lane]": [0] * RECORD_SIZE, "tile[lane]": [given[3], given[2]]}
            body.execute(state)
            inputs += given
            expected += state["trace"]
        return "\n".join([
            "// run: spirv wgsl",
            f"// input inputs: {' '.join(map(str, inputs))}",
            f"// input @0.3: {' '.join(map(str, constants))}",
            f"// expect output: {' '.join(map(str, expected))}",
            PREAMBLE,
            *functions,
            f"[numthreads({INVOCATIONS}, 1, 1)]",
            "void main(uint index : SV_GroupIndex)",
            *braced(Statement([*OPENING, *body.lines, "output[lane] = trace;"], body.execute)),
            "",
        ])

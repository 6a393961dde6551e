"""Random functions of eight i32 arguments, each as IR and as Python that computes the same."""

MASK = 2**32 - 1
OPERATORS = {"add": "+", "sub": "-", "mul": "*", "xor": "^", "or": "|"}
COMPARISONS = {"eq": "==", "ne": "!=", "ult": "<", "ule": "<=", "ugt": ">", "uge": ">="}


class RandomFunction:
    """Its variables all stay live to the end, through nested loops and branches."""

    def __init__(self, name, variables, frame_bytes, rng):
        self.rng = rng
        self.variables = variables
        self.names = 0
        arguments = ", ".join(f"i32 %a{i}" for i in range(8))
        self.ir = [f"define i32 @{name}({arguments}) {{"]
        self.python = []
        if frame_bytes:
            self.ir += [f"%pad = alloca [{frame_bytes} x i8]", "store volatile i8 0, ptr %pad"]
        for i in range(variables):
            self.ir.append(f"%v{i} = alloca i32")
            self.assign(0, i, self.value(f"mul i32 %a{i % 8}, {2 * i + 1}"), f"a[{i % 8}] * {2 * i + 1}")
        self.loop(0)
        self.statements(0)
        for i in range(1, variables):
            scaled = self.value(f"mul i32 {self.load(0)}, 31")
            self.assign(0, 0, self.value(f"add i32 {scaled}, {self.load(i)}"), f"v0 * 31 + v{i}")
        self.ir += [f"ret i32 {self.load(0)}", "}"]

    def evaluate(self, arguments):
        scope = {"a": arguments}
        exec("\n".join(self.python), scope)
        return scope["v0"]

    def fresh(self):
        self.names += 1
        return f"t{self.names}"

    def value(self, instruction):
        name = self.fresh()
        self.ir.append(f"%{name} = {instruction}")
        return f"%{name}"

    def load(self, variable):
        return self.value(f"load i32, ptr %v{variable}")

    def assign(self, depth, variable, value, expression):
        self.ir.append(f"store i32 {value}, ptr %v{variable}")
        self.python.append(f"{' ' * depth}v{variable} = ({expression}) & {MASK}")

    def statements(self, depth):
        kinds = [self.compute, self.compute, self.copy] + [self.branch, self.loop] * (depth < 3)
        for _ in range(self.rng.randint(1, 5)):
            self.rng.choice(kinds)(depth)

    def compute(self, depth):
        to, x, y = self.rng.choices(range(self.variables), k=3)
        name, operator = self.rng.choice(list(OPERATORS.items()))
        self.assign(depth, to, self.value(f"{name} i32 {self.load(x)}, {self.load(y)}"), f"v{x} {operator} v{y}")

    def copy(self, depth):
        to, x = self.rng.sample(range(self.variables), 2)
        self.assign(depth, to, self.load(x), f"v{x}")

    def branch(self, depth):
        x, y = self.rng.sample(range(self.variables), 2)
        name, operator = self.rng.choice(list(COMPARISONS.items()))
        left = self.value(f"and i32 {self.load(x)}, 6")
        right = self.value(f"and i32 {self.load(y)}, 6")
        condition = self.value(f"icmp {name} i32 {left}, {right}")
        then, done = self.fresh(), self.fresh()
        self.ir += [f"br i1 {condition}, label %{then}, label %{done}", f"{then}:"]
        self.python.append(f"{' ' * depth}if v{x} & 6 {operator} v{y} & 6:")
        self.statements(depth + 1)
        self.ir += [f"br label %{done}", f"{done}:"]

    def loop(self, depth):
        x = self.rng.randrange(self.variables)
        before, body, latch, done, count, rest = (self.fresh() for _ in range(6))
        repeats = self.value(f"and i32 {self.load(x)}, 3")
        self.ir += [f"br label %{before}", f"{before}:", f"br label %{body}", f"{body}:",
                    f"%{count} = phi i32 [ {repeats}, %{before} ], [ %{rest}, %{latch} ]"]
        self.python.append(f"{' ' * depth}for _ in range((v{x} & 3) + 1):")
        self.statements(depth + 1)
        self.ir += [f"br label %{latch}", f"{latch}:", f"%{rest} = sub i32 %{count}, 1"]
        more = self.value(f"icmp ne i32 %{count}, 0")
        self.ir += [f"br i1 {more}, label %{body}, label %{done}", f"{done}:"]

"""Moves code into functions, methods, templates and lambdas, whose names mean something else at the call."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from holders import Holder
from text import braced, renamed, words
from wardrobe import Wardrobe

DEEPEST = 2
CLASHING = ("i", "j", "n", "m", "sum", "at", "t", "x", "out1", "tmp1", "io")
KNOB = (
    "struct Knob$ {",
    "  int level = 2;",
    "  int get() const { return level; }",
    "  int get() { return level + 1; }",
    "  int kind() const { return 3; }",
    "};",
    "struct Tuned$ : Knob$ {",
    "  int level = 5;",
    "  int kind() const { return 4; }",
    "};",
    "static inline int rate$(const Knob$ &) { return 2; }",
    "static inline int rate$(const Tuned$ &) { return 3; }",
)


@dataclass(frozen=True)
class Parameter:
    name: str
    declaration: str
    argument: str


@dataclass
class Scope:
    """Where an expression stands."""

    depth: int = 0  # Of the helpers around it.
    in_callee: bool = False  # In a stage's own function, which has the arrays as parameters.
    before: list[str] = field(default_factory=list)  # Declarations that go before its statement.


class Helpers:
    def __init__(self, wardrobe: Wardrobe) -> None:
        self.wardrobe = wardrobe
        self.scalar = "float" if wardrobe.kernel.floating else "unsigned"

    def gain(self) -> str:
        """A name that namespaces, classes and the kernel declare again."""
        forms = ["static const int gain$ = 3;", "enum { gain$ = 3 };", "static int gain$ = 3;"]
        self.wardrobe.declare("early", self.wardrobe.vary("gain", forms))
        return "(int)gain$"

    def macro(self, site: str) -> str:
        wardrobe = self.wardrobe
        wardrobe.declare("early", "#define STEP$ 2", "#define TWICE$(x) ((x) + (x))", "#define LEVEL$ TWICE$(STEP$)")
        if wardrobe.wears("clash", "STEP", 0.6):
            wardrobe.declare("late", "#undef STEP$", "#define STEP$ 3")
        return wardrobe.vary(f"macro {site}", ["STEP$", "LEVEL$", "LEVEL$", "TWICE$(1)"])

    def overloaded(self) -> str:
        """A call for which the kernel sees a better match than its helpers do."""
        wardrobe = self.wardrobe
        wardrobe.declare("early", "static inline int weight$(double) { return 2; }")
        better = "static inline int weight$(float) { return 3; }"
        how = wardrobe.pick("clash", "weight", 0.7, "later directive declaration")
        if how == "later":
            wardrobe.declare("late", better)
        elif how:
            wardrobe.declare("early", f"namespace fast$ {{ {better} }}")
            wardrobe.declare("local", "using namespace fast$;" if how == "directive" else "using fast$::weight$;")
        return "weight$(1.5f)"

    def factor(self, site: str) -> str:
        """A small positive `int`."""
        form = self.wardrobe.pick("factor", site, 0.85, "gain gain macro size", "overloaded knob knob")
        if form == "knob":
            self.wardrobe.declare("early", *KNOB)
            return self.wardrobe.vary(f"knob {site}", ["knob.get()", "knob.level", "knob.kind()", "rate$(knob)"])
        if form == "size":
            return self.wardrobe.vary(f"size {site}", ["(int)sizeof(short)"] * 3 + ["(int)sizeof __func__"])
        if form == "macro":
            return self.macro(site)
        return self.gain() if form == "gain" else self.overloaded() if form else "2"

    def define(self, site: str, result: str, parameters: Sequence[Parameter], body: Sequence[str]) -> str:
        """Declares a function, and returns a call to it."""
        wardrobe = self.wardrobe
        name = wardrobe.fresh("helper") + "$"
        if "knob" in words(body):
            kind = wardrobe.vary(f"knob type {site}", ["const Knob$ &", "const Knob$ &", "Knob$ "])
            parameters = [*parameters, Parameter("knob", f"{kind}knob", "knob")]
        form = wardrobe.pick("function", site, 0.8, "inline", "namespace namespace template static method lambda")
        declarations, start = [each.declaration for each in parameters], "static "
        if form == "template":
            start = "template <class Any> static "
            declarations[0] = f"Any &&{parameters[0].name}" if "&" in declarations[0] else f"Any {parameters[0].name}"
        head = f"({', '.join(declarations)})"
        if wardrobe.wears("rename", site, 0.5):
            names = [each.name for each in parameters if each.name != "knob"]
            head, *body = renamed([head, *body], dict(zip(names, wardrobe.shuffled(site, names), strict=True)))
        own = "gain$" in words(body) and wardrobe.wears("clash", site, 0.6)
        callee = name
        if form == "namespace":
            inside = ["constexpr int gain$ = 5;"] * own + braced(f"inline {result} {name}{head}", body)
            lines, callee = braced(f"namespace in_{name}", inside), f"in_{name}::{name}"
        elif form == "static":
            inside = ["static constexpr int gain$ = 6;"] * own + braced(f"static {result} run{head}", body)
            lines, callee = braced(f"struct {name}", inside, ";"), f"{name}::run"
        elif form == "method":
            access = wardrobe.vary(f"access {site}", ["public:", "public:", "private:"])
            inside = [*braced(f"{result} operator(){head} const", body), *[access, "int gain$ = 7;"] * own]
            lines = braced(f"static const struct Of_{name}", inside, f" {name}{{}};")
        elif form == "lambda":
            lines = braced(f"static const auto {name} = []{head} -> {result}", body, ";")
        else:
            lines = braced(f"{start}{'inline ' * (form == 'inline')}{result} {name}{head}", body)
        wardrobe.declare("helpers", *lines)
        return f"{callee}({', '.join(each.argument for each in parameters)})"

    def returning(self, site: str, parameters: Sequence[Parameter], value: str, scope: Scope, first: str = "") -> str:
        """Calls a new function that works the value out from the parameters, after the statement `first`."""
        wardrobe, inside = self.wardrobe, Scope(scope.depth + 1)
        value = self.value(f"{site}>", f"{value} * {self.factor(site)}", inside)
        result, wrap, member = self.scalar, "{}", ""
        shape = wardrobe.pick("return", site, 0.35, "early local", "boxed")
        if shape == "boxed":
            box = f"struct Box$ {{ {result} held; explicit Box$({result} x) : held(x) {{}} }};"
            wardrobe.declare("early", box)
            result, wrap, member = "Box$", "Box$({})", ".held"
        body = [first] * bool(first) + inside.before
        if shape:
            local = wardrobe.vary(f"local {site}", [x for x in CLASHING if x not in words([value, *body])])
            local += "_" * any(local == each.name for each in parameters)
            body.append(f"const {self.scalar} {local} = {value};")
            body += [f"if ({local} < 1) return {wrap.format(1)};"] * (shape != "local")
            value = local
        return self.define(site, result, parameters, [*body, f"return {wrap.format(value)};"]) + member

    def value(self, site: str, text: str, scope: Scope) -> str:
        """Something of the kernel's arithmetic type that depends on the text."""
        wardrobe, scalar = self.wardrobe, self.scalar
        if scope.depth >= DEEPEST:
            return text
        anywhere = "call call call factor factor macro local" + " root" * wardrobe.kernel.floating
        form = wardrobe.pick("value", site, 0.25, anywhere, "library")
        if form == "call":
            name = wardrobe.vary(f"name {site}", CLASHING)
            kind = wardrobe.vary(f"kind {site}", [f"{scalar} ", f"const {scalar} {'&' * wardrobe.cxx}"])
            return self.returning(site, [Parameter(name, kind + name, text)], name, scope)
        if form == "factor":
            return f"({text} * {self.factor(site)})"
        if form == "macro":
            wardrobe.declare("early", f"#define SCALED$(x) ((x) * {self.macro('SCALED')})")
            return f"SCALED$({text})"
        if form == "root":  # Which of the overloads it calls shows in the rounding.
            wardrobe.include("cmath" if wardrobe.cxx else "math.h")
            if wardrobe.cxx and wardrobe.wears("clash", "std", 0.6):
                wardrobe.declare("local", "using namespace std;")
            return f"(float)(sqrt(fabs({text})) * 3.1f)"
        if form == "library":
            return self.library(site, text, scope)
        return self.local(site, text, scope) if form else text

    def library(self, site: str, text: str, scope: Scope) -> str:
        wardrobe, scalar = self.wardrobe, self.scalar
        name = wardrobe.fresh("held")
        function = wardrobe.vary(f"library {site}", ["min", "min", "clamp", "clamp", "exchange", "valarray"])
        wardrobe.include({"exchange": "utility", "valarray": "valarray"}.get(function, "algorithm"))
        if function == "clamp":
            return f"std::clamp<{scalar}>({text}, 0, 90)"
        if function == "exchange":
            scope.before.append(f"std::pair<{scalar}, int> {name}({text}, 1);")
            scope.before.append(f"const {scalar} {name}_old = std::exchange({name}, {{2, 3}}).first;")
            return f"({name}_old + {name}.first)"
        if function == "valarray":
            scope.before.append(f"const std::valarray<{scalar}> {name}(({scalar})({text}), 2);")
            return f"({name}[1] + ({scalar}){name}.size())"
        scope.before.append(f"{scalar} {name} = {text}, {name}_top = 90;")
        scope.before += [f"const {scalar} &{name}_least = std::min({name}, {name}_top);", f"{name} /= 2;"]
        return f"{name}_least"

    def local(self, site: str, text: str, scope: Scope) -> str:
        wardrobe, scalar = self.wardrobe, self.scalar
        name = wardrobe.fresh("held")
        kind = wardrobe.vary(f"held {site}", ["const", "const", "array", "array", "vector", "volatile"])
        if kind == "array":
            scope.before.append(f"{scalar} {name}[2] = {{({scalar})({text}), 1}};")
        elif kind == "vector":
            scope.before.append(f"typedef {scalar} {name}_type __attribute__((vector_size(8)));")
            scope.before.append(f"{name}_type {name} = {{({scalar})({text}), 1}};")
        else:
            scope.before.append(f"{kind} {scalar} {name} = {text};")
            return name
        return f"({name}[0] + {name}[1])"

    def by_constness(self, kind: str, element: str) -> str:
        self.wardrobe.declare(
            "early",
            f"static inline {kind} pick$(const {kind} &x) {{ return x; }}",
            f"static inline {kind} pick$({kind} &x) {{ return x / 2; }}",
        )
        return f"pick$({element})"

    def accessor(self, site: str, holder: Holder, index: str, pattern: str, scope: Scope) -> str:
        """Reads an element in a helper that takes the array. `pattern` makes a number of the element."""
        wardrobe, scalar = self.wardrobe, self.scalar
        name = wardrobe.vary(f"index {site}", [x for x in CLASHING if x != holder.name])
        argument = holder.name if scope.in_callee else holder.argument
        parameters = [Parameter(holder.name, holder.parameter.replace("__restrict ", ""), argument)]
        parameters.append(Parameter(name, f"long {name}", index))
        value, first = pattern.format(holder.flat(name)), ""
        if wardrobe.wears("state", site, 0.25):  # A copy of a variable, and a pointer through which it changes.
            state = wardrobe.fresh("state")
            scope.before.append(f"{scalar} {state} = 2;")
            parameters += [Parameter("copy", f"{scalar} copy", state), Parameter("to", f"{scalar} *to", f"&{state}")]
            value, first = f"{value} * copy", "*to += 1;"
            name = wardrobe.fresh("read")
            # In a declaration of its own, since a term may repeat its operand.
            scope.before.append(f"const {scalar} {name} = {self.returning(site, parameters, value, scope, first)};")
            return name
        return self.returning(site, parameters, value, scope)

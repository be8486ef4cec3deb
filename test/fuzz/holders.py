"""What holds each array: a pointer, a container of the library, or a class of the kernel's own."""

from __future__ import annotations

from collections.abc import Sequence

from kernels import FLOATING, Array, Kernel, grouped
from reductions import complex_type
from text import braced
from wardrobe import Wardrobe

HEADERS = {"vector": "vector", "derived": "vector", "valarray": "valarray", "unique": "memory", "array": "array"}


def wears_disjoint(wardrobe: Wardrobe) -> bool:
    """The pragma says what `restrict` would."""
    kernel = wardrobe.kernel
    return kernel.restrict and bool(kernel.directives) and wardrobe.wears("disjoint", "", 0.4)


class Holder:
    """Its variable has the array's name."""

    def __init__(self, wardrobe: Wardrobe, array: Array) -> None:
        self.wardrobe, self.array, self.name = wardrobe, array, array.name
        self.is_swapped = array in wardrobe.kernel.swapped
        self.site = "swapped" if self.is_swapped else array.name
        layouts = "pair complex" if array.type in FLOATING and not array.limit else "pair"
        share = 0.12 if not array.limit else 0.4 if array.role == "output" else 0
        self.layout = wardrobe.pick("element", self.site, share, layouts)
        self.element = complex_type(wardrobe, array.type) if self.layout == "complex" else array.type
        if self.layout == "pair":
            self.element = f"struct Pair_{array.type.replace(' ', '_').replace('__', '')}$"
            wardrobe.declare("early", f"{self.element} {{ {array.type} first, second; }};")
        self.const = "const " if array.role == "input" else ""
        self.form = ""
        self.is_triangle = False  # Packed by columns. Elements below the diagonal share their places with others.
        self.parameter = f"{self.const}{self.element} *{self.name}"  # "" if no function can take it.
        self.argument = self.name
        self.setup: list[str] = []
        self.cleanup: list[str] = []

    def is_flat(self) -> bool:
        """Whether one subscript reaches an element."""
        return self.form not in ("nested", "rows", "grid", "image")

    def flat(self, index: str, name: str = "") -> str:
        name = name or self.name
        if self.form == "vector" and self.wardrobe.wears("access", self.site, 0.05):
            return f"{name}.at({index})"
        patterns = {"derived": "{}[{} + 1]", "packed": "{}->data[{}]"}
        return patterns.get(self.form, "{}[{}]").format(name, index)

    def at(self, indices: Sequence[str]) -> str:
        if self.is_triangle:
            row, column = map(grouped, reversed(indices))
            return self.flat(f"{row} * ({row} + 1) / 2 + {column}")
        if self.is_flat():
            return self.flat(self.array.subscript(indices))
        row, column = self.array.subscript(indices[:-1]), indices[-1]
        if self.form == "grid":
            return f"{self.name}->data[({row}) * {self.name}->width + {column}]"
        if self.form == "image":
            return f"{self.name}.at({row}, {column})"
        return self.name + "".join(f"[{index}]" for index in indices)

    def containers(self) -> str:
        """Those that can hold it. A vector of `bool` has no elements to point at."""
        return "valarray unique" + " vector" * 5 * (self.array.type != "bool")

    def contain(self, count: str, fill: str = "") -> str:
        """Declares a container of the form chosen, and returns the address of its elements."""
        name, element = self.name, self.element
        self.wardrobe.include(HEADERS[self.form])
        kind, made, data = f"std::vector<{element}>", f"({count}{fill and ', ' + fill})", f"{name}.data()"
        if self.form == "valarray":
            kind, made, data = f"std::valarray<{element}>", f"({fill and fill + ', '}{count})", f"std::begin({name})"
        elif self.form == "unique":
            kind, made, data = f"std::unique_ptr<{element}[]>", f" = std::make_unique<{element}[]>({count})", ""
        elif self.form == "array":
            kind, made = f"std::array<{element}, {count}>", "{}"
        elif self.form == "derived":
            base, kind = kind, f"FromOne_{name}$"
            subscripts = [
                f"  {const}{element} &operator[](long i) {const}{{ return {base}::operator[](i - 1); }}"
                for const in ("", "const ")
            ]
            self.wardrobe.declare("early", f"struct {kind} : {base} {{", f"  using {base}::vector;", *subscripts, "};")
        self.parameter = f"{self.const}{kind} &{name}"
        self.setup.append(f"{kind} {name}{made};")
        return data or f"{name}.get()"


class Parameter(Holder):
    """The kernel's caller sets it up around the driver's memory, or around a copy of that."""

    def __init__(self, wardrobe: Wardrobe, array: Array, memory: str) -> None:
        super().__init__(wardrobe, array)
        anywhere, cxx_only = "", f"span {self.containers()}"
        if not self.is_swapped:
            anywhere += " packed" * (not self.layout and wardrobe.vary(f"packed {self.site}", [True, False]))
            cxx_only += " derived" * (array.type != "bool") + " array array" * array.is_constant()
        if not self.is_swapped and not array.pitched:
            anywhere += " grid" + " rows" * (len(array.axes) == 2)
            cxx_only += " image" * 3
        is_table = bool(array.limit) and array.role == "output"
        if is_table:  # Partial results need its size.
            anywhere, cxx_only = "", "span valarray" + " vector vector" * (array.type != "bool")
        share = 0.9 if self.is_swapped or is_table else 0.45
        self.form = wardrobe.pick("container", self.site, share, anywhere, cxx_only)
        is_square = len(array.axes) == 2 and array.axes[0] == array.axes[1] and not array.pitched
        if is_square and self.is_flat() and not is_table and not wardrobe.kernel.has_openmp():
            self.is_triangle = wardrobe.wears("triangle", self.site, 0.6)
        self.is_copy = self.form in (*HEADERS, "packed")
        if self.is_copy:
            data = self.packed() if self.form == "packed" else self.contain(array.count())
            size = f"sizeof({self.element}) * {array.count()}"
            self.setup.append(f"copyBytes({data}, {memory}, {size});")
            self.cleanup.insert(0, f"copyBytes({memory}, {data}, {size});")
        else:
            self.view(f"({self.element} *){memory}")

    def packed(self) -> str:
        kind = f"struct Packed_{self.name}$"
        fields = f"char tag; {self.element} data[];"
        self.wardrobe.declare("early", f"{kind} {{ {fields} }} __attribute__((packed));")
        self.parameter = f"{self.const}{kind} *{self.restrict()}{self.name}"
        self.setup.append(f"{kind} *{self.name} = ({kind} *)malloc(1 + sizeof({self.element}) * {self.array.count()});")
        self.cleanup.append(f"free({self.name});")
        return f"(char *){self.name} + 1"

    def restrict(self) -> str:
        is_said = self.form == "" and wears_disjoint(self.wardrobe)
        return "__restrict " if self.wardrobe.kernel.restrict and not self.is_swapped and not is_said else ""

    def view(self, data: str) -> None:
        name, element, width = self.name, self.const + self.element, self.array.axes[-1].extent()
        if self.form == "span":
            self.wardrobe.include("span")
            self.parameter = f"std::span<{element}> {name}"
            self.setup.append(f"{self.parameter}({data}, {self.array.count()});")
        elif self.form == "grid":
            self.wardrobe.declare("early", f"struct Grid_{name}$ {{ {element} *{self.restrict()}data; int width; }};")
            self.parameter = f"const struct Grid_{name}$ *{name}"
            self.setup.append(f"const struct Grid_{name}$ {name}[1] = {{{{{data}, {width}}}}};")
        elif self.form == "rows":
            self.parameter = f"{element} *const *{name}"
            self.setup += [
                f"{element} *{name}[MostRows];",
                f"for (int y = 0; y < {self.array.axes[0].extent()}; y++) {name}[y] = {data} + y * POSITIVE({width});",
            ]
        elif self.form == "image":
            self.wardrobe.declare("early", *self.image_class(f"Image_{name}$", element))
            self.parameter = f"{self.const}Image_{name}$ &{name}"
            self.setup.append(f"Image_{name}$ {name}({data}, {width});")
        else:
            self.parameter = f"{element} *{self.restrict()}{name}"
            self.setup.append(f"{element} *{name} = {data};")

    def image_class(self, kind: str, element: str) -> list[str]:
        def vary(detail: str, *options: str) -> str:
            return self.wardrobe.vary(f"{detail} {self.site}", options)

        base = f"Base{kind}"
        at = f"{element} &at(int y, int x) const {{ return pixels[y * {vary('stride', 'pitch', 'pitch + 0')} + x]; }}"
        access = vary("access", "public", "protected", "private")
        inheritance = "public" if access == "private" else vary("inheritance", "public", "protected", "private")
        in_base = access == "private" or (inheritance == "public" and vary("at", "", "base"))
        return [
            f"class {base} {{",
            f"{access}:",
            f"  {element} *{self.restrict()}pixels;",
            "  int pitch;",
            "public:",
            f"  {base}({element} *data, int width) : pixels(data), pitch(width) {{}}",
            f"  {vary('getter', '', 'int width() const { return pitch; }')}",
            f"  {at if in_base else ''}",
            "};",
            f"struct {kind} : {inheritance} {base} {{",
            f"  {kind}({element} *data, int width) : {base}(data, width) {{}}",
            f"  {vary('hider', '', 'int width() const { return 1; }', 'int pitch = 1;' if in_base else '')}",
            f"  {'' if in_base else at}",
            "};",
        ]

    def size(self) -> str:
        """The size parameter of its one axis, worked out from the container, or ""."""
        axis = self.array.axes[0]
        if self.form not in ("vector", "span", "valarray", "derived") or len(self.array.axes) > 1:
            return ""
        return "" if axis.scale > 1 or axis.size.isdigit() else f"(int){self.name}.size() - {axis.pad}"


class Temporary(Holder):
    def __init__(self, wardrobe: Wardrobe, array: Array, may_throw: bool) -> None:
        super().__init__(wardrobe, array)
        first = next(stage for stage in wardrobe.kernel.stages if array in stage.arrays())
        raw = array.storage in ("raw", "stack") and first.fills(array) and not self.layout
        name, element, count = self.name, self.element, array.count()
        if array.is_nested():
            self.nested(raw)
        elif not wardrobe.cxx:
            made = f"malloc(sizeof *{name} * {count})" if raw else f"calloc({count}, sizeof *{name})"
            self.setup, self.cleanup = [f"{element} *{name} = {made};"], [f"free({name});"]
        elif array.storage == "raw" and not may_throw:
            self.setup = [f"{element} *{name} = new {element}[{count}]{'' if raw else '()'};"]
            self.cleanup = [f"delete[] {name};"]
        elif not may_throw and wardrobe.wears("owner", name, 0.25):
            self.owner(raw)
        elif wardrobe.wears("deleter", name, 0.06):
            self.counted()
        else:
            usual = "unique" if array.storage == "unique" or array.type == "bool" else "vector"
            forms = f"{self.containers()}{' derived' * (array.type != 'bool')}{' array' * 4 * array.is_constant()}"
            self.form = wardrobe.pick("container", name, 0.4, forms) or usual
            if may_throw and self.form == "vector":
                count = " * ".join(f"({axis.extent()})" for axis in array.axes)
            pointer = self.parameter
            data = self.contain(count, "3" if array.storage == "filled" and self.layout != "pair" else "")
            if self.form in ("unique", "array") and wardrobe.vary(f"pointer {name}", [True, False]):
                self.parameter, self.argument = pointer, data

    def nested(self, raw: bool) -> None:
        self.form = "nested"
        shape = "".join(f"[{axis.extent()}]" for axis in self.array.axes)
        self.parameter = declared = f"{self.element} {self.name}{shape}"
        if self.layout == "pair" and self.wardrobe.wears("unnamed", self.name, 0.7):
            self.parameter, declared = "", f"struct {{ {self.array.type} first, second; }} {self.name}{shape}"
        depth = len(self.array.axes) + (self.layout == "pair")
        zeros = "{}" if self.wardrobe.cxx else "{" * depth + "0" + "}" * depth
        self.setup = [f"{declared}{'' if raw else ' = ' + zeros};"]

    def owner(self, raw: bool) -> None:
        """A local image that allocates its own pixels."""
        name, element, axes = self.name, self.element, self.array.axes
        kind, zeros = f"Owner_{name}$", "" if raw else "()"
        made = f"new {element}[rows * width]{zeros}"
        ways = [("", f"{element} *pixels;", made), ("memory", f"std::unique_ptr<{element}[]> pixels;", made)]
        ways += [("vector", f"std::vector<{element}> pixels;", "rows * width")] * (self.array.type != "bool")
        header, member, argument = self.wardrobe.vary(f"owner {name}", ways)
        if header:
            self.wardrobe.include(header)
        members = [
            f"int width; {member}",
            f"{kind}(int rows, int width) : width(width), pixels({argument}) {{}}",
            *[f"~{kind}() {{ delete[] pixels; }}"] * (not header),
            f"{element} &at(int y, int x) {{ return pixels[y * width + x]; }}",
        ]
        self.wardrobe.declare("early", *braced(f"struct {kind}", members, ";"))
        extents = [f"POSITIVE({axis.extent()})" for axis in axes]
        self.form, self.parameter = "image", f"{kind} &{name}"
        self.setup = [f"{kind} {name}({' * '.join(extents[:-1]) or 1}, {extents[-1]});"]

    def counted(self) -> None:
        """A smart pointer whose deleter leaves a mark among the results."""
        self.wardrobe.include("memory")
        release = "template <class T> void operator()(T *p) const { ++*count; delete[] p; }"
        self.wardrobe.declare("early", f"struct Counted$ {{ double *count; {release} }};")
        made = f"new {self.element}[{self.array.count()}](), Counted${{&results[Results - 2]}}"
        self.setup = [f"std::unique_ptr<{self.element}[], Counted$> {self.name}({made});"]
        self.argument = f"{self.name}.get()"


def swap(wardrobe: Wardrobe, kernel: Kernel, holder: Holder) -> str:
    one, other = (array.name for array in kernel.swapped)
    if not wardrobe.cxx:
        return f"{{ {holder.element} *spare = {one}; {one} = {other}; {other} = spare; }}"
    wardrobe.include("utility")
    if holder.form in HEADERS and wardrobe.vary("swap", [True, False]):
        return f"{one}.swap({other});"
    return f"std::swap({one}, {other});"

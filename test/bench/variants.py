"""The other versions of an example, made from its text so that they cannot drift from it."""

import re

from catalog import TUTORIAL, Kernel

OUR_PRAGMA = re.compile(r"^[ \t]*#pragma (?:weave|fuse|split|compute_at)\b.*\n", re.MULTILINE)
LOOP = re.compile(r"( *)for \((?:[\w:]+ )?(\w+) =")


def with_parallel_for(text: str, counters: tuple[str, ...]) -> str:
    """Drops our pragmas, and puts `omp parallel for` on the outermost loop over one of `counters` in each nest."""
    kernel, main, rest = OUR_PRAGMA.sub("", text).partition("\nint main(")
    lines = []
    marked_indent = None
    for line in kernel.splitlines():
        indent = len(line) - len(line.lstrip())
        if marked_indent is not None and line.strip() and indent <= marked_indent:
            marked_indent = None
        loop = LOOP.match(line)
        if loop and marked_indent is None and loop[2] in counters:
            lines.append("#pragma omp parallel for")
            marked_indent = indent
        lines.append(line)
    return "\n".join(lines) + main + rest


def definition(kernel: Kernel, text: str) -> re.Match[str]:
    """Finds the kernel's function. The groups are its parameter list and its body."""
    found = re.search(rf"^void {kernel.name}(\([^{{]*\)) {{\n(.*?)^}}\n", text, re.MULTILINE | re.DOTALL)
    if not found:
        raise ValueError(f"{kernel.file} does not define {kernel.name}")
    return found


def with_auto(kernel: Kernel, text: str) -> str:
    """Replaces the schedule by one `auto` over all the loops of the kernel."""
    text = OUR_PRAGMA.sub("", text)
    function = definition(kernel, text)
    first_loop = text.index("  for (", function.start(2))
    end = function.end(2)
    return f"{text[:first_loop]}#pragma weave auto\n  {{\n{text[first_loop:end]}  }}\n{text[end:]}"


def driver(kernel: Kernel, text: str) -> str:
    """Leaves the kernel declared only, so that the example's own main() checks and times a peer."""
    function = definition(kernel, text)
    return f"{text[: function.start()]}void {kernel.name}{function[1]};\n{text[function.end() :]}"


def pipeline_call(kernel: Kernel, text: str, header: str) -> str:
    """Defines the kernel as a call of a compiled Halide or TVM pipeline."""
    arrays = ", ".join(f"Array({name}, {{{extents}}})" for name, extents in kernel.shapes.items())
    return f'#include "{header}"\nvoid {kernel.name}{definition(kernel, text)[1]} {{ callPipeline({arrays}); }}\n'


def tutorial_steps(kernel: Kernel) -> list[str]:
    """The example with each of the tutorial's versions of its kernel in turn."""
    text = kernel.path.read_text(encoding="utf-8")
    function = definition(kernel, text)
    blocks = re.findall(rf"```c\+\+\n(void {kernel.name}\(.*?)```", TUTORIAL.read_text(encoding="utf-8"), re.DOTALL)
    return [text[: function.start()] + block + text[function.end() :] for block in blocks]

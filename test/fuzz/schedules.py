"""Random schedules. They name loops that exist and lean towards what is legal, but the tool is the only judge."""

from __future__ import annotations

from dataclasses import replace

from features import Enricher
from kernels import FLOATING, Element, Kernel, Stage
from loops import Builder, Dice, is_map


class Nest:
    """The loops of one stage while directives change them."""

    def __init__(self, dice: Dice, stage: Stage) -> None:
        self.dice, self.stage = dice, stage
        self.loops = [loop.name for loop in stage.all_loops() if not loop.bounds]
        self.directives: list[str] = []
        self.small: set[str] = {loop.name for loop in stage.all_loops() if loop.size.isdigit() and not loop.after}
        self.fused: set[str] = set()
        self.marked: set[str] = set()
        self.serial = {stage.reduction.name} if stage.reduction else set()
        if not is_map(stage) and dice.chance(0.7):
            self.serial = set(self.loops)
        self.made = 0

    def size(self) -> int:
        return self.dice.choice([1, 2, 2, 3, 4, 4, 5, 8])

    def pick(self, without: set[str]) -> str | None:
        loops = [loop for loop in self.loops if loop not in without]
        return self.dice.choice(loops) if loops else None

    def run(self, without: set[str]) -> list[str]:
        """Two neighbouring loops, or none."""
        pairs = [self.loops[i : i + 2] for i in range(len(self.loops) - 1) if not without & set(self.loops[i : i + 2])]
        return self.dice.choice(pairs) if pairs else []

    def substitute(self, directive: str, old: list[str], new: list[str]) -> list[str]:
        if self.dice.chance(0.1) or set(new) & set(self.loops):
            self.made += len(new)
            new = [f"w{self.made - index}" for index in range(len(new))]
            directive += f" as({', '.join(new)})"
        position = self.loops.index(old[0])
        self.loops[position : position + len(old)] = new
        for group in (self.serial, self.fused):
            group.update(new if group & set(old) else [])
        self.directives.append(directive)
        return new

    def split(self) -> None:
        if loop := self.pick(set()):
            self.small.add(self.substitute(f"split({loop}, {self.size()})", [loop], [loop + "o", loop + "i"])[1])

    def tile(self) -> None:
        if pair := self.run(self.serial | self.fused if self.dice.chance(0.8) else set()):
            names = [loop + suffix for suffix in "oi" for loop in pair]
            directive = f"tile({', '.join(pair)}, {self.size()}, {self.size()})"
            self.small.update(self.substitute(directive, pair, names)[2:])

    def fuse(self) -> None:
        original = {loop.name for loop in self.stage.loops}
        if pair := self.run(set(self.loops) - original if self.dice.chance(0.7) else self.fused):
            self.fused.update(self.substitute(f"fuse({', '.join(pair)})", pair, ["".join(pair)]))
            if self.dice.chance(0.7):
                name = next(loop for loop in self.loops if loop in self.fused)
                self.small.add(self.substitute(f"split({name}, {self.size()})", [name], [name + "o", name + "i"])[1])

    def reorder(self) -> None:
        positions = [index for index, loop in enumerate(self.loops) if loop not in self.fused]
        if len(positions) < 2:
            return
        positions = sorted(self.dice.sample(positions, self.dice.randint(2, min(len(positions), 4))))
        order = self.dice.sample([self.loops[index] for index in positions], len(positions))
        for index, loop in zip(positions, order, strict=True):
            self.loops[index] = loop
        self.directives.append(f"reorder({', '.join(order)})")

    def reverse(self) -> None:
        if loop := self.pick(self.serial):
            self.directives.append(f"reverse({loop})")

    def skew(self) -> None:
        pair = self.run(self.fused)
        if pair and self.dice.chance(0.25):
            self.directives.append(f"shear({', '.join(pair[:: self.dice.choice([1, -1])])}, {self.dice.randint(1, 2)})")
        elif pair:
            self.directives.append(f"skew({', '.join(pair)})")
            if self.dice.chance(0.5):
                self.directives.append(f"wavefront({', '.join(pair)})")
                self.marked.update(pair)

    def cut_range(self) -> None:
        """The directives that give parts of a loop's range loops of their own."""
        pair, reduction = self.run(self.fused), self.stage.reduction
        if reduction and reduction.name in self.loops[1:] and self.dice.chance(0.5):
            block = self.dice.choice(self.loops[: self.loops.index(reduction.name)])
            self.directives.append(f"isolate({reduction.name}, {block})")
        elif pair and self.dice.chance(0.5):
            self.directives.append(f"peel({pair[1]}, {pair[0]})")
        elif loop := self.pick(self.fused):
            self.directives.append(f"{'peel' if loop in self.serial else self.dice.choice(['fold', 'peel'])}({loop})")

    def shape(self, most: int) -> None:
        steps = {self.split: 5.0, self.tile: 3.0, self.fuse: 2.0, self.reorder: 3.0, self.reverse: 1.0}
        steps[self.cut_range] = 1.2
        for _ in range(self.dice.randint(0, most)):
            self.dice.weighted(steps)()
        if len(self.stage.statements) > 1 and self.dice.chance(0.25):
            self.directives.append(f"distribute({self.dice.choice(self.loops)})")
        if self.dice.chance(0.02 if is_map(self.stage) else 0.2):
            self.skew()

    def claim(self, loops: list[str], share: float, without: set[str]) -> str | None:
        """One of the loops that has no mark yet."""
        free = [loop for loop in loops if loop not in without | self.marked]
        if not free or not self.dice.chance(share):
            return None
        loop = self.dice.choice(free)
        self.marked.add(loop)
        return loop

    def mark(self, threads: bool) -> None:
        dice = self.dice
        if loop := self.claim(self.loops[:2], 0.4 * threads, self.serial):
            self.directives.append(f"parallel({loop})")
            if loop == self.loops[0] and (inner := self.claim(self.loops[1:2], 0.2, self.serial)):
                self.directives.append(f"parallel({inner})")
            self.directives += [f"dynamic({loop})"] * dice.chance(0.1)
            self.directives += [f"threshold({loop}, {dice.randint(1, 100)})"] * dice.chance(0.1)
        if loop := self.claim(
            self.loops[-dice.choice([1, 1, 1, 2]) :], 0.3, self.serial if dice.chance(0.7) else set()
        ):
            self.directives.append(f"vectorize({loop}{dice.choice(['', '', ', 4'])})")
            self.directives += [f"unroll({loop})"] * (loop in self.small and dice.chance(0.15))
        if loop := self.claim(self.loops[-3:], 0.25, set()):
            fully = loop in self.small and dice.chance(0.7)
            self.directives.append(f"unroll({loop}{'' if fully else f', {dice.randint(2, 4)}'})")
        if dice.chance(0.15):
            array = dice.choice(list(self.stage.elements())).array
            self.directives.append(f"cache({array.name}, {dice.choice(self.loops[:-1] or self.loops)})")
        first = self.stage.statements[0]
        if isinstance(first.target, Element) and first.target.array.role == "output" and first.operator == "=":
            self.directives += [f"stream({first.target.array.name})"] * dice.chance(0.05)
        if dice.chance(0.06):
            array = dice.choice(list(self.stage.elements())).array
            self.directives.append(f"prefetch({array.name}, {dice.choice(self.loops)}, {dice.randint(1, 3)})")

    def offload(self) -> None:
        dice = self.dice
        outer = [loop.name for loop in self.stage.loops][:2]
        if dice.chance(0.5):
            self.directives.append(dice.choice(["gpu", f"gpu({', '.join(outer)})"]))
            return
        sizes = ", ".join(str(self.size()) for _ in outer)
        blocks, threads = ([loop + suffix for loop in outer] for suffix in "oi")
        self.substitute(
            f"{'split' if len(outer) == 1 else 'tile'}({', '.join(outer)}, {sizes})", outer, blocks + threads
        )
        blocks, threads = self.loops[: len(outer)], self.loops[len(outer) : 2 * len(outer)]
        self.directives += [f"gpu_blocks({', '.join(blocks)})", f"gpu_threads({', '.join(threads)})"]
        if dice.chance(0.4):
            self.directives.append(f"cache({dice.choice(list(self.stage.elements())).array.name}, {blocks[-1]})")


class Scheduler:
    def __init__(self, dice: Dice, kernel: Kernel) -> None:
        self.dice, self.kernel = dice, kernel
        self.nests = [Nest(dice, stage) for stage in kernel.stages]
        self.outer: list[str] = []

    def name(self, nest: Nest) -> str:
        target = nest.stage.statements[0].target
        assert isinstance(target, Element)
        targets = [statement.target for stage in self.kernel.stages for statement in stage.statements]
        if sum(isinstance(each, Element) and each.array == target.array for each in targets) == 1:
            return target.array.name
        name = f"stage{self.nests.index(nest)}"
        if f"stage({name})" not in nest.directives:
            nest.directives.insert(0, f"stage({name})")
        return name

    def host(self, nest: Nest) -> Nest:
        if self.dice.chance(0.04):
            nest.offload()
        else:
            nest.shape(2)
            nest.mark(threads=True)
        return nest

    def place(self, guest: Nest, host: Nest, depth: int, is_producer: bool) -> None:
        if self.dice.chance(0.2):
            guest.shape(1)
            guest.mark(threads=False)
        guest.directives.append(f"compute_at({self.name(host)}.{host.loops[depth]})")
        if is_producer and self.dice.chance(0.3):
            guest.directives.append(f"store_at({self.name(host)}.{self.dice.choice(host.loops[: depth + 1])})")

    def single(self) -> None:
        nest = self.nests[0]
        if self.dice.chance(0.08):
            nest.offload()
        if any(statement.is_reduction() for statement in nest.stage.statements) and self.dice.chance(0.4):
            nest.directives = nest.directives or [f"parallel({nest.loops[0]})"]
        while not nest.directives:
            nest.shape(3)
            nest.mark(threads=True)

    def pull(self) -> None:
        host = self.nests[-1]
        if self.dice.chance(0.1):
            host.directives += ["fuse"] * (len(host.stage.loops) > 1) + ["split(4)", "compute_at"]
        else:
            host.directives.append(f"compute_at({self.dice.choice(self.host(host).loops[:3])})")
        if len(self.nests) > 2 and self.dice.chance(0.15):
            self.nests[0].directives.append("compute_at(root)")

    def producers(self) -> None:
        host = self.host(self.nests[-1])
        depth = self.dice.randrange(min(len(host.loops), 3))
        for guest in reversed(self.nests[:-1]):
            reduces = guest.stage.reduction or any(each.is_reduction() for each in guest.stage.statements)
            if is_map(guest.stage) and not reduces and self.dice.chance(0.25):
                guest.directives.append("inline")
                continue
            self.place(guest, host, depth, is_producer=True)
            depth = self.dice.randint(0, depth) if self.dice.chance(0.3) else depth

    def consumers(self) -> None:
        host = self.host(self.nests[0])
        depth = self.dice.randrange(min(len(host.loops), 3))
        for guest in self.nests[1:]:
            self.place(guest, host, depth, is_producer=False)

    def fused(self) -> Nest:
        dice = self.dice
        named = [self.name(nest) for nest in self.nests] if dice.chance(0.4) else []
        if named and dice.chance(0.4):
            named = [f"{name}.{nest.loops[0]}" for name, nest in zip(named, self.nests, strict=True)]
        if len(self.nests) > 1:
            self.outer.append(f"fuse({', '.join(named)})" if named else "fuse")
        return Nest(dice, replace(self.kernel.stages[-1], reduction=None))

    def block(self) -> None:
        merged = self.fused()
        if self.dice.chance(0.5):
            merged.shape(1)
            merged.mark(threads=self.dice.chance(0.3))
        self.outer += merged.directives + ["gpu"] * (not merged.directives and self.dice.chance(0.1))

    def time(self) -> None:
        dice = self.dice
        if dice.chance(0.3):
            self.outer.append(dice.choice(["gpu", "unroll(t, 2)", "split(t, 2)"]))
        elif len(self.nests) > 1 and dice.chance(0.4):
            self.pull()
        else:
            loops = ["t", *self.fused().loops[: dice.randint(1, 2)]]
            self.outer += [f"fold({loops[1]})"] * dice.chance(0.15)
            if dice.chance(0.3):
                self.outer.append(f"diamond(t, {loops[1]}, {dice.randint(1, 3)}, {dice.randint(4, 12)})")
                return
            sizes = [str(dice.randint(2, 4)) for _ in loops]
            self.outer += [f"skew({', '.join(loops)})", f"tile({', '.join(loops + sizes)})"]
            self.outer += [f"wavefront(to, {loops[1]}o)"] * dice.chance(0.4)

    def automatic(self) -> None:
        self.outer.append("auto gpu" if self.dice.chance(0.25) else "auto")

    def finish(self) -> Kernel:
        dice, kernel = self.dice, self.kernel
        carrier = self.outer or next(nest.directives for nest in reversed(self.nests) if nest.directives)
        if dice.chance(0.06):
            carrier.append(f"assume({dice.choice(['n % 2 == 0', 'n >= 2', 'm < 12', 'n * m < 100', 'n <= m + 4'])})")
        intermediates = [array for array in kernel.parameters() if array.role == "output"][:-1]
        if intermediates and kernel.restrict and kernel.around == "block" and dice.chance(0.5):
            carrier.append(f"scratch({dice.choice(intermediates).name})")
        elif intermediates and dice.chance(0.1):
            carrier.append(f"privatize({dice.choice(intermediates).name})")
        statements = [statement for stage in kernel.stages for statement in stage.statements]
        ordered = {statement.variable() for statement in statements if not statement.is_reduction()}
        for variable in dict.fromkeys(statement.variable() for statement in statements):
            if variable not in ordered and variable.type.removesuffix(" complex") in FLOATING:
                owner = next(n for n in self.nests if any(s.variable() == variable for s in n.stage.statements))
                (self.outer or owner.directives or carrier).append(f"reassociate({variable.name})")
        stages = tuple(replace(nest.stage, directives=tuple(nest.directives)) for nest in self.nests)
        return replace(kernel, stages=stages, directives=tuple(self.outer))


PLAIN = {"single": 30.0, "pull": 18, "producers": 20, "consumers": 9, "block": 12, "time": 7, "automatic": 4}
DRESSED = {"single": 36.0, "pull": 14, "producers": 12, "consumers": 4, "block": 16, "time": 6, "automatic": 12}


def generate(seed: int, cxx: bool, dressed: bool) -> Kernel:
    dice = Dice(seed)
    plan = dice.weighted(DRESSED if dressed else PLAIN)
    count = 1 if plan == "single" else dice.weighted({1: 3 * (plan in ("time", "automatic")), 2: 6, 3: 3, 4: 1})
    if dressed and dice.chance(0.8):
        count = min(count, 1 if plan == "time" else 2)
    builder = Builder(dice, dressed)
    kernel = builder.kernel(seed, count, in_place=plan == "time" or dice.chance(0.1))
    kernel = replace(kernel, cxx=cxx, dressed=dressed)
    if plan in ("block", "automatic"):
        kernel = replace(kernel, around="block")
    if plan == "time" or (dressed and plan == "automatic" and count == 1 and dice.chance(0.5)):
        kernel = replace(kernel, around="time")
    if dressed:
        kernel = Enricher(builder).kernel(kernel)
    scheduler = Scheduler(dice, kernel)
    getattr(scheduler, plan)()
    return scheduler.finish()

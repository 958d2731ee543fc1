"""Programs that were written or built for an earlier release's C headers still work."""

import ctypes
import re

from releases import CC, RELEASES, SONAMES, build_program, link_libraries, run
from support import ROOT, ServerTest

TODAY = [ROOT / "core/carom.h", ROOT / "protocol/carom_scene.h"]


def code_of(*headers):
    return re.sub(r"//.*", "", "".join(header.read_text() for header in headers))


def structs_in(code):
    """Maps each struct's name to its body."""
    return dict(re.findall(r"typedef struct (\w+) \{(.*?)\}", code, re.S))


def members_of(body):
    return re.findall(r"(\w+)(?:\[.*?\])*[,;]", body)


def functions_in(code):
    """The (result, name, parameters) of each function."""
    return re.findall(r"^(?!typedef)(\w[\w *]*)\b(carom_\w+)(\(.*?\))", code, re.M | re.S)


def pins(code):
    """Declares all of `code` again under other names, and asserts that today's are the same."""
    def same_type(a, b):
        return f"PIN(__builtin_types_compatible_p(__typeof__({a}), __typeof__({b})));"

    yield '#include "protocol/carom_scene.h"'
    yield "#define PIN(fact) _Static_assert(fact, #fact)"
    for body in re.findall(r"\benum[\w ]*\{(.*?)\}", code, re.S):
        yield "enum {%s};" % body.replace("CAROM_", "OLD_CAROM_")
        for name in re.findall(r"CAROM_\w+", body):
            yield f"PIN((int){name} == (int)OLD_{name});"
    for name, body in structs_in(code).items():
        old = f"struct old_{name}"
        yield f"{old} {{{body}}};"
        yield f"PIN(sizeof({name}) == sizeof({old}));"
        for member in members_of(body):
            yield f"PIN(offsetof({name}, {member}) == offsetof({old}, {member}));"
            yield same_type(f"(({name} *)0)->{member}", f"(({old} *)0)->{member}")
    for result, name, parameters in functions_in(code):
        yield f"{result.removeprefix('static inline ')} old_{name}{parameters};"
        yield same_type(name, f"old_{name}")
    yield from re.findall(r"^typedef [^{;]*;", code, re.M)  # C allows a repeat that agrees.
    for name in re.findall(r"^#define (CAROM_\w+) ", code, re.M):
        yield f"PIN(sizeof({name}));"


class Library(ServerTest):
    def test_sizes_offsets_enums_and_signatures_are_as_released(self):
        for release in RELEASES:
            source = self.folder() / "pins.c"
            source.write_text("\n".join(pins(code_of(*sorted(release.glob("include/*.h"))))))
            run(*CC, "-std=gnu11", "-fsyntax-only", "-I", ROOT, source)

    def test_no_member_has_been_put_in_a_structs_padding(self):
        """An old program leaves any bytes at all there."""
        today = structs_in(code_of(*TODAY))
        for release in RELEASES:
            structs = structs_in(code_of(*release.glob("include/*.h")))
            self.assertEqual(members_of(structs["carom_layers"]), ["group", "mask"])
            for name, body in structs.items():
                self.assertEqual(members_of(today[name]), members_of(body), name)

    def test_every_released_function_is_exported(self):
        for header, path in zip(SONAMES, link_libraries(self.folder())):
            library = ctypes.CDLL(str(path))
            for release in RELEASES:
                functions = functions_in(code_of(release / "include" / header))
                names = [name for result, name, _ in functions if "static" not in result]
                self.assertTrue(names)
                self.assertEqual([name for name in names if not hasattr(library, name)], [])

    def test_an_old_program_gets_the_same_answers_and_loads_its_snapshots(self):
        self.maxDiff = 4000
        for release in RELEASES:
            printed = run(build_program(release, self.folder()), cwd=release)
            self.assertEqual(printed, (release / "program.txt").read_text())

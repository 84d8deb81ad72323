"""usage: generate_calls.py GL_XML OUT

Writes a switch that calls any of OpenGL's entry points with a fuzzer's arguments. An enum mostly
comes from the group that the registry names for its parameter.
"""

import re
import sys
from pathlib import Path
from xml.etree import ElementTree

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).parents[2] / "src/gl"))
import generate  # noqa: E402

# They say how much of the program's memory is touched, or how long a command takes.
COUNTS = r"n|count|size|mapsize|drawcount|width|height|depth|[uv]?stride|[uv]?order|[ij][12]|range"


def argument(command: str, parameter: ElementTree.Element, groups: dict[str, list[str]]) -> str:
    name = parameter.findtext("name", "")
    kind = "".join(parameter.itertext()).removesuffix(name).strip()
    names = groups.get(parameter.get("group", ""))
    if "*" in kind:
        if "const" not in kind:
            return "(void *)output"
        if name in ("pointer", "indices"):
            return f"take_{name}(in)"
        return "take_floats(in)" if "float" in kind else "take_memory(in)"
    if kind == "GLenum" or name == "internalformat":
        return f"take_enum(in, {', '.join(names)})" if names else "take_any_enum(in)"
    if re.fullmatch(COUNTS, name) or command.startswith("glPixelStore"):
        return "take_count(in)"
    if name == "param":
        return f"({kind})take_any_enum(in)"
    if kind == "GLbitfield":
        return "take_word(in) & (take_byte(in) ? 0x4700 : ~0u)"
    return f"({kind})take_{'float' if kind in ('GLfloat', 'GLdouble') else 'integer'}(in)"


def main() -> None:
    registry = ElementTree.parse(sys.argv[1]).getroot()
    parts = generate.offered_parts(registry)
    offered = {each.get("name") for part in parts for each in part.findall("require/enum")}
    groups: dict[str, list[str]] = {}
    for enum in registry.findall("enums/enum"):
        name = enum.get("name", "")
        if name in offered and not re.search("_(ARB|EXT|SGIS|NV)$", name):
            for group in [*enum.get("group", "").split(","), "any"]:
                groups.setdefault(group, []).append(name)
    del groups[""]
    elements = {each.findtext("proto/name"): each for each in registry.findall("commands/command")}
    lines = [
        f"#define ALL_ENUMS {', '.join(groups['any'])}",
        f"#define ENABLE_CAPS {', '.join(groups['EnableCap'])}",
        "#define CALLS \\",
    ]
    count = 0
    for name in generate.required(parts):
        # One of each family of attribute commands is enough.
        if re.search(r"(EXT|ARB)$|^gl(?!Vertex3f|Color4ub$)\D+[1-4](u?[bsi]|d)v?$|3f$", name):
            continue
        values = [argument(name, each, groups) for each in elements[name].findall("param")]
        steps = "".join(f"__auto_type a{i} = {value}; " for i, value in enumerate(values))
        call = f"{name}({', '.join(f'a{i}' for i in range(len(values)))})"
        lines.append(f"case {count}: {{ {steps}{call}; break; }} \\")
        count += 1
    Path(sys.argv[2]).write_text("\n".join([*lines, "", f"#define CALL_COUNT {count}", ""]))


main()

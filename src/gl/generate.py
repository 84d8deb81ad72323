"""usage: generate.py GL_XML DIRECTORY

Writes OpenGL's entry points (entry_points.c) and the prototypes of the functions that implement
them (commands.h), from Khronos's registry.

glFooBar(...) finds the current context, joins an open display list, checks that it is not between
glBegin and glEnd, and calls gl_foo_bar(gl, ...). Commands that differ only in the types of their
arguments, or in their number of dimensions, share one such function.
"""

import re
import sys
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

VERSION = 1.5

# Those folded into 1.5 come first. Programs look for them by name all the same.
EXTENSIONS = """
    ARB_depth_texture ARB_multisample ARB_multitexture ARB_occlusion_query ARB_point_parameters
    ARB_shadow ARB_texture_border_clamp ARB_texture_compression ARB_texture_cube_map
    ARB_texture_env_add ARB_texture_env_combine ARB_texture_env_crossbar ARB_texture_env_dot3
    ARB_texture_mirrored_repeat ARB_transpose_matrix ARB_vertex_buffer_object ARB_window_pos
    EXT_bgra EXT_blend_color EXT_blend_func_separate EXT_blend_minmax EXT_blend_subtract
    EXT_copy_texture EXT_draw_range_elements EXT_fog_coord EXT_multi_draw_arrays EXT_packed_pixels
    EXT_point_parameters EXT_rescale_normal EXT_secondary_color EXT_separate_specular_color
    EXT_shadow_funcs EXT_stencil_wrap EXT_subtexture EXT_texture EXT_texture3D EXT_texture_env_add
    EXT_texture_env_combine EXT_texture_lod_bias EXT_texture_object EXT_vertex_array
    NV_blend_square NV_texgen_reflection SGIS_generate_mipmap SGIS_texture_edge_clamp
    SGIS_texture_lod

    ARB_clip_control ARB_depth_buffer_float ARB_framebuffer_object ARB_point_sprite
    ARB_seamless_cube_map ARB_texture_non_power_of_two EXT_compiled_vertex_array
    EXT_framebuffer_blit EXT_framebuffer_multisample EXT_framebuffer_object
    EXT_packed_depth_stencil EXT_texture_filter_anisotropic EXT_texture_sRGB
""".split()  # noqa: SIM905

# These patterns match a command's name without "gl" and without its suffixes.

# Section 5.4: they run at once, even while a display list is open.
NOT_LISTED = (
    r"(Get|Is|Gen(?!erate)|Delete|Are|Check|Framebuffer|Renderbuffer|Buffer|Compressed).*"
    r"|.*(Pointer|ClientState|ClientAttrib)|ClientActiveTexture|InterleavedArrays|(Un)?[lL]ockArrays"
    r"|Bind(Buffer|Framebuffer|Renderbuffer)|(Map|Unmap)Buffer|GenerateMipmap|PixelStore|ReadPixels"
    r"|NewList|EndList|FeedbackBuffer|SelectBuffer|RenderMode|Flush|Finish"
)
# They point to data of a size that only they know, and so join a display list by themselves.
LIST_THEMSELVES = (
    r"ArrayElement|(Multi)?Draw(Range)?(Arrays|Elements)|CallLists|Map[12]|PixelMap"
    r"|PrioritizeTextures"
)
# Section 2.6.3: they may come between glBegin and glEnd, or check that themselves.
BETWEEN_BEGIN_AND_END = r"Begin|End|Material|EvalCoord[12]|EvalPoint[12]|CallList|Rect"
# They leave the device's state as it is, or say when not, so the next draw need not derive it.
KEEP_DEVICE_STATE = (
    r"(Get|Is|Gen(?!erate)).*|.*(Pointer|ClientState|Matrix)|ClientActiveTexture|InterleavedArrays"
    r"|(Un)?[lL]ockArrays|MatrixMode|LoadIdentity|Rotate|Scale|Translate|Frustum|Ortho|BindBuffer"
    r"|RasterPos|WindowPos|Bitmap|PixelStore|ListBase|ActiveTexture|Enable|Disable"
    r"|(Load|Push|Pop)Name|EvalMesh[12]|MapGrid[12]"
)

# Families of commands that set a vertex attribute: the attribute, and whether integers stand for
# fractions.
ATTRIBUTES = {
    "Vertex": ("ATTRIBUTE_POSITION", False),
    "Color": ("ATTRIBUTE_COLOR", True),
    "SecondaryColor": ("ATTRIBUTE_SECONDARY_COLOR", True),
    "Normal": ("ATTRIBUTE_NORMAL", True),
    "TexCoord": ("ATTRIBUTE_TEXCOORD", False),
    "MultiTexCoord": ("gl_texcoord_attribute(target)", False),
    "FogCoord": ("ATTRIBUTE_FOG", False),
    "Index": ("ATTRIBUTE_INDEX", False),
    "EdgeFlag": ("ATTRIBUTE_EDGE_FLAG", False),
}
# Other families with a type suffix.
PARAMETERS = r"Fog|Light|LightModel|Material|PointParameter|TexEnv|TexGen|TexParameter"
MATRICES = r"(Load|Mult)(Transpose)?Matrix"
NUMBERS = r"Rotate|Scale|Translate|MapGrid[12]|Map[12]|PixelMap|PixelStore|PixelTransfer|Rect"
POINTS = r"RasterPos|WindowPos|EvalCoord[12]"
GETTERS = (
    r"Get(Light|Map|Material|PixelMap|TexEnv|TexGen|TexParameter|TexLevelParameter|Query"
    r"|QueryObject|BufferParameter|RenderbufferParameter|FramebufferAttachmentParameter)"
)
TYPED = "|".join([*ATTRIBUTES, PARAMETERS, MATRICES, NUMBERS, POINTS, GETTERS])

TYPE_ENUMS = {
    "GLboolean": "GL_BOOL",
    "GLbyte": "GL_BYTE",
    "GLubyte": "GL_UNSIGNED_BYTE",
    "GLshort": "GL_SHORT",
    "GLushort": "GL_UNSIGNED_SHORT",
    "GLint": "GL_INT",
    "GLuint": "GL_UNSIGNED_INT",
    "GLfloat": "GL_FLOAT",
    "GLdouble": "GL_DOUBLE",
}


@dataclass
class Argument:
    type: str
    name: str
    value: str  # in terms of the entry point's parameters

    @property
    def declaration(self) -> str:
        return f"{self.type} {self.name}".replace("* ", "*")

    @property
    def element(self) -> str:
        return self.type.replace("const", "").strip(" *")


@dataclass
class Command:
    name: str
    result: str
    parameters: list[Argument]
    alias: str | None

    @property
    def family(self) -> str:
        name = self.name[2:].removesuffix("EXT")
        typed = re.fullmatch(f"({TYPED})[1-4]?(u?[bsi]|f|d)?v?", name)
        if typed:
            return typed[1].replace("Transpose", "")
        return re.sub(r"^Get(Boolean|Integer|Float|Double)v$", "Get", re.sub("[123]D$", "", name))

    def is_one_of(self, pattern: str) -> bool:
        return re.fullmatch(pattern, self.family) is not None

    @property
    def function(self) -> str:
        return "gl" + re.sub("[A-Z]", r"_\g<0>", self.family).lower()

    @property
    def signature(self) -> str:
        parameters = ", ".join(each.declaration for each in self.parameters) or "void"
        return f"{self.result} {self.name}({parameters})"


def read_command(element: ElementTree.Element) -> Command:
    def split(part: ElementTree.Element) -> Argument:
        name = part.findtext("name", "")
        return Argument("".join(part.itertext()).removesuffix(name).strip(), name, name)

    head, *parameters = map(split, element.findall("proto") + element.findall("param"))
    alias = element.find("alias")
    return Command(head.name, head.type, parameters, None if alias is None else alias.get("name"))


def components(command: Command, parameters: list[Argument]) -> list[str]:
    """The numbers that glColor3f or glColor3fv carries."""
    if "*" not in parameters[0].type:
        return [each.name for each in parameters]
    count = re.search(r"[1-4]", command.name)
    size = 2 if command.family == "Rect" else int(count[0]) if count else 1
    return [f"{each.name}[{i}]" for each in parameters for i in range(size)]


def vector(values: list[str]) -> str:
    return "(rst_vec4){" + ", ".join(values + ["0", "0", "0", "1"][len(values) :]) + "}"


def image_arguments(command: Command) -> list[Argument]:
    """One list of arguments for the 1D, 2D and 3D forms of a command."""
    given = {each.name for each in command.parameters}
    arguments = list(command.parameters)

    def take(name: str, default: str) -> str:
        arguments[:] = [each for each in arguments if each.name != name]
        return name if name in given else default

    if command.name.endswith("D"):
        arguments.insert(0, Argument("int", "dimensions", command.name[-2]))
    if "Sub" in command.name:
        offset = ", ".join(take(axis + "offset", "0") for axis in "xyz")
        arguments.append(Argument("gl_offset", "offset", f"(gl_offset){{{offset}}}"))
    if command.family == "FramebufferTexture":
        layer = Argument("GLint", "layer", take("zoffset", "0"))
        return [*arguments, layer]
    stipple = command.family == "PolygonStipple"
    size = [take(name, "32" if stipple else "1") for name in ("width", "height")]
    size.append(take("depth", "1"))
    if command.family.startswith(("Copy", "Compressed")):
        return [*arguments, Argument("gl_size", "size", f"(gl_size){{{', '.join(size)}}}")]
    data = take(arguments[-2 if "Sub" in command.name else -1].name, "")
    value = (
        f"gl_client_pixels(&gl->client.unpack, (gl_size){{{', '.join(size)}}}, "
        f"{int('depth' in given)}, {take('format', 'GL_COLOR_INDEX')}, "
        f"{take('type', 'GL_BITMAP')}, {data})"
    )
    return [*arguments, Argument("gl_pixels", "image", value)]


def arguments_of(command: Command) -> list[Argument]:
    """What the implementation receives: values, so that a display list can keep them."""
    if not command.parameters:
        return []
    *first, last = command.parameters
    type_enum = TYPE_ENUMS.get(last.element)
    if command.is_one_of(PARAMETERS):
        pointer = f"{last.name}, true" if "*" in last.type else f"&{last.name}, false"
        value = f"gl_read_parameter(pname, {type_enum}, {pointer})"
        return [*first, Argument("gl_parameter", "value", value)]
    if command.is_one_of("Get|" + GETTERS):
        return [*first, Argument("gl_output", "out", f"(gl_output){{{type_enum}, {last.name}}}")]
    if command.is_one_of(MATRICES):
        value = f"gl_read_matrix({type_enum}, m, {int('Transpose' in command.name)})"
        return [Argument("rst_mat4", "matrix", value)]
    if command.is_one_of(POINTS + "|Rect"):
        values = [f"(float){each}" for each in components(command, command.parameters)]
        return [Argument("rst_vec4", "point", vector(values))]
    if command.is_one_of("ClipPlane"):
        values = [f"(float)equation[{i}]" for i in range(4)]
        return [*first, Argument("rst_vec4", "equation", vector(values))]
    if command.is_one_of(NUMBERS):
        arguments = [
            Argument("double", each.name, each.name)
            if each.type in ("GLfloat", "GLdouble") or each.name == "param"
            else each
            for each in command.parameters
        ]
        if "*" in last.type:
            arguments[-1] = Argument(
                "gl_input", "values", f"(gl_input){{{type_enum}, {last.name}}}"
            )
        return arguments
    if command.is_one_of(
        r"(Copy|Compressed)?Tex(Sub)?Image|FramebufferTexture|DrawPixels|Bitmap|PolygonStipple"
    ):
        return image_arguments(command)
    if command.name.endswith("PointerEXT"):
        return [each for each in command.parameters if each.name != "count"]
    return command.parameters


def attribute_entry(command: Command) -> str:
    attribute, is_fraction = ATTRIBUTES[command.family]
    numbers = [each for each in command.parameters if each.name != "target"]
    element = numbers[0].element
    values = components(command, numbers)
    if element == "GLboolean":
        values = [f"{each} ? 1 : 0" for each in values]
    elif is_fraction and element not in ("GLfloat", "GLdouble"):
        values = [f"gl_fraction({TYPE_ENUMS[element]}, {each})" for each in values]
    elif element != "GLfloat":
        values = [f"(float){each}" for each in values]
    # Bytes and shorts become floats exactly, in any rounding mode.
    exact = element in ("GLfloat", "GLboolean") or (element == "GLshort" and not is_fraction)
    return f"""
EXPORT {command.signature}
{{
    gl_context *gl = gl_current;
    if (gl) {{
        {"" if exact else "RST_FLOAT_SCOPE;"}
        {"" if exact else "".join(f"RST_FLOAT_PIN({each.name}); " for each in numbers)}
        gl_attribute_command(gl, {attribute}, {vector(values)});
    }}
}}
"""


def call(command: Command, values: list[str]) -> str:
    """The statement that runs a command, from its entry point or from a display list."""
    text = f"{command.function}({', '.join(['gl', *values])});"
    if command.result != "void":
        text = "result = " + text
    if command.is_one_of(BETWEEN_BEGIN_AND_END + "|" + LIST_THEMSELVES):
        return text
    check = "gl_start_command" if command.is_one_of(KEEP_DEVICE_STATE) else "gl_start_state_change"
    return f"if ({check}(gl)) {{ {text} }}"


def is_listed(command: Command) -> bool:
    return not command.is_one_of(NOT_LISTED + "|" + LIST_THEMSELVES)


def replay(command: Command, arguments: list[Argument]) -> str:
    """A display list's record of a command. Its image, if any, follows it."""
    fields = "".join(f"    {each.declaration};\n" for each in arguments) or "    char none;\n"
    values = [
        "gl_listed_pixels(a->image, a + 1)" if each.type == "gl_pixels" else f"a->{each.name}"
        for each in arguments
    ]
    return f"""
typedef struct {command.function}_record {{
{fields}}} {command.function}_record;

void {command.function}_replay(gl_context *gl, const void *record)
{{
    const {command.function}_record *a = record;
    (void)a;
    {call(command, values)}
}}
"""


def entry(command: Command, arguments: list[Argument]) -> str:
    lines = [f"RST_FLOAT_PIN({each.name});" for each in command.parameters if is_real(each)]
    lines += [f"{each.type} const a{i} = {each.value};" for i, each in enumerate(arguments)]
    values = [f"a{i}" for i in range(len(arguments))]
    statement = call(command, values)
    if is_listed(command):
        has_image = bool(arguments) and arguments[-1].type == "gl_pixels"
        condition = " && !gl_is_proxy(target)" if command.family == "TexImage" else ""
        lines += [
            f"if (gl->compiler.mode{condition}) {{",
            f"    {command.function}_record record = {{{', '.join(values) or '0'}}};",
            f"    gl_record(gl, {command.function}_replay, &record, sizeof record, "
            f"{'&record.image' if has_image else 'NULL'});",
            "}",
        ]
        runs = "gl->compiler.mode != GL_COMPILE" + condition.replace("&& !", "|| ")
        statement = f"if ({runs}) {{ {statement} }}"
    body = "".join(f"        {line}\n" for line in [*lines, statement])
    returns = command.result != "void"
    return f"""
EXPORT {command.signature}
{{
    gl_context *gl = gl_current;
    {f"{command.result} result = 0;" if returns else ""}
    if (gl) {{
        RST_FLOAT_SCOPE;
        gl_lock(gl->group);
{body}        gl_unlock(gl->group);
    }}
    {"return result;" if returns else ""}
}}
"""


def is_real(parameter: Argument) -> bool:
    return parameter.type in ("GLfloat", "GLdouble")


def required(elements: list[ElementTree.Element]) -> list[str]:
    names = (each.get("name", "") for part in elements for each in part.findall("require/command"))
    return list(dict.fromkeys(names))


def offered_parts(registry: ElementTree.Element) -> list[ElementTree.Element]:
    versions = registry.findall("feature[@api='gl']")
    parts = [each for each in versions if float(each.get("number", 0)) <= VERSION]
    parts += [registry.findall(f"*/extension[@name='GL_{name}']")[0] for name in EXTENSIONS]
    return parts


def generate(registry: ElementTree.Element) -> tuple[str, str]:
    commands = {each.name: each for each in map(read_command, registry.findall("commands/command"))}
    versions = registry.findall("feature[@api='gl']")
    offered = required(offered_parts(registry))
    later = [name for name in required(versions) if name not in offered]

    prototypes: dict[str, str] = {}
    source = ['#include "gl/entry.h"\n']
    for name in offered:
        command = commands[name]
        if command.alias in offered:
            target = command.alias
            source.append(f'EXPORT __typeof__({target}) {name} __attribute__((alias("{target}")));')
        elif command.family in ATTRIBUTES:
            source.append(attribute_entry(command))
        else:
            arguments = arguments_of(command)
            if command.function not in prototypes:
                declarations = ", ".join(["gl_context *gl", *(a.declaration for a in arguments)])
                prototype = f"{command.result} {command.function}({declarations});"
                if is_listed(command):
                    prototype += f"\ngl_replay_fn {command.function}_replay;"
                    source.append(replay(command, arguments))
                prototypes[command.function] = prototype
            source.append(entry(command, arguments))
    for name in later:
        source.append(f'EXPORT intptr_t {name}(void) {{ return gl_refuse_command("{name}"); }}')

    rows = "".join(f'    {{"{name}", (gl_proc){name}}},\n' for name in sorted(offered + later))
    names = " ".join(sorted("GL_" + name for name in EXTENSIONS))
    source.append(f"""
const gl_named_proc gl_entry_points[] = {{
{rows}}};
const size_t gl_entry_point_count = {len(offered + later)};
const char gl_extensions[] = "{names}";
""")
    return "\n".join(prototypes.values()) + "\n", "\n".join(source)


def main() -> None:
    header, source = generate(ElementTree.parse(sys.argv[1]).getroot())
    notice = "/* Written by generate.py. */\n"
    Path(sys.argv[2], "commands.h").write_text(notice + header)
    Path(sys.argv[2], "entry_points.c").write_text(notice + source)


if __name__ == "__main__":
    main()

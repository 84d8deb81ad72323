/* The table of model formats. It drives recognition, the lists of extensions and MIME types, and
 * the messages. To add a format, give it a folder with a CMakeLists.txt, and a row here. */
#include "formats/convert/convert.h"
#include "formats/read/format.h"

/* A row whose folder defines rst_match_ID and rst_read_ID. Unless `built`, it is only matched. */
#define READER(id, built, name, extensions, mime_types)                                     \
    .about = {name, extensions, mime_types, built}, .read = (built) ? rst_read_##id : NULL, \
    .match = rst_match_##id

/* A row that shares its reader, rst_read_ID, with others. */
#define READ_BY(id, name, extensions, mime_types) \
    .about = {name, extensions, mime_types, true}, .read = rst_read_##id

#define MESHES_ADVICE "it describes a robot or a world, so open the meshes that it names"
#define REFUSED(name, extensions) .about = {name, extensions, "", false}

RST_DECLARE_READER(gltf);
RST_DECLARE_READER(glb);
RST_DECLARE_READER(stl);
RST_DECLARE_READER(obj);
RST_DECLARE_READER(ply);
RST_DECLARE_READER(3mf);
RST_DECLARE_READER(classic);
RST_DECLARE_READER(las);
RST_DECLARE_READER(spz);
RST_DECLARE_READER(zip);
RST_DECLARE_READER(gzip);
RST_DECLARE_READER(dxf);
RST_DECLARE_READER(off);
rst_read_fn rst_read_amf, rst_read_x3d;

const rst_format rst_formats[] = {
    {READER(gltf, true, "glTF", "gltf", "model/gltf+json")},
    {READER(glb, true, "GLB", "glb vrm", "model/gltf-binary")},
    {READER(stl, true, "STL", "stl",
            "model/stl model/x.stl-ascii model/x.stl-binary application/sla")},
    {READER(obj, true, "OBJ", "obj", "model/obj")},
    {READER(ply, true, "PLY", "ply", "model/x-ply application/vnd.ply")},
    {READER(3mf, RST_WITH_3MF, "3MF", "3mf", "model/3mf application/vnd.ms-3mfdocument"),
     .advice = "this build was made without expat, libzip and ISA-L"},
    {READER(classic, true, "RuneScape", "ob2", ""), .shared_extensions = "dat"},
    {READER(las, true, "LAS", "las", "application/vnd.las"), .shared_extensions = "laz"},
    {READER(spz, true, "SPZ", "spz", "model/x-spz")},
    {READER(dxf, true, "DXF", "dxf", "image/vnd.dxf")},
    {READER(off, true, "OFF", "off", "application/vnd.off")},
    {READ_BY(amf, "AMF", "amf", "application/x-amf"), .xml_root = "amf"},
    {READ_BY(x3d, "VRML", "wrl vrml wrz", "model/vrml"), .signatures = {"#VRML"}},
    {READ_BY(x3d, "X3D", "x3d x3dv x3dz", "model/x3d+xml"), .signatures = {"#X3D"},
     .xml_root = "X3D"},

    {READ_BY(with_assimp, "FBX", "fbx", "application/vnd.fbx"),
     .signatures = {"Kaydara FBX", "; FBX"}},
    {READ_BY(with_assimp, "Collada", "dae", "model/vnd.collada+xml"), .xml_root = "COLLADA"},
    {READ_BY(with_assimp, "3DS", "3ds", "image/x-3ds"), .match = rst_match_3ds},
    {READ_BY(with_occt, "STEP", "step stp stpz", "model/step"), .signatures = {"ISO-10303-21"}},
    {READ_BY(with_occt, "IGES", "iges igs", "model/iges"), .match = rst_match_iges},

    {READER(zip, RST_WITH_3MF, "ZIP", "zae kmz", ""), .shared_extensions = "zip",
     .advice = "unpack it first"},
    {READER(gzip, true, "gzip", "", "")},

    {REFUSED("USD", "usd usda usdc usdz"), .signatures = {"PXR-USDC", "#usda"}},
    {REFUSED("Blender", "blend"), .signatures = {"BLENDER-v", "BLENDER_v", "BLENDER17-"}},
    {REFUSED("URDF", "urdf xacro"), .xml_root = "robot", .advice = MESHES_ADVICE},
    {REFUSED("MJCF", "mjcf"), .xml_root = "mujoco", .shared_extensions = "xml",
     .advice = MESHES_ADVICE},
    {REFUSED("SDFormat", ""), .xml_root = "sdf", .shared_extensions = "sdf world",
     .advice = MESHES_ADVICE},
    {REFUSED("Inventor", "iv"), .signatures = {"#Inventor"}},
    {REFUSED("bare Draco", "drc"), .signatures = {"DRACO"}},
    {REFUSED("PCD", "pcd"), .signatures = {"# .PCD"}},
    {REFUSED("E57", "e57"), .signatures = {"ASTM-E57"}},
    {REFUSED("VTK", "vtk vtp vtu"), .signatures = {"# vtk DataFile"}, .xml_root = "VTKFile"},
    {REFUSED("Gmsh", ""), .signatures = {"$MeshFormat"}, .shared_extensions = "msh"},
    {REFUSED("CityGML", ""), .xml_root = "CityModel", .shared_extensions = "gml"},
    {REFUSED("Rhino 3DM", "3dm"), .signatures = {"3D Geometry File Format"}},
    {REFUSED("Alembic", ""), .signatures = {"Ogawa"}, .shared_extensions = "abc"},
    {REFUSED("Maya", "ma mb"), .signatures = {"//Maya ASCII"}},
    {REFUSED("MagicaVoxel", "vox"), .signatures = {"VOX "}},
    {REFUSED("3D Tiles", "b3dm i3dm pnts"), .signatures = {"b3dm", "i3dm", "pnts"}},
    {REFUSED("DWG", "dwg"), .signatures = {"AC10"}},
    {REFUSED("DirectX", ""), .signatures = {"xof 03"}, .shared_extensions = "x"},
    {REFUSED("MikuMikuDance", "pmx"), .signatures = {"PMX "}},
    {REFUSED("Quake", "md2 md3"), .signatures = {"IDP2", "IDP3", "IDPO"}},
    {REFUSED("3ds Max", "max")},
    {REFUSED("Cinema 4D", "c4d")},
    {REFUSED("SketchUp", "skp")},
    {REFUSED("SolidWorks", "sldprt sldasm")},
    {REFUSED("FreeCAD", "fcstd")},
    {REFUSED("Fusion 360", "f3d f3z")},
    {REFUSED("LightWave", "lwo")},
    {REFUSED("OpenSCAD", "scad")},
    {REFUSED("G-code", "gcode bgcode"), .signatures = {"GCDE"},
     .advice = "it holds a printer's moves, so open the model that was sliced"},
};
const size_t rst_format_count = RST_COUNT(rst_formats);

const rst_model_format *rst_model_format_at(size_t index)
{
    return index < rst_format_count ? &rst_formats[index].about : NULL;
}

const rst_model_format *rst_model_format_of(const char *path)
{
    for (size_t i = 0; path && i < rst_format_count; i++) {
        if (rst_is_listed(rst_formats[i].about.extensions, rst_extension(path))) {
            return &rst_formats[i].about;
        }
    }
    return NULL;
}

bool rst_is_model_path(const char *path)
{
    const rst_model_format *format = rst_model_format_of(path);
    return format && format->readable;
}

/* rastrum-convert-occt: reads STEP and IGES with Open CASCADE, and tessellates their surfaces. */
#include "glb.h"

#include <BRepAdaptor_Curve.hxx>
#include <BRepBndLib.hxx>
#include <BRepMesh_IncrementalMesh.hxx>
#include <BRep_Builder.hxx>
#include <GCPnts_TangentialDeflection.hxx>
#include <IGESCAFControl.hxx>
#include <IGESCAFControl_Reader.hxx>
#include <IGESData_IGESModel.hxx>
#include <IGESGraph_Color.hxx>
#include <RWMesh_FaceIterator.hxx>
#include <STEPCAFControl_Controller.hxx>
#include <STEPCAFControl_Reader.hxx>
#include <Standard_OutOfMemory.hxx>
#include <StepSelect_WorkLibrary.hxx>
#include <TDataStd_Name.hxx>
#include <TDocStd_Document.hxx>
#include <TopoDS.hxx>
#include <TopoDS_Compound.hxx>
#include <TransferBRep.hxx>
#include <Transfer_TransientProcess.hxx>
#include <XCAFDoc_DocumentTool.hxx>
#include <XCAFDoc_ShapeTool.hxx>
#include <XCAFPrs_DocumentExplorer.hxx>
#include <XSControl_TransferReader.hxx>
#include <XSControl_WorkSession.hxx>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <sstream>
#include <string_view>
#include <vector>

namespace
{

using namespace std::string_view_literals;

/* How far a triangle may stray from its surface, in diagonals of the model's box: about a pixel of
 * a 1080p picture. Small curved faces are held to the angle. */
constexpr double DEFLECTION = 0.0005;
constexpr double ANGLE = 0.35; /* radians */

constexpr double METERS_PER_UNIT = 0.001; /* Open CASCADE converts all to millimetres */
constexpr char MODEL_NAME[] = "rastrum-model";

/* The parts of a STEP assembly may be other files, which the library would open by itself. */
class channel_library : public StepSelect_WorkLibrary
{
  public:
    Standard_Integer ReadFile(Standard_CString name, Handle(Interface_InterfaceModel) & model,
                              const Handle(Interface_Protocol) & protocol) const override
    {
        const file_bytes file = channel_open(strcmp(name, MODEL_NAME) == 0 ? "" : name);
        if (!file.data) {
            return -1;
        }
        std::istringstream stream(std::string(file.data, file.size));
        free(file.data);
        return ReadStream(name, stream, model, protocol);
    }
};

class channel_controller : public STEPCAFControl_Controller
{
  public:
    channel_controller()
    {
        myAdaptorLibrary = new channel_library;
    }
    DEFINE_STANDARD_RTTI_INLINE(channel_controller, STEPCAFControl_Controller)
};

/* The last card's section is T, in column 73. The reader crashes on a file that ends before it. */
file_bytes whole_iges()
{
    const file_bytes file = channel_open("");
    const std::string_view text(file.data, file.size);
    const size_t last = text.find_last_not_of("0123456789 \r\n\x1a\0"sv);
    if (last == std::string_view::npos || text[last] != 'T') {
        channel_fail("it is cut short");
    }
    return file;
}

/* The IGES reader opens its file by name, and refers to no others. */
std::string temporary_copy(file_bytes bytes)
{
    FILE *file = tmpfile();
    if (!file || fwrite(bytes.data, 1, bytes.size, file) != bytes.size || fflush(file) != 0) {
        channel_fail("cannot write a temporary file: %s", strerror(errno));
    }
    rewind(file);
    return "/dev/fd/" + std::to_string(fileno(file));
}

template <typename reader_type>
void read(reader_type &reader, const char *name, Handle(TDocStd_Document) & document)
{
    if (reader.ReadFile(name) != IFSelect_RetDone) {
        channel_fail("its syntax is wrong, or it is cut short");
    }
    if (!reader.Transfer(document)) {
        channel_fail("it holds no shape that can be read");
    }
}

using color = std::array<float, 4>; /* linear; all zeros for none */

/* Colours that override the document's, by face. */
using face_colors = std::map<const TopoDS_TShape *, color>;

color color_of(const Handle(IGESData_IGESEntity) & entity)
{
    Quantity_Color c;
    if (const auto defined = Handle(IGESGraph_Color)::DownCast(entity->Color())) {
        double rgb[3];
        defined->RGBIntensity(rgb[0], rgb[1], rgb[2]);
        for (double &percent : rgb) {
            percent = std::clamp(percent, 0.0, 100.0);
        }
        c.SetValues(rgb[0] / 100, rgb[1] / 100, rgb[2] / 100, Quantity_TOC_sRGB);
    } else if (entity->DefColor() == IGESData_DefValue) {
        c = IGESCAFControl::DecodeColor(entity->RankColor());
    } else {
        return {};
    }
    return {float(c.Red()), float(c.Green()), float(c.Blue()), 1};
}

/* The library loses the colour of a face that has a location of its own, as a surface of
 * revolution does. So the faces' colours are taken from their entities. */
face_colors read_iges(Handle(TDocStd_Document) & document)
{
    IGESCAFControl_Reader reader;
    read(reader, temporary_copy(whole_iges()).c_str(), document);
    const Handle(IGESData_IGESModel) model = reader.IGESModel();
    const auto results = reader.WS()->TransferReader()->TransientProcess();
    face_colors colors;
    for (int i = 1; i <= model->NbEntities(); i++) {
        const TopoDS_Shape shape = TransferBRep::ShapeResult(results, model->Entity(i));
        const color own = color_of(model->Entity(i));
        if (!shape.IsNull() && shape.ShapeType() == TopAbs_FACE && own != color{}) {
            colors[shape.TShape().get()] = own;
        }
    }
    return colors;
}

void read_step(Handle(TDocStd_Document) & document)
{
    STEPCAFControl_Controller::Init();
    Handle(channel_controller)(new channel_controller)->AutoRecord();
    STEPCAFControl_Reader reader;
    read(reader, MODEL_NAME, document);
}

/* Triangles or lines of one colour. */
struct primitive {
    std::vector<float> positions, normals;
    std::vector<uint32_t> indices;
};

color color_of(const XCAFPrs_Style &style)
{
    if (!style.IsSetColorSurf() && style.Material().IsNull()) {
        return {};
    }
    const Quantity_ColorRGBA c =
        style.IsSetColorSurf() ? style.GetColorSurfRGBA() : style.Material()->BaseColor();
    const float *rgba = static_cast<const NCollection_Vec4<float> &>(c).GetData();
    return {rgba[0], rgba[1], rgba[2], rgba[3]};
}

void append(std::vector<float> &to, const gp_XYZ &v)
{
    to.insert(to.end(), {float(v.X()), float(v.Y()), float(v.Z())});
}

std::string name_of(const TDF_Label &label)
{
    Handle(TDataStd_Name) name;
    return label.FindAttribute(TDataStd_Name::GetID(), name)
               ? TCollection_AsciiString(name->Get()).ToCString()
               : "";
}

class writer
{
  public:
    writer(const Handle(TDocStd_Document) & document, const face_colors &colors) : overrides(colors)
    {
        tessellate(document);
        std::vector<cJSON *> parents;
        for (XCAFPrs_DocumentExplorer at(document, XCAFPrs_DocumentExplorerFlags_None); at.More();
             at.Next()) {
            cJSON *node = nullptr;
            const int index = glb_add(&out, GLB_NODES, &node);
            parents.resize(at.CurrentDepth());
            if (!parents.empty()) {
                json_append_number(json_array(parents.back(), "children"), index);
            }
            parents.push_back(node);
            fill_node(node, at.Current());
        }
        if (failed_faces) {
            channel_warn("%d of its faces could not be tessellated, and are missing", failed_faces);
        }
    }

    [[noreturn]] void finish()
    {
        glb_finish(&out);
    }

  private:
    /* A mesh's positions are relative to its middle, as floats would lose a part far out. */
    struct mesh {
        int index;
        gp_XYZ middle;
    };

    const face_colors &overrides;
    glb out = glb_start();
    double deflection = 0;
    bool has_faces = false;
    int failed_faces = 0;
    std::map<color, int> materials;
    std::map<std::pair<const void *, color>, mesh> meshes; /* by shape and inherited colour */

    void tessellate(const Handle(TDocStd_Document) & document)
    {
        TDF_LabelSequence roots;
        XCAFDoc_DocumentTool::ShapeTool(document->Main())->GetFreeShapes(roots);
        TopoDS_Compound all;
        BRep_Builder().MakeCompound(all);
        for (const TDF_Label &root : roots) {
            BRep_Builder().Add(all, XCAFDoc_ShapeTool::GetShape(root));
        }
        has_faces = TopExp_Explorer(all, TopAbs_FACE).More();
        /* By its edges: a surface's own box is far too large when little of it is used. */
        Bnd_Box box;
        for (TopExp_Explorer edge(all, TopAbs_EDGE); edge.More(); edge.Next()) {
            BRepBndLib::Add(edge.Current(), box, false);
        }
        box = box.FinitePart();
        if (box.IsVoid()) {
            channel_fail("it holds no surface or curve");
        }
        deflection = std::max(DEFLECTION * std::sqrt(box.SquareExtent()), Precision::Confusion());
        const BRepMesh_IncrementalMesh mesher(all, deflection, false, ANGLE, true);
    }

    void fill_node(cJSON *node, const XCAFPrs_DocumentNode &from)
    {
        /* An instance's own name is mostly a number that the exporter made up. */
        const std::string name = name_of(from.RefLabel);
        cJSON_AddStringToObject(node, "name", name.c_str());
        gp_Trsf transform = from.LocalTrsf.Transformation();
        if (!from.IsAssembly && from.Style.IsVisible()) {
            const TopoDS_Shape shape = XCAFDoc_ShapeTool::GetShape(from.RefLabel);
            const auto key = std::make_pair(shape.TShape().get(), color_of(from.Style));
            if (!meshes.count(key)) {
                meshes[key] = add_mesh(from, shape, name);
            }
            json_set_number(node, "mesh", meshes[key].index);
            gp_Trsf to_middle;
            to_middle.SetTranslation(meshes[key].middle);
            transform *= to_middle;
        }
        NCollection_Mat4<double> matrix;
        transform.GetMat4(matrix);
        cJSON_AddItemToObject(node, "matrix", cJSON_CreateDoubleArray(matrix.GetData(), 16));
    }

    mesh add_mesh(const XCAFPrs_DocumentNode &from, const TopoDS_Shape &shape,
                  const std::string &name)
    {
        cJSON *json = nullptr;
        mesh added = {glb_add(&out, GLB_MESHES, &json), {}};
        cJSON_AddStringToObject(json, "name", name.c_str());
        Bnd_Box box;
        BRepBndLib::Add(shape, box);
        if (!box.IsVoid() && !box.IsOpen()) {
            added.middle = (box.CornerMin().XYZ() + box.CornerMax().XYZ()) / 2;
        }
        std::map<color, primitive> surfaces;
        for (RWMesh_FaceIterator face(from.RefLabel, TopLoc_Location(), true, from.Style);
             face.More(); face.Next()) {
            const auto own = overrides.find(face.Face().TShape().get());
            const color rgba = own != overrides.end() ? own->second : color_of(face.FaceStyle());
            if (face.FaceStyle().IsVisible()) {
                add_face(surfaces[rgba], face, added.middle);
            }
        }
        for (TopExp_Explorer face(shape, TopAbs_FACE); face.More(); face.Next()) {
            TopLoc_Location location;
            failed_faces +=
                BRep_Tool::Triangulation(TopoDS::Face(face.Current()), location).IsNull();
        }
        for (const auto &surface : surfaces) {
            add_primitive(json, GLB_TRIANGLES, surface.second, surface.first);
        }
        if (!has_faces) { /* beside surfaces, loose curves are construction lines */
            add_primitive(json, GLB_LINES, curves_of(shape, added.middle), color_of(from.Style));
        }
        return added;
    }

    static void add_face(primitive &to, RWMesh_FaceIterator &face, const gp_XYZ &middle)
    {
        const auto first = uint32_t(to.positions.size() / 3);
        for (int i = face.NodeLower(); i <= face.NodeUpper(); i++) {
            append(to.positions, face.NodeTransformed(i).XYZ() - middle);
            append(to.normals, face.HasNormals() ? face.NormalTransformed(i).XYZ() : gp_XYZ());
        }
        for (int i = face.ElemLower(); i <= face.ElemUpper(); i++) {
            const Poly_Triangle triangle = face.TriangleOriented(i);
            for (int k = 1; k <= 3; k++) {
                to.indices.push_back(first + triangle(k) - face.NodeLower());
            }
        }
    }

    primitive curves_of(const TopoDS_Shape &shape, const gp_XYZ &middle) const
    {
        primitive lines;
        for (TopExp_Explorer edge(shape, TopAbs_EDGE); edge.More(); edge.Next()) {
            const BRepAdaptor_Curve curve(TopoDS::Edge(edge.Current()));
            const GCPnts_TangentialDeflection points(curve, ANGLE, deflection);
            for (int i = 1; i <= points.NbPoints(); i++) {
                const auto index = uint32_t(lines.positions.size() / 3);
                append(lines.positions, points.Value(i).XYZ() - middle);
                if (i > 1) {
                    lines.indices.insert(lines.indices.end(), {index - 1, index});
                }
            }
        }
        return lines;
    }

    void add_primitive(cJSON *json, glb_mode mode, const primitive &from, const color &rgba)
    {
        if (from.indices.empty()) {
            return;
        }
        if (!materials.count(rgba)) {
            cJSON *material = nullptr;
            materials[rgba] = glb_add_material(&out, "", rgba == color{} ? nullptr : rgba.data(),
                                               false, &material);
        }
        cJSON *attributes = json_object(glb_add_primitive(&out, json, mode, from.indices.data(),
                                                          from.indices.size(), materials[rgba]),
                                        "attributes");
        add_attribute(attributes, "POSITION", from.positions);
        add_attribute(attributes, "NORMAL", from.normals);
    }

    void add_attribute(cJSON *attributes, const char *name, const std::vector<float> &values)
    {
        if (!values.empty()) {
            json_set_number(attributes, name,
                            glb_add_accessor(&out, values.data(), values.size() / 3, GLB_FLOAT, 3));
        }
    }
};

} // namespace

int main(int argc, char **argv)
{
    const char *format = channel_start(argc, argv);
    try {
        Handle(TDocStd_Document) document = new TDocStd_Document("BinXCAF");
        XCAFDoc_DocumentTool::Set(document->Main(), false);
        XCAFDoc_DocumentTool::SetLengthUnit(document, METERS_PER_UNIT);
        face_colors overrides;
        if (strcmp(format, "IGES") == 0) {
            overrides = read_iges(document);
        } else {
            read_step(document);
        }
        channel_send_conventions(METERS_PER_UNIT, true);
        writer(document, overrides).finish();
    } catch (const Standard_OutOfMemory &) {
        channel_out_of_memory();
    } catch (const std::bad_alloc &) {
        channel_out_of_memory();
    } catch (const Standard_Failure &failure) {
        channel_fail("%s %s", failure.DynamicType()->Name(), failure.GetMessageString());
    } catch (const std::exception &failure) {
        channel_fail("%s", failure.what());
    }
}

#include "formats/gltf/draco.h"

#include <draco/compression/decode.h>
#include <draco/compression/point_cloud/point_cloud_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>

#include <algorithm>
#include <exception>
#include <new>

namespace
{

bool convert(draco::PointAttribute *from, size_t count, const rst_draco_attribute &to, float *out)
{
    from->set_normalized(false);
    bool fractions = from->data_type() != draco::DT_FLOAT32 && to.divisor != 1;
    for (uint32_t i = 0; i < count; i++, out += to.width) {
        draco::AttributeValueIndex index = from->mapped_index(draco::PointIndex(i));
        if (index.value() >= from->size() ||
            !from->ConvertValue<float>(index, static_cast<int8_t>(to.width), out)) {
            return false;
        }
        for (size_t k = 0; k < to.width && fractions; k++) {
            out[k] = std::max(out[k] / to.divisor, -1.0f);
        }
    }
    return true;
}

rst_result copy_out(const rst_context *ctx, draco::PointCloud &points, const draco::Mesh *faces,
                    uint64_t most_bytes, rst_draco_mesh *mesh)
{
    mesh->vertex_count = points.num_points();
    mesh->index_count = faces ? size_t{faces->num_faces()} * 3 : 0;
    uint64_t words = mesh->index_count;
    for (size_t i = 0; i < mesh->attribute_count; i++) {
        const draco::PointAttribute *from = points.GetAttributeByUniqueId(mesh->attributes[i].id);
        if (!from || from->num_components() < 1 || from->num_components() > 16) {
            return RST_ERR_FORMAT;
        }
        mesh->attributes[i].width = static_cast<uint8_t>(from->num_components());
        words += uint64_t{points.num_points()} * mesh->attributes[i].width;
    }
    if (words > most_bytes / 4 || words > SIZE_MAX) {
        return RST_ERR_LIMIT;
    }
    mesh->memory = static_cast<uint32_t *>(rst_alloc(ctx, static_cast<size_t>(words), 4));
    if (!mesh->memory) {
        return RST_ERR_MEMORY;
    }
    for (size_t i = 0; i < mesh->index_count; i++) {
        mesh->memory[i] =
            faces->face(draco::FaceIndex(static_cast<uint32_t>(i / 3)))[i % 3].value();
    }
    float *values = reinterpret_cast<float *>(mesh->memory + mesh->index_count);
    for (size_t i = 0; i < mesh->attribute_count; i++) {
        rst_draco_attribute &to = mesh->attributes[i];
        draco::PointAttribute *from = points.attribute(points.GetAttributeIdByUniqueId(to.id));
        if (!convert(from, mesh->vertex_count, to, values)) {
            return RST_ERR_FORMAT;
        }
        to.values = values;
        values += mesh->vertex_count * to.width;
    }
    return RST_OK;
}

/* The decoder allocates for the numbers of points and faces in the header before it reads any. */
rst_result check_header(draco::DecoderBuffer buffer, uint64_t most_bytes)
{
    draco::DracoHeader header = {};
    draco::GeometryMetadata metadata;
    if (!draco::PointCloudDecoder::DecodeHeader(&buffer, &header).ok() ||
        header.version_major != 2 ||
        (header.flags & METADATA_FLAG_MASK &&
         !draco::MetadataDecoder().DecodeGeometryMetadata(&buffer, &metadata))) {
        return RST_ERR_FORMAT;
    }
    bool mesh = header.encoder_type == draco::TRIANGULAR_MESH;
    bool edgebreaker = mesh && header.encoder_method == draco::MESH_EDGEBREAKER_ENCODING;
    bool old = header.version_minor < 2;
    uint8_t traversal = 0;
    bool whole = !edgebreaker || buffer.Decode(&traversal);
    for (int i = 0; whole && i < 1 + mesh + (edgebreaker && old); i++) {
        uint32_t count = 0;
        whole = edgebreaker || (mesh && !old) ? draco::DecodeVarint(&count, &buffer)
                                              : buffer.Decode(&count);
        if (count > most_bytes / 12) {
            return RST_ERR_LIMIT;
        }
    }
    return whole ? RST_OK : RST_ERR_FORMAT;
}

} // namespace

rst_result rst_draco_decode(const rst_context *ctx, const uint8_t *data, size_t size,
                            uint64_t most_bytes, rst_draco_mesh *mesh)
{
    try {
        draco::DecoderBuffer buffer;
        buffer.Init(reinterpret_cast<const char *>(data), size);
        rst_result checked = check_header(buffer, most_bytes);
        if (checked != RST_OK) {
            return checked;
        }
        auto type = draco::Decoder::GetEncodedGeometryType(&buffer);
        auto decoded = draco::Decoder().DecodePointCloudFromBuffer(&buffer);
        if (!type.ok() || !decoded.ok()) {
            return RST_ERR_FORMAT;
        }
        draco::PointCloud &points = *decoded.value();
        bool has_faces = type.value() == draco::TRIANGULAR_MESH;
        return copy_out(ctx, points, has_faces ? static_cast<draco::Mesh *>(&points) : nullptr,
                        most_bytes, mesh);
    } catch (const std::bad_alloc &) {
        return RST_ERR_MEMORY;
    } catch (const std::exception &) {
        return RST_ERR_FORMAT;
    }
}

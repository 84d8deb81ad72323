/* librastrum-formats: what a model holds, as JSON. */
#ifndef RASTRUM_INFO_H
#define RASTRUM_INFO_H

#include <rastrum/model.h>
#include <rastrum/output.h>

RST_BEGIN_DECLS

/* What `rastrum info --json` prints (docs/command.md), followed by a NUL that its size leaves out.
 * Counts and bounds are those of the pose, which may be NULL. It fails like rst_pose_create, and
 * *out is then empty. */
RST_API rst_result rst_model_info(rst_context *ctx, const rst_model *model,
                                  const rst_pose_desc *pose, rst_bytes *out);

RST_END_DECLS

#endif

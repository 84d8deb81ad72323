target_sources(rastrum PRIVATE
    model.c model_validate.c pose.c pose_animation.c pose_bounds.c pose_deform.c)

# OpenGL, through OSMesa, EGL and GLX.

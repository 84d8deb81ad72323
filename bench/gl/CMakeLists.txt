# OpenGL, beside another OSMesa.

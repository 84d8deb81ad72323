#include "fixture.c"

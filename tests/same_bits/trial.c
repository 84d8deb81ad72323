#include "case_run.c"

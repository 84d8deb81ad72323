#include "case_run.h"
#define trial case_run
#define trial_enter case_run_enter
#define trial_leave case_run_leave
#define trial_add_bytes case_run_add_bytes
#define trial_add_floats case_run_add_floats
#define trial_add_doubles case_run_add_doubles
#define trial_add_picture case_run_add_picture

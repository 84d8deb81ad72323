/* Carries out a plan on one model: draws each view, and delivers every file or none. */
#ifndef CLI_SHOOT_H
#define CLI_SHOOT_H

#include "shoot/plan.h"

/* `prefix` goes before each output's name; `stem` is for deliver. It counts the subject's blank
 * views, and fails if a fitted camera saw nothing in any. */
rst_result shoot(const plan *wanted, subject *opened, const char *prefix, const char *stem);

#endif

#include "pipeline/fixture.h"
#define studio fixture
#define studio_open fixture_open
#define studio_open_recorder fixture_open_recorder
#define studio_close fixture_close
#define studio_material fixture_material
#define studio_begin fixture_begin
#define studio_draw fixture_draw
#define studio_end fixture_end
#define studio_pass fixture_pass
#define studio_recording fixture_recording

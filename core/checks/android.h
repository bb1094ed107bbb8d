#pragma once

#include "checks/blame.h"

namespace loadlens {

Finding explainAbsentOnAndroid(const Analysis& analysis, const Blame& blame);

/// What fails only on some devices: old ones that the app supports, and new ones with pages of 16 KB.
void checkAndroidDevices(const Analysis& analysis, Findings& findings);

} // namespace loadlens

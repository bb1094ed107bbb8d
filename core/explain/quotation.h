#pragma once

#include "explain/error_texts.h"

namespace loadlens {

/// The words of a text that tell why a load failed, with "…" for what lies between. A log's line may hold
/// anything else, a password too, so only what is known to matter stays: the `matches` with the names that
/// they speak of, libraries, exceptions' names, and the loaders' own words next to those.
std::string loadingWordsOf(std::string_view text, const std::vector<ErrorMatch>& matches);

} // namespace loadlens

#pragma once

#include <string>
#include <string_view>

namespace deployment_controller::apps {

// Texts in the caches' own bytes, where one that most objects have takes a single byte.
void AppendText(std::string& packed, std::string_view text);

// Takes a text off the front of `packed`. The view is valid for as long as those bytes are.
std::string_view TakeText(std::string_view& packed);

}  // namespace deployment_controller::apps

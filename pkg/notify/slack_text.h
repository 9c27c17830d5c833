#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// Shows a tenant's text in Slack as a code span of at most `limit` bytes, plus its backticks. The
// text cannot leave the span, mention anybody or become a link.
namespace deployment_controller::notify {

// A zero-width space breaks up whatever looks like an address or a mention.
std::string SlackCode(std::string_view text, size_t limit);

// A backslash does that here. The shell drops it, so that the command can still be pasted.
std::string SlackCommand(std::string_view command, size_t limit);

}  // namespace deployment_controller::notify

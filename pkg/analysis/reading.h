#pragma once

#include <algorithm>
#include <chrono>
#include <string_view>

namespace deployment_controller::analysis {

// Why a query has given no number.
enum class Lack {
  kNone,
  kEmpty,
  kNotANumber,
  kSeveralSeries,
  kNoRoute,  // The query uses $services, and the Deployment has no route.
  kUnreachable,
  kTimeout,
  kServerError,
  kDenied,
  kRejected,
  kRedirected,
  kBadReply,
  kPartial,
  kAboveOne,       // The limit is > and a percentage, so the result should be a share.
  kFellSilent,     // The canary has passed on earlier requests, and has had none lately.
  kSameForBoth,    // Stable is not asked about, since the query cannot tell the versions apart.
  kNotAsked,       // Stable's result would change nothing.
  kNoErrorSeries,  // See error_series.h.
};

// As stored results, metrics and `explain`'s JSON spell them, in the same order.
inline constexpr std::string_view kLackNames[] = {
    "ok",      "empty",        "not_a_number", "several_series", "no_route",   "unreachable",
    "timeout", "server_error", "denied",       "rejected",       "redirected", "bad_reply",
    "partial", "above_one",    "fell_silent",  "same_for_both",  "not_asked",  "no_error_series"};

inline std::string_view NameOf(Lack lack) { return kLackNames[static_cast<size_t>(lack)]; }

// Whether the same query may well be answered next time.
inline bool IsTransient(Lack lack) {
  return lack == Lack::kUnreachable || lack == Lack::kTimeout || lack == Lack::kServerError ||
         lack == Lack::kPartial;
}

// Whether the server has given no answer, so that the lack says nothing about the data.
inline bool IsQueryFailure(Lack lack) {
  return IsTransient(lack) || lack == Lack::kDenied || lack == Lack::kRejected ||
         lack == Lack::kRedirected || lack == Lack::kBadReply;
}

// What one check has measured for one version. Its numbers are finite.
struct Reading {
  Lack lack = Lack::kEmpty;
  double value = 0;  // For a ratio this is the count `bad`, from 0 to `total`.
  double total = 0;  // Only a ratio has it.

  bool ok() const { return lack == Lack::kNone; }
  bool operator==(const Reading&) const = default;
};

struct Measurement {
  bool ratio = false;
  Reading canary;
  Reading stable;
  std::chrono::seconds window{0};
  // Prometheus has seen no scrape for up to this much of the window, and has extrapolated.
  std::chrono::seconds unseen{0};

  // The least share of a ratio's counts that was really counted. Prometheus stretches the requests
  // between two scrapes over at most three times as long.
  double CountedShare() const {
    if (window.count() <= 0) return 1;
    return std::max(1.0 / 3,
                    1 - static_cast<double>(unseen.count()) / static_cast<double>(window.count()));
  }
  // Whether that side has a result. A ratio without traffic has none.
  bool Has(const Reading& side) const { return side.ok() && (!ratio || side.total > 0); }
  // The side must have a result.
  double ResultOf(const Reading& side) const {
    return ratio ? side.value / side.total : side.value;
  }
  bool operator==(const Measurement&) const = default;
};

}  // namespace deployment_controller::analysis

// What a measurement came to. It can be built only in ways that keep the promise of its status.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "results/model/metrics.hpp"
#include "results/model/statistics.hpp"

namespace results {

enum class Status { ok, disturbed, unresolved, unavailable, emulated };

inline constexpr std::string_view status_names[] = {"ok", "disturbed", "unresolved", "unavailable",
                                                    "emulated"};
constexpr std::string_view name_of(Status status) { return status_names[static_cast<int>(status)]; }

class Reading {
 public:
  // `ok`, unless it cannot be told from zero: a time whose interval reaches 0, or anything else whose value
  // is negative. That is `unresolved`.
  static Reading measured(const Metric& metric, const Estimate& estimate, std::vector<double> samples = {});
  // Unlike an `ok` one, its interval may reach 0. A negative value is still `unresolved`.
  static Reading disturbed(const Estimate& estimate, std::vector<double> samples, std::string_view reason);
  static Reading unresolved(std::string_view reason) { return {Status::unresolved, reason}; }
  static Reading unavailable(std::string_view reason) { return {Status::unavailable, reason}; }
  static Reading emulated(std::string_view reason) { return {Status::emulated, reason}; }

  // Any status but `ok` and `disturbed`.
  static Reading absent(Status status, std::string_view reason);

  // The same value, no longer vouched for. A reading that is not `ok` stays as it is.
  [[nodiscard]] Reading disturbed(std::string_view reason) const;

  [[nodiscard]] Status status() const { return status_; }
  // Present exactly if the status is `ok` or `disturbed`.
  [[nodiscard]] const std::optional<Estimate>& estimate() const { return estimate_; }
  [[nodiscard]] std::optional<double> value() const {
    return estimate_ ? std::optional(estimate_->value) : std::nullopt;
  }
  [[nodiscard]] std::optional<double> low() const { return estimate_ ? estimate_->low : std::nullopt; }
  [[nodiscard]] std::optional<double> high() const { return estimate_ ? estimate_->high : std::nullopt; }
  // One for each worker process.
  [[nodiscard]] const std::vector<double>& samples() const { return samples_; }
  // Empty exactly if the status is `ok`.
  [[nodiscard]] const std::string& reason() const { return reason_; }

  bool operator==(const Reading&) const = default;

 private:
  Reading() = default;
  Reading(Status status, std::string_view reason);

  Status status_ = Status::ok;
  std::optional<Estimate> estimate_;
  std::vector<double> samples_;
  std::string reason_;
};

}  // namespace results

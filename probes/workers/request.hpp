// The worker's end of protocol.hpp: its arguments, its scenario and its records.
#pragma once

#include <cstdint>
#include <cstdio>
#include <functional>

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "probes/workers/wire.hpp"

namespace worker {

class Request {
 public:
  Request(int argc, char** argv);

  // Each throws if the argument is missing.
  [[nodiscard]] const std::string& text(const std::string& key) const;
  [[nodiscard]] std::uint64_t number(const std::string& key) const;
  [[nodiscard]] std::vector<int> cpus() const;
  template <typename Row>
  [[nodiscard]] Row read(const protocol::Table<Row>& table) const {
    Row row;
    for (const auto& column : table.columns) row.*column.member = number(std::string(column.name));
    return row;
  }

  // With the rounds of a batch found, unless they were given.
  [[nodiscard]] instruments::SeriesPlan series_plan(workloads::Workload& workload) const;

  // Confines the process to the CPUs, sets the scenario up, calls the driver and checks the outcome.
  void host(workloads::Environment environment, const workloads::Driver& driver) const;

 private:
  std::map<std::string, std::string> arguments_;
};

template <typename Row>
void print(const protocol::Table<Row>& table, const std::vector<Row>& rows) {
  std::fputs(text_of(table, rows).c_str(), stdout);
}

inline void print(const protocol::SeriesTables& tables, const instruments::RawSeries& raw) {
  print(tables.batches, raw.batches);
  print(tables.stretches, raw.stretches);
}

inline void print_number(const protocol::Table<protocol::Number>& table, std::uint64_t value) {
  print(table, {protocol::Number{value}});
}

// The body of a worker's main: an exception becomes a message on standard error and exit status 1.
int serve(int argc, char** argv, const std::function<void(const Request&)>& work);

}  // namespace worker

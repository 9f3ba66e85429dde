#include "probes/workers/counting.hpp"

#include <sstream>

namespace worker {

std::uint64_t rounds_lasting(workloads::Workload& workload, std::chrono::nanoseconds length) {
  return instruments::rounds_lasting<instruments::SystemClock>(length.count(), workload);
}

int serve_events(int argc, char** argv,
                 const std::function<void(const Request&, std::span<const instruments::Event>)>& work) {
  return serve(argc, argv, [&](const Request& request) {
    std::vector<instruments::Event> events;
    std::istringstream names(request.text("events"));
    for (std::string name; std::getline(names, name, ',');) {
      events.push_back(instruments::encode_event(name, request.cpus().at(0)));
    }
    try {
      work(request, events);
    } catch (const instruments::CannotCount& error) {
      std::printf("!%s %s\n", std::string(protocol::kRefused).c_str(), error.what());
    }
  });
}

}  // namespace worker

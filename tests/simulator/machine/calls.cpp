// Counts API calls and injects errors into them.

#include "machine/calls.hpp"

#include "machine/machine.hpp"

namespace devsel::sim {
namespace {

constexpr int cublas_execution_failed = 13;

struct ArmedFault {
  Fault fault;
  std::string failed_call;
};

std::map<int, ArmedFault>& armed_faults() {
  static auto* const faults = new std::map<int, ArmedFault>;
  return *faults;
}

int arm(const Fault& fault) {
  static int last_id = 0;
  const MachineLock lock;
  armed_faults()[++last_id].fault = fault;
  return last_id;
}

bool matches(const Fault& fault, Library library, std::string_view name, int device) {
  if (fault.times == 0) return false;
  if (fault.device != Fault::any_device && fault.device != device) return false;
  return fault.call.empty() ? library == Library::runtime || library == Library::cublas
                            : fault.call == name;
}

}  // namespace

Injection::Injection(const Fault& fault) : id_(arm(fault)) {}

Injection::~Injection() {
  const MachineLock lock;
  armed_faults().erase(id_);
}

std::string Injection::failed_call() const {
  const MachineLock lock;
  return armed_faults()[id_].failed_call;
}

void count_call(std::string_view name) {
  Counters& counters = machine().counters;
  ++counters.api_calls;

  auto entry = counters.calls_by_name.find(name);
  if (entry == counters.calls_by_name.end()) entry = counters.calls_by_name.emplace(name, 0).first;
  ++entry->second;
}

int begin_call(Library library, std::string_view name, int device) {
  count_call(name);

  for (auto& [id, armed] : armed_faults()) {
    Fault& fault = armed.fault;
    if (!matches(fault, library, name, device)) continue;
    if (fault.skip > 0) {
      --fault.skip;
      continue;
    }

    if (fault.times != Fault::always) --fault.times;
    armed.failed_call = name;
    const bool needs_cublas_status = library == Library::cublas && fault.call.empty();
    return needs_cublas_status ? cublas_execution_failed : fault.error;
  }
  return 0;
}

}  // namespace devsel::sim

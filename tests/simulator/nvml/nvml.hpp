#pragma once

// The part of NVML that the simulator offers. The toolkit does not always ship nvml.h.

namespace devsel::sim::nvml {

enum Status : int {
  success = 0,
  uninitialised = 1,
  invalid_argument = 2,
  not_found = 6,
  driver_not_loaded = 9,
};

struct Board;

struct Utilization {
  unsigned gpu;
  unsigned memory;
};

struct Memory {
  unsigned long long total;
  unsigned long long free;
  unsigned long long used;
};

extern "C" {
Status nvmlInit_v2();
Status nvmlShutdown();
Status nvmlDeviceGetHandleByPciBusId_v2(const char* bus_id, Board** board);
Status nvmlDeviceGetHandleByUUID(const char* uuid, Board** board);
Status nvmlDeviceGetUtilizationRates(Board* board, Utilization* utilization);
Status nvmlDeviceGetMemoryInfo(Board* board, Memory* memory);
}

}  // namespace devsel::sim::nvml

// The public headers beside device.hpp.

#include <devsel/bench.hpp>
#include <devsel/cluster.hpp>
#include <devsel/io.hpp>

#if HAS_DLPACK
#include <devsel/dlpack.hpp>
#endif
#if HAS_MPI
#include <devsel/distributed.hpp>
#endif

#include <filesystem>

#include "use.hpp"

namespace names {

void files(const std::filesystem::path& path, const Floats& x, ds::Device device) {
  namespace io = ds::io;
  const io::Metadata metadata = io::load_safetensors_metadata(path);
  io::save_safetensors(path, io::load_safetensors(path));
  io::save_safetensors(path, io::load_safetensors(path, device, io::widen_integers), metadata);
  are<io::NarrowIntegers>(io::NarrowIntegers::refuse, io::NarrowIntegers::widen);

  io::save_npz(path, io::load_torch(path));
  are<ds::StateDict>(io::load_torch(path, device, io::widen_integers), io::load_npz(path),
                     io::load_npz(path, device, io::widen_integers));
  io::save_npy(path, x);
  are<Floats>(io::load_npy<float>(path), io::load_npy<float>(path, device),
              io::load_idx<float>(path));

  const io::CsvOptions options{.columns = {"a"}, .separator = ';', .decimal = ',', .header = 0};
  const io::CsvTable<float> table = io::load_csv<float>(path, options);
  are<Floats>(io::load_csv<float>(path).values);
  are<std::vector<std::string>>(table.columns);
}

void clustering(const Floats& x) {
  const ds::cluster::KMeansOptions options{.clusters = 8,
                                           .initial_centers = x,
                                           .restarts = 2,
                                           .max_iterations = 9,
                                           .tolerance = 1e-4,
                                           .seed = 1};
  const ds::cluster::KMeans<float> fit = ds::cluster::kmeans(x, options);
  are<Floats>(fit.centers, ds::cluster::kmeans(x).centers);
  are<Indices>(fit.labels, fit.predict(x));
  are<double>(fit.inertia, fit.iterations);
}

void measuring(const Floats& x, ds::Device device) {
  namespace bench = ds::bench;
  const bench::Sampling sampling{
      .warmup = 1, .min_samples = 3, .max_samples = 9, .min_seconds = 1, .clock = [] {
        return 0.0;
      }};
  are<bench::Timing>(bench::time(device, [] {}), bench::time(device, [] {}, sampling));

  bench::Suite suite, chosen{bench::Options{.devices = {device}, .sampling = sampling}};
  const bench::Case what{.name = "copy",
                         .size = 1,
                         .size_name = "n",
                         .work = 1,
                         .unit = "GB/s",
                         .tolerance = 0,
                         .is_transfer = false};
  suite.measure(what, [](ds::Device, const Floats& input) { return input; }, x);
  are<bench::Report>(suite.report());
  are<bench::Hardware>(bench::hardware(suite.devices()));
}

void reports(const ds::bench::Report& report, ds::Device device) {
  namespace bench = ds::bench;
  const bench::Hardware& hardware = report.hardware;
  are<std::string>(bench::to_table(report), bench::to_json(report), bench::to_svg(report),
                   bench::to_json(hardware), hardware.cpu, hardware.isa, hardware.notes[0],
                   hardware.gpus[0].name, hardware.describe(device), hardware.str());
  are<int>(hardware.threads, hardware.driver_version.major, hardware.runtime_version.major,
           hardware.launcher->rank);
  are<ds::cuda::Reason>(hardware.reason);

  const bench::Series& series = report.series[0];
  const bench::Point& point = series.points[0];
  const bench::Measurement& taken = point.measurements[0];
  are<std::string>(series.name, series.size_name, series.unit);
  are<ds::Device>(hardware.devices[0], taken.device, point.on(device)->device);
  are<bool>(series.is_transfer);
  are<std::optional<double>>(series.crossover(device, bench::Transfers::included), point.size,
                             point.work, point.speedup(device, bench::Transfers::excluded),
                             taken.difference, taken.seconds(bench::Transfers::excluded),
                             taken.timing.median, taken.timing.spread,
                             taken.with_transfers->samples);
}

#if HAS_DLPACK
void dlpack(const Floats& x, ds::ForeignStream stream, CUstream_st* handle) {
  are<ds::ForeignStream>(handle);
  are<DLManagedTensorVersioned*>(ds::to_dlpack(x, stream));
  are<ds::AnyTensor>(ds::from_dlpack(ds::to_dlpack(x)),
                     ds::from_dlpack(ds::to_dlpack<DLManagedTensor>(x), stream));
}
#endif

#if HAS_MPI
void processes(ds::nn::ModuleBase& model, const Floats& x) {
  namespace dist = ds::distributed;
  dist::run([] { dist::barrier(); });
  are<int>(dist::get_rank(), dist::get_world_size());
  are<ds::data::Shard>(dist::shard());
  dist::broadcast_parameters(model);
  dist::broadcast_parameters(model, 1);
  dist::average_gradients(model);
  dist::average_gradients(model, 1024);
  dist::broadcast(x);
  dist::broadcast(x, 1);
  dist::all_reduce(x);

  using enum dist::ReduceOp;
  for (const dist::ReduceOp op : {sum, avg, min, max}) dist::all_reduce(x, op);
  are<std::string_view>(dist::to_string(sum));
}
#endif

}  // namespace names

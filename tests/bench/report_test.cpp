#include <cstddef>
#include <cstdint>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "bench/fake_clock.hpp"

namespace devsel::test::report_test {

using bench::Transfers;

constexpr Device cpu;
const Device gpu{"cuda:0"};

bench::Point point(std::int64_t size, double on_cpu, double on_gpu, double with_transfers) {
  FakeClock clock;
  return {size,
          static_cast<double>(size) * 1e6,
          {{cpu, clock.time(on_cpu)}, {gpu, clock.time(on_gpu), clock.time(with_transfers), 0.0}}};
}

/// An imaginary GPU that wins from 100, and with transfers from 1000.
bench::Report two_devices() {
  bench::Report report;
  report.hardware.devices = {cpu, gpu};
  report.hardware.cpu = "Some CPU";
  report.hardware.isa = "avx2";
  report.hardware.threads = 4;
  report.hardware.gpus = {{R"(Some "GPU" <A&B>)", 9, 0, std::size_t{8} << 30, 1, "0000:01:00.0"}};

  report.series = {{"f", "n", "FLOP"}};
  report.series[0].points = {point(10, 0.002, 0.004, 0.008), point(100, 0.02, 0.005, 0.025),
                             point(1000, 0.2, 0.01, 0.1)};
  return report;
}

bench::Report cpu_alone() {
  bench::Report report = two_devices();
  report.hardware.devices.pop_back();
  report.hardware.gpus.clear();
  report.hardware.reason = cuda::Reason::no_driver;
  report.hardware.notes = {"CUDA is unavailable: there is no driver"};
  for (bench::Point& each : report.series[0].points) each.measurements.pop_back();
  return report;
}

struct Vertex {
  double x = 0;
  double y = 0;
};

/// The chart's lines that pass through three points, in the order in which they are drawn.
std::vector<std::vector<Vertex>> curves_in(const std::string& svg) {
  constexpr std::string_view opening = "points=\"";
  std::vector<std::vector<Vertex>> curves;
  for (auto at = svg.find(opening); at != std::string::npos; at = svg.find(opening, at + 1)) {
    std::istringstream numbers{svg.substr(at + opening.size())};
    std::vector<Vertex> curve;
    char comma = 0;
    for (Vertex vertex; numbers >> vertex.x >> comma >> vertex.y;) curve.push_back(vertex);
    if (curve.size() == 3) curves.push_back(curve);
  }
  return curves;
}

TEST_CASE("transfers lower the speed-up and delay the crossover", "[bench]") {
  const bench::Series series = two_devices().series[0];
  CHECK(series.points[2].speedup(gpu, Transfers::excluded) == Catch::Approx(20));
  CHECK(series.points[2].speedup(gpu, Transfers::included) == Catch::Approx(2));
  CHECK(series.crossover(gpu, Transfers::excluded) == 100);
  CHECK(series.crossover(gpu, Transfers::included) == 1000);
}

TEST_CASE("a win is a crossover only if it lasts", "[bench]") {
  bench::Series series;
  series.points = {point(1, 2, 1, 1), point(2, 2, 2, 1), point(3, 2, 1, 3)};
  CHECK(series.crossover(gpu, Transfers::excluded) == 3);
  CHECK_FALSE(series.crossover(gpu, Transfers::included).has_value());

  const bench::Hardware hardware = two_devices().hardware;
  check_contains(to_table(bench::Report{hardware, {series}}), "size = 3, but not with transfers");
  series.points.pop_back();
  check_contains(to_table(bench::Report{hardware, {series}}), "does not win at the largest size");
}

TEST_CASE("the table names the hardware, and gives both speed-ups", "[bench]") {
  CHECK(to_table(two_devices()) == R"(cpu     Some CPU, avx2, 4 threads
cuda:0  Some "GPU" <A&B>, compute capability 9.0, 8.00 GiB, PCI 0000:01:00.0
CUDA    driver none, runtime none

f
     n  device   median  spread          rate  speed-up  with transfers  speed-up
    10     cpu  2.00 ms      0%  5.00 GFLOP/s
        cuda:0  4.00 ms      0%  2.50 GFLOP/s     0.50x         8.00 ms     0.25x
   100     cpu  20.0 ms      0%  5.00 GFLOP/s
        cuda:0  5.00 ms      0%  20.0 GFLOP/s     4.00x         25.0 ms     0.80x
  1000     cpu   200 ms      0%  5.00 GFLOP/s
        cuda:0  10.0 ms      0%   100 GFLOP/s     20.0x          100 ms     2.00x
  cuda:0 wins from n = 100; with transfers, from 1000)");
}

TEST_CASE("the JSON names the hardware, and gives both speed-ups", "[bench]") {
  const std::string json = to_json(two_devices());
  check_contains(json, R"({"model": "Some CPU", "isa": "avx2", "threads": 4})");
  check_contains(json, R"("name": "Some \"GPU\" <A&B>")");
  check_contains(json, R"({"device": "cuda:0", "size": 100, "size_with_transfers": 1000})");
  check_contains(json, R"("seconds_with_transfers": {"median": 0.1, "spread": 0, "samples": 1})");
  check_contains(json, R"("speedup": 20,)");
  check_contains(json, R"("speedup_with_transfers": 2,)");
}

TEST_CASE("a transfer has no speed-up in any form", "[bench]") {
  bench::Report report = two_devices();
  report.series[0].is_transfer = true;

  CHECK_FALSE(contains(to_table(report), "speed-up"));
  CHECK_FALSE(contains(to_svg(report), "wins"));
  CHECK_FALSE(contains(to_json(report), R"("speedup": 20)"));
  check_contains(to_json(report), R"("crossovers": [])");
}

TEST_CASE("the chart's curves cross where the GPU starts to win", "[bench]") {
  const std::string svg = to_svg(two_devices());
  check_contains(svg, "cpu: Some CPU, avx2, 4 threads");
  check_contains(svg, R"(cuda:0: Some "GPU" &lt;A&amp;B&gt;)");
  check_contains(svg, "cuda:0 wins from n = 100; with transfers, from 1000");

  const auto curves = curves_in(svg);
  REQUIRE(curves.size() == 3);
  const std::vector<Vertex>& on_cpu = curves[0];
  for (std::size_t i = 0; i < 3; ++i) {
    // y grows downwards, so the faster curve has the larger one.
    CHECK((curves[1][i].y > on_cpu[i].y) == (i >= 1));
    CHECK((curves[2][i].y > on_cpu[i].y) == (i >= 2));
  }

  // Tenfold steps are evenly spaced on both axes.
  CHECK(on_cpu[0].x < on_cpu[1].x);
  CHECK(on_cpu[1].x == Catch::Approx((on_cpu[0].x + on_cpu[2].x) / 2).margin(0.1));
  CHECK(on_cpu[1].y == Catch::Approx((on_cpu[0].y + on_cpu[2].y) / 2).margin(0.1));
}

TEST_CASE("with no GPU, every form gives the reason and no GPU figure", "[bench]") {
  const bench::Report report = cpu_alone();
  for (const std::string& text : {to_table(report), to_json(report), to_svg(report)}) {
    check_contains(text, "Some CPU");
    check_contains(text, "CUDA is unavailable: there is no driver");
    CHECK_FALSE(contains(text, "cuda:0"));
    CHECK_FALSE(contains(text, "speed-up"));
  }
  CHECK(curves_in(to_svg(report)).size() == 1);
  CHECK_FALSE(report.series[0].points[0].speedup(gpu, Transfers::excluded).has_value());
}

TEST_CASE("a lone size, a time of zero and an empty series still give numbers", "[bench]") {
  bench::Report report = two_devices();
  report.series[0].points = {point(1, 0, 0, 0)};
  report.series.push_back({"empty"});

  for (const std::string& text : {to_table(report), to_json(report), to_svg(report)}) {
    CHECK_FALSE(contains(text, "nan"));
    CHECK_FALSE(contains(text, "inf"));
  }
}

}  // namespace devsel::test::report_test

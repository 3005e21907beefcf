#include "instructions/addressing.hpp"

namespace devsel::sim {

std::byte* windowed_bytes(Warp& warp, unsigned lane, Bits address, std::size_t size,
                          Access access) {
  const Launch& launch = warp.block().launch;
  const std::size_t offset = address & offset_mask;
  if (is_in(Space::shared, address)) return warp.block().shared_memory.at(offset, size);

  const bool is_local = is_in(Space::local, address);
  if (!is_local && !is_in(Space::parameter, address)) diagnose("wild pointer: ", Hex{address});

  const std::size_t limit = is_local ? launch.program->local_bytes : launch.parameters.size();
  if (offset + size > limit) {
    diagnose("out of bounds: ", size, " bytes at offset ", offset, " of ", limit, " bytes of ",
             is_local ? "local memory" : "kernel parameters");
  }
  if (is_local) return warp.local_memory(lane) + offset;

  if (access != Access::read) diagnose("write to a __grid_constant__ parameter");
  return const_cast<std::byte*>(&launch.parameters[offset]);
}

Space take_space(Statement& statement) {
  if (statement.take_one_of({"global", "const"})) return Space::global;
  if (statement.take_one_of({"shared", "shared::cta"})) return Space::shared;
  if (statement.take("local")) return Space::local;
  if (statement.take_one_of({"param", "param::entry", "param::func"})) return Space::parameter;
  return Space::generic;
}

bool take_ordering(Statement& statement) {
  statement.ignore({"weak", "cta", "gpu", "sys"});
  return statement.take_one_of({"volatile", "relaxed", "acquire", "release", "acq_rel", "sc"})
      .has_value();
}

}  // namespace devsel::sim

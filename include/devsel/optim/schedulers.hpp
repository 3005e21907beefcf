#pragma once

// torch.optim.lr_scheduler.

#include <devsel/optim/schedulers/cosine.hpp>
#include <devsel/optim/schedulers/factors.hpp>
#include <devsel/optim/schedulers/one_cycle.hpp>
#include <devsel/optim/schedulers/plateau.hpp>
#include <devsel/optim/schedulers/sequential.hpp>

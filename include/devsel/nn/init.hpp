#pragma once

// torch.nn.init. Each function fills a tensor in place, outside autograd, and returns it. The
// tensor may also be an AnyTensor of float or double, as parameters() gives. On "meta" they check
// their arguments, but fill nothing and use no random numbers.

#include <devsel/nn/init/fill.hpp>
#include <devsel/nn/init/orthogonal.hpp>
#include <devsel/nn/init/scaled.hpp>
#include <devsel/nn/init/truncated_normal.hpp>

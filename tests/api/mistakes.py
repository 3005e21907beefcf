"""Compiles common mistakes as one unit, and checks that each one's first error says what to do.

usage: mistakes.py UNIT COMPILER [FLAG...]
"""

import os
import re
import subprocess
import sys
from pathlib import Path

PRELUDE = """\
#include <devsel/device.hpp>
using namespace devsel;

extern Tensor<float> f32;
extern Tensor<double> f64;
extern Tensor<std::int32_t> i32;
extern Tensor<std::int64_t> i64;
extern Tensor<std::uint8_t> u8;
extern Tensor<bool> mask;
extern Tensor<Half> f16;
extern Tensor<BFloat16> bf16;

struct Misspelt : nn::Module<Misspelt> { Tensor<float> Forward(Tensor<float>); };
struct Empty : nn::Module<Empty> {};
class Private : public nn::Module<Private> { Tensor<float> forward(Tensor<float>); };
struct Model : nn::Module<Model> { Tensor<float> forward(const Tensor<float>&); };
extern Model model;
"""

# A compiler reports a failed check once, so no two mistakes may share a list of types.
MISTAKES = {
    "different element types; convert one with .to<T>()": [
        "f32 + f64",
        "f32 *= i64",
        "f32 < i32",
        "f32 / u8",
        "pow(f64, f32)",
        "maximum(f64, i64)",
        "where(mask, f64, i32)",
        "f64.copy_(u8)",
        "u8.data_ptr<float>()",
        "f64.backward(f16)",
        "matmul(i64, f32)",
        "isclose(i64, f64)",
        "allclose(i64, i32)",
        "equal(i64, u8)",
        "mse_loss(i32, f32)",
        "nn::MSELoss{}(f32, f16)",
        "binary_cross_entropy_with_logits(f32, mask)",
        "nn::BCEWithLogitsLoss{}(f64, mask)",
        "index_add(f32, 0, i64, bf16)",
        "linear(f64, f32)",
        "linear(f32, f32, f64)",
        "conv2d(u8, f32, {}, {.stride = 2})",
        "layer_norm(f64, {4}, f32, f32)",
        "batch_norm(f64, f32, f32)",
        "scaled_dot_product_attention(f32, f64, f32)",
        "i32 & i64",
        "clamp(u8, i32)",
        "atan2(f64, bf16)",
        "lerp(f32, i32, 0.5)",
        "addcmul(f32, f32, i32)",
        "prelu(f16, f32)",
        "cdist(u8, f64)",
    ],
    "cat takes tensors of one element type": ["Tensor<float> both = cat({f32, f64})"],
    "stack takes tensors of one element type": ["stack({f32, f32, i64}, 1)"],
    "indices and labels must be int64": [
        "cross_entropy(f32, i32)",
        "nn::CrossEntropyLoss{}(f32, u8)",
        "index_select(f32, 0, mask)",
        "gather(f32, 0, f32)",
        "index_add(f32, 0, f64, f32)",
        "embedding(f16, f32)",
        "one_hot(bf16)",
    ],
    "a mask must be bool": [
        "where(u8, f32, 0)",
        "masked_fill(f32, i64, 0)",
        "mask & i32",
        "f32 | mask",
        "mask ^ f64",
    ],
    "bitwise ops take integer or bool tensors": ["f32 & f32", "f64 | 1", "~f32"],
    "bool tensors cannot be shifted": ["bitwise_left_shift(mask, mask)"],
    "an integer tensor cannot take a fractional scalar": ["i64 * 0.5", "pow(i32, 0.5)", "u8 & 0.5"],
    "an integer tensor cannot hold a fractional value": ["i32.fill_(0.5)"],
    "name each option, as in {.stride = {2, 1}}": [
        "nn::Conv2d<float>{1, 2, 3, {2, 1}}",
        "nn::MaxPool2d{5, {2L, 2L}}",
        "conv2d(f32, f32, {}, {{2, 1}})",
        "avg_pool2d(f32, 2, {Size2d{2, 1}})",
        "max_pool3d(f32, 2, {Size3d{2, 1, 1}})",
    ],
    "this module takes tensors of another element type": [
        "model(f64)",
        "nn::Embedding<float>{9, 4}(i32)",
        "nn::Sequential<float>{}(u8)",
        "nn::Sequential<float>{nn::Linear<double>{2, 1}}",
    ],
    "this module has no forward()": ["Misspelt{}(f32)", "nn::Sequential<float>{Empty{}}"],
    "this module is const, but its forward() is not": ["std::as_const(model)(f32)"],
    "no public forward() that takes these arguments": ["model(f32, f32)", "Private{}(f32)"],
    "cannot tell the type of {}; name it": ["model(f32, {})"],
    "= cannot write into a tensor; use x[i].copy_(y)": ["f32[0] = f32[1]", "f32[0] = 1"],
    "A module cannot be copied: use auto& or std::move": ['auto moved = model.to("cpu")'],
    "A module cannot be copied; to() works in place": ['model = model.to("cpu")'],
    "a module cannot be copied into a Sequential": [
        "nn::Sequential<float>{model, nn::ReLU{}}",
        "nn::Sequential<float>{}.append(std::as_const(model))",
    ],
}

# GCC opens each report by saying where it is. Clang opens with the error, and says where in notes.
GCC_REPORT = re.compile(r"^(?=\S+: (?:In|At) )", re.MULTILINE)
CLANG_REPORT = re.compile(r"^(?=\S+ error: )", re.MULTILINE)


def main():
    unit, compiler = Path(sys.argv[1]), sys.argv[2:]
    mistakes = [(code, advice) for advice, codes in MISTAKES.items() for code in codes]
    functions = [f"void mistake{i}() {{ {code}; }}\n" for i, (code, _) in enumerate(mistakes)]
    unit.write_text(PRELUDE + "".join(functions), encoding="utf-8")

    is_clang = "clang" in subprocess.check_output([compiler[0], "--version"], text=True)
    output = subprocess.run(
        [*compiler, "-fsyntax-only", "-ferror-limit=0" if is_clang else "-fmax-errors=0", unit],
        env={**os.environ, "LC_ALL": "C"},
        stderr=subprocess.PIPE,
        text=True,
    ).stderr
    reports = (CLANG_REPORT if is_clang else GCC_REPORT).split(output)

    unclear = 0
    for line, (code, advice) in enumerate(mistakes, PRELUDE.count("\n") + 1):
        own = (text for text in reports if f"{unit.name}:{line}:" in text and " error: " in text)
        first = next(own, "no error")
        if advice not in first:
            unclear += 1
            print(f'`{code}` should say "{advice}", but gives:\n{first}\n')
    print(f"{len(mistakes) - unclear} of {len(mistakes)} mistakes are explained")
    sys.exit(1 if unclear else 0)


if __name__ == "__main__":
    main()

"""Seeded random programs of views and in-place ops, and what eager PyTorch gives for them.

Run as `python -m cases.updates FOLDER FIRST END`, it writes one for each seed in that range, for
tests/exported/check.cpp.
"""

import math
import random
import sys

import torch
from safetensors.torch import save_file

from .case import case, module_with

SHAPE = (2, 3, 4)
VIEWS = """{a}.transpose(0,-1) {a}.movedim(0,-1) {a}[...,1:] {a}[...,::2] {a}[0:1] {a}.unsqueeze(1)
    {a}.select(-1,0) {a}.chunk(2,-1)[-1] {a}.unbind(0)[0] {a}.detach() {a}.squeeze() {a}.view(-1)
    {a}.reshape(-1) {a}.reshape(2,-1) {a}.reshape(-1,3) {a}.flatten(1) {a}.flatten(0,1) {a}.ravel()
    {a}.contiguous() {a}.float() {a}.to(torch.float32) {a}.type_as({b}) {a}.expand(2,*{a}.shape)
    {a}.diagonal() {a}.unflatten(-1,(2,-1)) {a}.reshape_as({b}) torch.dropout({a},0.5,False)"""
COPIES = """{a}*2 {a}+{b} {a}.sin() {a}.clone() {a}.double() {a}.sum(0) torch.cat([{a}]) {a}.flip(0)
    {a}.repeat([1]*{a}.dim()) torch.nn.functional.pad({a},(0,0)) torch.zeros_like({a}) {a}**1
    {a}.roll(0,0) {a}.cumsum(0) {a}.softmax(-1) torch.where({a}>0,{a},{b})"""
UPDATES = """{a}.add_(1) {a}.mul_(-2) {a}.relu_() {a}.tanh_() {a}.zero_() {a}.fill_(3) {a}.neg_()
    {a}.add_({b}*1) {a}.mul_({b}*1) {a}.copy_({b}*1) {a}.clamp_(-0.5,0.5) {a}.sub_({b}.sum())
    {a}.masked_fill_({a}>0.3,2) {a}.index_put_([torch.tensor([0])],{b}.mean())"""
RESHAPES = "{a}.unsqueeze_(0) {a}.transpose_(0,-1)"


def run(lines, x):
    names = {"torch": torch, "v0": x * 1, "v1": x.transpose(0, 2) * 2}
    exec("\n".join(lines), names)
    return names


def results_of(program, x):
    lines, kept = program
    names = run(lines, x)
    return torch.cat([names[name].float().flatten() for name in kept])


def seed_for(y):
    return torch.arange(y.numel()) % 7 - 2.5


def is_valid(program):
    """Whether PyTorch runs it, backward too."""
    try:
        results_of(program, torch.randn(SHAPE, requires_grad=True)).sum().backward()
    except (RuntimeError, IndexError, TypeError):
        return False
    return True


def random_program(seed, length=10):
    choose = random.Random(seed)
    lines, names = [], ["v0", "v1"]
    while len(lines) < length:
        kind = choose.choices([VIEWS, COPIES, UPDATES, RESHAPES], [10, 3, 6, 0.5])[0]
        operands = {"a": choose.choice(names[-3:] + names), "b": choose.choice(names)}
        name = f"v{len(names)}"
        line = f"{name} = " + choose.choice(kind.split()).format(**operands)
        if kind is not RESHAPES and choose.random() < 0.2:
            line = "with torch.no_grad(): " + line
        program = ([*lines, line], [*names, name])
        if is_valid(program) and run(program[0], torch.ones(SHAPE))[name].numel() > 0:
            lines, names = program
    kept = [name for name in names if choose.random() < 0.4]
    return lines, kept if is_valid((lines, kept)) else names


def example():
    return (torch.arange(float(math.prod(SHAPE))) * 1.7).sin().reshape(SHAPE)


def expected():
    record = {}
    for i, program in enumerate(PROGRAMS):
        x = example().requires_grad_()
        y = results_of(program, x)
        (y * seed_for(y)).sum().backward()
        gradient = torch.zeros(SHAPE) if x.grad is None else x.grad
        record |= {f"output.{i}": y.detach(), f"grad.{i}": gradient}
    return record


# Each of these needs one rule that random programs seldom reach.
CHOSEN = [
    (["v2 = v1.sin()", "v2.permute(2,1,0).view(-1)[::5].zero_()"], ["v2"]),
    (["v2 = v1.clone()", "v2.reshape(-1).add_(1)"], ["v2"]),
    (["v2 = torch.nn.functional.pad(v0,(0,0))", "v0.add_(1)"], ["v0", "v2"]),
    (["v2 = torch.cat([v0])", "v2.add_(1)", "v2[0].neg_()"], ["v0", "v2"]),
    (["v2 = torch.dropout(v0[0],0.0,True)", "v2.add_(1)"], ["v0"]),
    (["with torch.no_grad(): v2 = v1.contiguous(); v3 = v0.float()"], ["v2", "v3"]),
]
PROGRAMS = CHOSEN + [random_program(seed) for seed in range(12)]


@case(*(example() for _ in PROGRAMS))
def random_programs(self, *xs):
    return [results_of(program, x) for program, x in zip(PROGRAMS, xs, strict=True)]


def write_case(path, program):
    def forward(self, x):
        return results_of(program, x * self.weight)

    model = module_with(forward, {"weight": torch.nn.Parameter(torch.ones(SHAPE))})
    torch.export.save(torch.export.export(model, (example(),)), f"{path}.pt2")
    y = model(example())
    (y * seed_for(y)).sum().backward()
    record = {"input.0": example(), "output.0": y.detach(), "seed.0": seed_for(y)}
    if model.weight.grad is not None and model.weight.grad.any():
        record["grad.weight"] = model.weight.grad
    save_file(record, f"{path}.safetensors")


if __name__ == "__main__":
    torch.set_num_threads(1)
    for seed in range(int(sys.argv[2]), int(sys.argv[3])):
        try:
            write_case(f"{sys.argv[1]}/{seed}", random_program(seed))
        except (RuntimeError, AssertionError, ValueError) as error:
            print(f"PyTorch cannot export program {seed}: {error}")

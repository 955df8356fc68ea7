"""Prints as JSON the median microseconds for one training step of a small model in PyTorch."""

import json
import statistics
import time

import torch

STEPS = 100


def main() -> None:
    layers = [part for _ in range(4) for part in (torch.nn.Linear(256, 256), torch.nn.ReLU())]
    model = torch.nn.Sequential(*layers).cuda()
    optimiser = torch.optim.SGD(model.parameters(), lr=0.01)
    batch = torch.randn(64, 256, device="cuda")
    times = []
    for _ in range(10):
        start = time.perf_counter()
        for _ in range(STEPS):
            optimiser.zero_grad()
            model(batch).square().mean().backward()
            optimiser.step()
        torch.cuda.synchronize()
        times.append((time.perf_counter() - start) / STEPS * 1e6)
    print(json.dumps({"A PyTorch training step": {"us": statistics.median(times[1:]), "wrong": 0}}))


if __name__ == "__main__":
    main()

"""A PyTorch training loop with convolutions, a side stream and a CUDA graph. It is correct."""

import torch
from torch import nn

torch.manual_seed(0)
model = nn.Sequential(
    nn.Conv2d(3, 16, 3), nn.BatchNorm2d(16), nn.ReLU(), nn.Dropout(), nn.Flatten(),
    nn.Linear(16 * 14 * 14, 10),
).cuda()
optimiser = torch.optim.Adam(model.parameters(), capturable=True)
images = torch.randn(32, 3, 16, 16, device="cuda")
labels = torch.randint(10, (32,), device="cuda")


def step():
    optimiser.zero_grad()
    with torch.autocast("cuda", torch.bfloat16, cache_enabled=False):
        loss = nn.functional.cross_entropy(model(images), labels)
    loss.backward()
    optimiser.step()
    return loss.detach()


side = torch.cuda.Stream()
side.wait_stream(torch.cuda.current_stream())
with torch.cuda.stream(side):
    losses = [step() for _ in range(20)]
torch.cuda.current_stream().wait_stream(side)

graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    last = step()
for _ in range(20):
    graph.replay()
assert last.item() < losses[0].item()

"""NVIDIA's libraries, some of which use constants, through PyTorch on two streams. It is correct."""

import torch

for stream in (torch.cuda.Stream(), torch.cuda.Stream()):
    with torch.cuda.stream(stream):
        x = torch.randn(200, 200, device="cuda")
        torch.fft.rfft2(x)
        torch.fft.fft(x.double(), n=1009)
        torch.linalg.svd(x)
        torch.linalg.inv(x)
        x.relu().to_sparse_csr() @ x
        x.sort()
        torch.poisson(x.abs())
        torch.nn.LSTM(200, 32).cuda()(x)[0].sum().backward()
        heads = x.half().view(1, 25, 25, 64)
        torch.nn.functional.scaled_dot_product_attention(heads, heads, heads)
torch.cuda.synchronize()

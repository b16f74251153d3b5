"""The BLA network in PyTorch, as a peer."""

import torch
from torch import nn


class TorchBla(nn.Module):
    """With PyTorch's fused LSTM kernels, and the convolution as the faster Linear."""

    def __init__(self, activity, dynamic, static):
        super().__init__()

        def path(width):
            return nn.Sequential(nn.Linear(width, 30), nn.ReLU(), nn.Linear(30, 15), nn.ReLU())

        self.summary = nn.Linear(activity, 14)
        self.cells = nn.ModuleList(
            nn.LSTM(n + 1, m, batch_first=True) for n, m in [(14, 30), (30, 15)]
        )
        self.dynamic, self.static, self.fusion = path(dynamic), path(static), path(45)
        self.output = nn.Linear(15, 1)

    def forward(self, activity, status, dynamic, static):
        x, steps = self.summary(activity), dynamic.shape[1]
        for cell in self.cells:
            x = cell(torch.cat([x, status[..., None]], 2))[0]
        paths = [
            x[:, -steps:],
            self.dynamic(dynamic),
            self.static(static)[:, None].expand(-1, steps, -1),
        ]
        return self.output(self.fusion(torch.cat(paths, 2)))[..., 0]

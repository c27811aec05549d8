"""The narrow number types that this machine computes with faster than with float32."""

import torch
from torch import Tensor, nn

_LARGEST_BYTE = 127


def has_bfloat16(device: torch.device) -> bool:
    """In hardware: emulated, it is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    features = torch.cpu.get_capabilities()
    return device.type == "cpu" and any(map(features.get, ("amx_bf16", "avx512_bf16", "bf16")))


def has_int8(device: torch.device) -> bool:
    """Torch multiplies bytes quickly only with these instructions."""
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_vnni"))


def mixed_precision(device: torch.device, *, enabled: bool = True) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=enabled and has_bfloat16(device))


def _as_bytes(rows: Tensor) -> tuple[Tensor, Tensor]:
    least, most = rows.amin(1, keepdim=True), rows.amax(1, keepdim=True)
    scales = torch.maximum(-least, most).clamp_(min=1e-12) / _LARGEST_BYTE
    return (rows * scales.reciprocal()).round_().to(torch.int8), scales


class _ByteLinear(nn.Module):
    """Each token has a scale of its own. Torch's dynamic quantisation shares one across the batch, so a
    text's labels would depend on its neighbours.
    """

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        weights, scales = _as_bytes(linear.weight.detach())
        self._weights, self._scales = weights.T.contiguous(), scales.T
        self._bias = torch.zeros(()) if linear.bias is None else linear.bias.detach()

    def forward(self, inputs: Tensor) -> Tensor:
        rows, scales = _as_bytes(inputs.flatten(0, -2))
        products = torch._int_mm(rows, self._weights).float().mul_(scales)
        return torch.addcmul(self._bias, products, self._scales, out=products).unflatten(0, inputs.shape[:-1])


def quantise(network: nn.Module) -> None:
    """Make its linear layers compute in bytes, for inference."""
    for parent in list(network.modules()):
        for name, child in parent.named_children():
            if type(child) is nn.Linear:
                setattr(parent, name, _ByteLinear(child))

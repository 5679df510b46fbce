"""What is refused when an encoder is loaded, on stand-ins for PyTorch and transformers."""

import re
import sys
from contextlib import nullcontext
from unittest.mock import MagicMock

import numpy as np
import pytest

import timevec as tv


class Tokenizer:
    all_special_ids, model_max_length, pad_token_id = (0,), 512, 0

    def __init__(self, offsets):
        self.offsets = offsets

    def __len__(self):
        return 100

    def get_added_vocab(self):
        return {}

    def encode(self, text, **_):
        return [len(word) for word in text.split()]

    def __call__(self, texts, return_offsets_mapping=False, **_):
        if isinstance(texts, str):
            return {"input_ids": [0, 1, 0], "special_tokens_mask": [1, 0, 1]}
        if return_offsets_mapping and self.offsets == "refused":
            raise NotImplementedError
        offsets = [[word.span() for word in re.finditer(r"\S+", text)] for text in texts]
        return {"input_ids": list(map(self.encode, texts))} | ({"offset_mapping": offsets} if self.offsets else {})


@pytest.fixture
def load(monkeypatch):
    def load(offsets=True, is_decoder=False, **options):
        def run(input_ids, attention_mask):
            seen = input_ids.cumsum(axis=1) if is_decoder else input_ids.sum(axis=1, keepdims=True) + 0 * input_ids
            output = MagicMock()
            output.last_hidden_state.float().cpu().numpy.return_value = np.stack([input_ids, seen], axis=2)
            return output

        def zeros(size, device):
            if device.type != "cpu":
                raise AssertionError("Torch not compiled with CUDA enabled")
            return MagicMock()

        torch = MagicMock(zeros=zeros, inference_mode=nullcontext, device=lambda name: MagicMock(type=name))
        torch.as_tensor = lambda array, device: array
        torch.cuda.is_available.return_value = torch.backends.mps.is_available.return_value = False
        library, model = MagicMock(), MagicMock(side_effect=run)
        model.to().eval.return_value, model.config.hidden_size = model, 2
        library.AutoConfig.from_pretrained.return_value = MagicMock(num_hidden_layers=6, is_encoder_decoder=False)
        library.AutoTokenizer.from_pretrained.return_value = Tokenizer(offsets)
        library.AutoModel.from_pretrained.return_value = model, {"missing_keys": []}
        for name, module in {"torch": torch, "transformers": library, "transformers.utils": library.utils}.items():
            monkeypatch.setitem(sys.modules, name, module)
        return tv.TransformerEncoder("stand-in", **options)

    return load


def test_a_model_that_reads_both_ways_loads_and_marks_need_no_offsets(load):
    assert load()(["a bank lends"], [(2, 6)]).tolist() == [[4, 10]]
    assert load(offsets=False, marked=True).marked


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"is_decoder": True}, "nothing to the right"),
        ({"offsets": False}, "fast tokeniser"),
        ({"offsets": "refused"}, "fast tokeniser"),
        ({"device": "cuda"}, "such as 'cpu', got 'cuda': Torch not compiled"),
    ],
)
def test_what_cannot_work_is_refused_at_load(load, options, message):
    with pytest.raises(ValueError, match=message):
        load(**options)

"""An encoder made of a pretrained Hugging Face model. PyTorch and transformers are imported only here, on first use."""

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from timevec.support import checks
from timevec.support.array_file import FilePath
from timevec.support.progress import progress_bar

_MARKS = ("<t>", "</t>")
_MOST_PIECES = 128  # what XL-LEXEME was trained with; a word's sense is settled well within it
_PIECES_A_BATCH = {"cpu": 1024, "gpu": 16384}
_PROBES = ["the bank of the river", "the bank raised its rates by 2%, to 5%."]
_ROUNDING = 0.005  # of a vector's length, in bfloat16
_NO_EXTRA = "a pretrained encoder needs PyTorch and transformers: run pip install '.[contextual]' in timevec's folder"


class TransformerEncoder:
    """Gives each use of a word a vector from a pretrained model. It needs the extra ``contextual``.

    ``encoder="name"`` makes one with the defaults. Make it yourself to change them, or to load it once for many calls.
    Code that comes with a model is never run. A model that reads only from left to right is refused.

    Parameters
    ----------
    name : str or path
        A model on the Hugging Face Hub, or a folder that holds one.
    layer : int, optional
        Whose output to take, counted from 1; later layers are not run. By default it is two thirds of the way up, where
        a masked language model tells senses apart best, or the last layer if ``marked``.
    marked : bool, optional
        Whether to put ``<t>`` and ``</t>`` around the word and average the whole sentence, as XL-LEXEME was trained
        to. Otherwise the word's own pieces are averaged. By default, whether the model is XL-LEXEME or has such tokens.
    device : str, optional
        Such as "cpu" or "cuda:1". By default, a GPU if there is one.
    progress : bool
        Whether a long job shows a progress bar.
    """

    def __init__(
        self,
        name: FilePath,
        *,
        layer: int | None = None,
        marked: bool | None = None,
        device: str | None = None,
        progress: bool = True,
    ) -> None:
        checks.one_of("marked", marked, (None, True, False))
        try:
            import torch  # noqa: F401 (transformers imports without it)
            from transformers import AutoConfig, AutoModel, AutoTokenizer
        except ImportError:
            raise ImportError(_NO_EXTRA) from None
        self.name, self.progress = os.path.expanduser(name), progress  # noqa: PTH111 (a Hub name is not a path)
        self.device = _usable_device(device)
        config = _load(AutoConfig, self.name)
        self._tokenizer = _load(AutoTokenizer, self.name)
        if len(self._tokenizer) <= len(self._tokenizer.all_special_ids):  # made up, where the files are missing
            raise ValueError(f"cannot load the encoder {self.name!r}: it has no tokeniser; save that beside the model")
        if marked is None:
            marked = "xl-lexeme" in self.name.lower() or set(_MARKS) <= self._tokenizer.get_added_vocab().keys()
        depth = config.num_hidden_layers
        usual = depth if marked else max(round(2 * depth / 3), 1)
        self.marked, self.layer = marked, usual if layer is None else checks.whole_number("layer", layer, 1, depth)
        split = {}
        with suppress(NotImplementedError, ValueError):  # some tokenisers refuse, and others ignore the request
            split = self._split(_PROBES, return_offsets_mapping=True)
        if not marked and "offset_mapping" not in split:
            raise ValueError(
                f"cannot use the encoder {self.name!r}: its tokeniser does not say where in a text each piece lies, so"
                " the word cannot be found; choose a model with a fast tokeniser (a file tokenizer.json)"
            )
        probe = self._tokenizer("a", return_special_tokens_mask=True)
        own = np.flatnonzero(np.logical_not(probe["special_tokens_mask"]))
        self._ends = probe["input_ids"][: own[0]], probe["input_ids"][own[-1] + 1 :]  # what the model expects there
        config.num_hidden_layers = self.layer
        precision = _fastest_type(self.device.type)
        model, report = _load(AutoModel, self.name, config=config, dtype=precision, output_loading_info=True)
        if missing := sorted(key for key in report["missing_keys"] if not key.startswith(("pooler", "decoder"))):
            raise ValueError(f"cannot load the encoder {self.name!r}: it lacks weights such as {missing[0]}")
        self._model = (model.get_encoder() if config.is_encoder_decoder else model).to(self.device).eval()
        # No setting tells this of every kind of model, so it is tried.
        first, second = self(_PROBES, [(4, 8)] * 2)
        if np.linalg.norm(first - second) <= _ROUNDING * np.linalg.norm(first):
            raise ValueError(
                f"cannot use the encoder {self.name!r}: it sees nothing to the right of a word, as decoders such as GPT"
                " do not, and so would mix up senses; choose a model that reads both ways, such as BERT or XLM-RoBERTa"
            )

    def __call__(self, texts: Sequence[str], spans: Sequence[tuple[int, int]]) -> np.ndarray:
        """Return a vector for the word at ``text[start:end]`` in each text: float32 of shape (texts, dimensions)."""
        inputs = [self._input(text, *span) for text, span in zip(texts, spans, strict=True)]
        vectors = np.zeros((len(inputs), self._model.config.hidden_size), np.float32)
        # Like lengths go together, so that little is padding. The longest go first, to run out of memory early.
        order = np.argsort([-len(pieces) for pieces, _ in inputs], kind="stable")
        most = _PIECES_A_BATCH["cpu" if self.device.type == "cpu" else "gpu"]
        with progress_bar("Encoding", "uses", total=len(inputs), delay=2, shown=self.progress) as progress:
            while len(order):
                batch, order = np.split(order, [most // max(len(inputs[order[0]][0]), 1)])
                vectors[batch] = self._run([inputs[i] for i in batch])
                progress.update(len(batch))
        return vectors

    def __repr__(self) -> str:
        return f"TransformerEncoder({self.name!r}, layer={self.layer}, marked={self.marked}, device='{self.device}')"

    def _input(self, text: str, start: int, end: int) -> tuple[list[int], slice]:
        """Return the pieces around the word that the model has room for, and those whose vectors are averaged."""
        if self.marked:
            left, word, right = self._split([text[:start], text[start:end], text[end:]])["input_ids"]
            before, after = (self._tokenizer.encode(mark, add_special_tokens=False) for mark in _MARKS)
            pieces = [*left, *before, *word, *after, *right]
            first, last = len(left), len(pieces) - len(right)
        else:
            split = self._split([text], return_offsets_mapping=True)
            pieces, offsets = split["input_ids"][0], split["offset_mapping"][0]
            first, last = sum(to <= start for _, to in offsets), sum(at < end for at, _ in offsets)
            # A tokeniser drops some characters, and so may leave a word no piece: then its sentence stands for it.
            first, last = (first, last) if first < last else (0, len(pieces))
        opening, closing = self._ends
        room = min(_MOST_PIECES, self._tokenizer.model_max_length) - len(opening) - len(closing)
        cut = max(min(first - max(room - (last - first), 0) // 2, len(pieces) - room), 0)
        pooled = slice(None) if self.marked else slice(first - cut + len(opening), last - cut + len(opening))
        return [*opening, *pieces[cut : cut + room], *closing], pooled

    def _split(self, texts: list[str], **options: bool) -> Any:
        return self._tokenizer(texts, add_special_tokens=False, split_special_tokens=True, verbose=False, **options)

    def _run(self, batch: list[tuple[list[int], slice]]) -> list[np.ndarray]:
        import torch

        pieces = np.full((len(batch), len(batch[0][0])), self._tokenizer.pad_token_id or 0)
        present = np.zeros_like(pieces)
        for row, (own, _) in enumerate(batch):
            pieces[row, : len(own)], present[row, : len(own)] = own, 1
        with torch.inference_mode():
            ids, mask = (torch.as_tensor(array, device=self.device) for array in (pieces, present))
            states = self._model(input_ids=ids, attention_mask=mask).last_hidden_state.float().cpu().numpy()
        return [own[: len(pieces)][pooled].mean(axis=0) for own, (pieces, pooled) in zip(states, batch, strict=True)]


def _load(part: Any, name: str, **options: Any) -> Any:
    """Load quietly: the library would list the layers that are left out on purpose as if they were a fault."""
    from transformers.utils import logging

    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    try:
        return part.from_pretrained(name, trust_remote_code=False, **options)
    except (OSError, ValueError) as error:
        if "trust_remote_code" in str(error):
            raise ValueError(f"the encoder {name!r} needs code of its own, which timevec never runs") from None
        raise ValueError(f"cannot load the encoder {name!r}: {str(error).splitlines()[0]}") from error
    finally:
        logging.set_verbosity(verbosity)


def _usable_device(name: str | None) -> Any:
    """Return the device, or refuse it before a model is downloaded for it."""
    import torch

    gpu = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else None
    try:
        device = torch.device(name or gpu or "cpu")
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError, TypeError) as error:  # by the kind of device and the build
        reason, usable = str(error).strip().partition("\n")[0], gpu or "cpu"
        raise ValueError(f"device must be one that is here, such as {usable!r}, got {name!r}: {reason}") from error
    return device


def _fastest_type(device: str) -> Any:
    """Return bfloat16 where the hardware has it: four times as fast, for vectors at a cosine of 0.999 to the exact."""
    import torch

    capabilities: Any = getattr(torch.cpu, "get_capabilities", dict)()  # older releases cannot say
    on_gpu = device == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.bfloat16 if on_gpu or (device == "cpu" and capabilities.get("avx512_bf16")) else torch.float32

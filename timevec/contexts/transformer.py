"""An encoder made of a pretrained Hugging Face model. PyTorch and transformers are imported only here, on first use."""

import os
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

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


class _Input(NamedTuple):
    """A text as the model reads it, and the run of its word pieces whose vectors are averaged."""

    pieces: list[int]
    start: int
    end: int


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
        if not marked and not self._gives_offsets():
            raise ValueError(
                f"cannot use the encoder {self.name!r}: its tokeniser does not say where in a text each piece lies, so"
                " the word cannot be found; choose a model with a fast tokeniser (a file tokenizer.json)"
            )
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
        inputs = list(self._inputs(texts, spans)) if len(texts) else []
        vectors = np.zeros((len(inputs), self._model.config.hidden_size), np.float32)
        with progress_bar("Encoding", "uses", total=len(inputs), delay=2, shown=self.progress) as progress:
            for batch in self._batches(inputs):
                vectors[batch] = self._run([inputs[i] for i in batch])
                progress.update(len(batch))
        return vectors

    def __repr__(self) -> str:
        return f"TransformerEncoder({self.name!r}, layer={self.layer}, marked={self.marked}, device='{self.device}')"

    def _gives_offsets(self) -> bool:
        try:
            return "offset_mapping" in self._split(_PROBES, return_offsets_mapping=True)
        except (NotImplementedError, ValueError):  # some tokenisers refuse, and others ignore the request
            return False

    def _inputs(self, texts: Sequence[str], spans: Sequence[tuple[int, int]]) -> Iterator[_Input]:
        """Cut each text down to the pieces around its word, and add those that the model expects at either end."""
        probe = self._tokenizer("a", return_special_tokens_mask=True)
        own = np.flatnonzero(np.logical_not(probe["special_tokens_mask"]))
        opening, closing = probe["input_ids"][: own[0]], probe["input_ids"][own[-1] + 1 :]
        room = min(_MOST_PIECES, self._tokenizer.model_max_length) - len(opening) - len(closing)
        for pieces, start, end in (self._with_marks if self.marked else self._without_marks)(texts, spans):
            first = max(min(start - max(room - (end - start), 0) // 2, len(pieces) - room), 0)
            kept = [*opening, *pieces[first : first + room], *closing]
            shift = len(opening) - first
            yield _Input(kept, 0, len(kept)) if self.marked else _Input(kept, start + shift, end + shift)

    def _without_marks(self, texts: Sequence[str], spans: Sequence[tuple[int, int]]) -> Iterator[_Input]:
        split = self._split(texts, return_offsets_mapping=True)
        for pieces, offsets, (start, end) in zip(split["input_ids"], split["offset_mapping"], spans, strict=True):
            first = sum(after <= start for _, after in offsets)
            last = sum(before < end for before, _ in offsets)
            # A tokeniser drops some characters, and so may leave a word no piece: then its sentence stands for it.
            yield _Input(pieces, first, last) if first < last else _Input(pieces, 0, len(pieces))

    def _with_marks(self, texts: Sequence[str], spans: Sequence[tuple[int, int]]) -> Iterator[_Input]:
        opening, closing = (self._tokenizer.encode(mark, add_special_tokens=False) for mark in _MARKS)
        for text, (start, end) in zip(texts, spans, strict=True):
            left, word, right = self._split([text[:start], text[start:end], text[end:]])["input_ids"]
            word = [*opening, *word, *closing]
            yield _Input([*left, *word, *right], len(left), len(left) + len(word))

    def _split(self, texts: Sequence[str], **options: bool) -> Any:
        return self._tokenizer(
            list(texts), add_special_tokens=False, split_special_tokens=True, verbose=False, **options
        )

    def _batches(self, inputs: list[_Input]) -> Iterator[list[int]]:
        """Group inputs of like length, so that little is padding. The longest go first, to run out of memory early."""
        order = sorted(range(len(inputs)), key=lambda i: -len(inputs[i].pieces))
        most, done = _PIECES_A_BATCH["cpu" if self.device.type == "cpu" else "gpu"], 0
        while done < len(order):
            size = most // max(len(inputs[order[done]].pieces), 1)
            yield order[done : done + size]
            done += size

    def _run(self, batch: list[_Input]) -> np.ndarray:
        import torch

        pieces = np.full((len(batch), len(batch[0].pieces)), self._tokenizer.pad_token_id or 0)
        present, pooled = np.zeros(pieces.shape, np.int64), np.zeros(pieces.shape, np.float32)
        for row, (own, start, end) in enumerate(batch):
            pieces[row, : len(own)], present[row, : len(own)], pooled[row, start : min(end, len(own))] = own, 1, 1
        with torch.inference_mode():
            ids, mask = (torch.as_tensor(array, device=self.device) for array in (pieces, present))
            states = self._model(input_ids=ids, attention_mask=mask).last_hidden_state.float().cpu().numpy()
        return np.einsum("bp,bpd->bd", pooled / pooled.sum(axis=1, keepdims=True), states)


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
        reason = str(error).strip().partition("\n")[0]
        raise ValueError(
            f"device must be one that this machine has, such as {gpu or 'cpu'!r}, got {name!r}: {reason}"
        ) from error
    return device


def _fastest_type(device: str) -> Any:
    """Return bfloat16 where the hardware has it: four times as fast, for vectors at a cosine of 0.999 to the exact."""
    import torch

    if device == "cuda":
        has_it = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        capabilities: Any = getattr(torch.cpu, "get_capabilities", dict)()  # older releases cannot say
        has_it = device == "cpu" and capabilities.get("avx512_bf16")
    return torch.bfloat16 if has_it else torch.float32

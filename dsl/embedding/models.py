"""Finds a model's files, in a folder or on the Hugging Face Hub. No code of a model's is ever run."""

import hashlib
import re
from collections.abc import Callable, Collection
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from ..errors import InputError, input_error
from ..io.cache import Shelf
from ..io.extras import needs
from .recipe import MODULES, SAFETENSORS, Fetch, Recipe, json_in, read_recipe

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

TOKENIZER, _CONFIG = "tokenizer.json", "config.json"
_WEIGHTS = ("onnx/model.onnx", "model.onnx", SAFETENSORS)  # the first that a model has
_SUITABLE = f"give a sentence-embedding model with a {TOKENIZER}, such as {ENGLISH}"
# The E5 models were trained with this before every text, which only their name and their README tell.
_E5_NAME, _E5_README, _E5_PROMPT = re.compile(r"(?i)\be5\b(?!.*instruct)"), b'should start with "query: "', "query: "


class ModelFiles(NamedTuple):
    name: str
    folder: Path
    weights: list[str]
    """The transformer's file, and then any in which an ONNX graph keeps its tensors."""
    config: dict[str, Any]
    recipe: Recipe

    def digest(self) -> str:
        whole = hashlib.sha256(repr((self.config, self.recipe)).encode())
        for name in (*self.weights, TOKENIZER, *(layer.file for layer in self.recipe.layers if layer.file)):
            with (self.folder / name).open("rb") as file:
                whole.update(hashlib.file_digest(file, "sha256").digest())
        return whole.hexdigest()[:24]


def default_model(language: str) -> str:
    return ENGLISH if language == "english" else MULTILINGUAL


def find_model(name: str, say: Callable[[str], None]) -> ModelFiles:
    """A model that was once downloaded is used as it is, without the network. Raises InputError."""
    if (folder := Path(name).expanduser()).is_dir():
        return _in_folder(name, folder)
    hub, shelf = needs("huggingface_hub", "teacher"), Shelf("models")
    try:
        known = hub.try_to_load_from_cache(name, TOKENIZER)
    except hub.errors.HFValidationError:
        raise unsuitable(name, "this is neither a folder nor a model's name") from None
    # Other programs share the Hub's cache, and may have fetched only some of a model's files.
    cached, key = Path(known).parent if isinstance(known, str) else None, hashlib.sha256(name.encode()).hexdigest()
    if cached and (fetched := shelf.get(key)) and all((cached / each).is_file() for each in fetched):
        return _in_folder(name, cached)
    try:
        files, fetched = _download(hub, name, say)
    except InputError:
        raise
    except Exception as error:  # the errors of the Hub, and of the HTTP library that it uses, have no common base
        tells_steps = cached and ((cached / MODULES).is_file() or name in (ENGLISH, MULTILINGUAL))
        if cached and tells_steps and any((cached / each).is_file() for each in _WEIGHTS):
            return _in_folder(name, cached)
        reason = str(error).strip().partition("\n")[0] or type(error).__name__
        fix = f"check the name and the network; or give --teacher a folder that `hf download {name}` made elsewhere"
        raise input_error("teacher", f"this model could not be downloaded: {reason}", name, fix=fix) from None
    shelf.put(key, fetched)
    return files


def _in_folder(name: str, folder: Path) -> ModelFiles:
    def has(file: str) -> bool:
        return (folder / file).is_file()

    return _gather(name, has, lambda file: folder / file if has(file) else None)


def _download(hub: Any, name: str, say: Callable[[str], None]) -> tuple[ModelFiles, list[str]]:
    """Also gives the names of all the files that it needed."""
    about, fetched = hub.model_info(name, files_metadata=True, timeout=30), list[str]()
    sizes = {each.rfilename: each.size or 0 for each in about.siblings}

    def fetch(file: str) -> Path | None:
        if file not in sizes:
            return None
        if file in _WEIGHTS and not isinstance(hub.try_to_load_from_cache(name, file), str):
            megabytes = sum(size for each, size in sizes.items() if each.startswith(file)) / 1e6
            size = f", {megabytes:,.0f} MB," if megabytes >= 1 else ""  # a mirror may not tell
            say(f"Downloading the teacher {name}{size} from {hub.constants.ENDPOINT}. No document is sent there.")
        fetched.append(file)
        return Path(hub.hf_hub_download(name, file))

    return _gather(name, sizes.__contains__, fetch), fetched


def _gather(name: str, has: Callable[[str], bool], fetch: Fetch) -> ModelFiles:
    """All that can be refused by the model's small files is refused before its weights are fetched."""
    if not has(TOKENIZER):
        raise unsuitable(name, f"this model has no {TOKENIZER}")
    if not (weights := next(filter(has, _WEIGHTS), None)):
        raise unsuitable(name, f"this model has none of {', '.join(_WEIGHTS)}")
    readme = fetch("README.md")
    is_e5 = _E5_NAME.search(Path(name).name) or (readme and _E5_README in readme.read_bytes())
    try:
        config, recipe = dict(json_in(fetch, _CONFIG)), read_recipe(fetch, _E5_PROMPT if is_e5 else "")
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        raise unsuitable(name, f"this model cannot be followed: {error}") from None
    kind = config.get("model_type"), config.get("hidden_act"), config.get("position_embedding_type", "absolute")
    if weights == SAFETENSORS and kind != ("bert", "gelu", "absolute"):
        raise unsuitable(name, "this model is no BERT, and has no export to ONNX")
    layers = [layer.file for layer in recipe.layers if layer.file]
    _refuse_missing(name, has, layers)
    tokenizer, graph = fetch(TOKENIZER), fetch(weights)
    assert tokenizer and graph
    tensors = [] if weights == SAFETENSORS else _tensor_files(name, graph, PurePosixPath(weights).parent)
    _refuse_missing(name, has, tensors)
    for file in (*layers, *tensors):
        fetch(file)
    return ModelFiles(name, tokenizer.parent, [weights, *tensors], config, recipe)


def _refuse_missing(name: str, has: Callable[[str], bool], files: Collection[str]) -> None:
    for file in files:
        if Path(file).is_absolute() or ".." in Path(file).parts or not has(file):
            raise unsuitable(name, f"this model has no {file}")


def _tensor_files(name: str, graph: Path, folder: PurePosixPath) -> list[str]:
    from google.protobuf.message import DecodeError

    try:
        model = needs("onnx", "teacher").load(graph, load_external_data=False).graph
    except DecodeError as error:
        raise unsuitable(name, f"this model cannot be run: {error}") from None
    tensors = [*model.initializer, *(attribute.t for node in model.node for attribute in node.attribute)]
    places = {each.value for tensor in tensors for each in tensor.external_data if each.key == "location"}
    return sorted(str(folder / place) for place in places)


def unsuitable(name: str, message: str) -> InputError:
    return input_error("teacher", message, name, fix=_SUITABLE)

"""Reading a model folder's two files, and nothing else."""

from pathlib import Path
from typing import TypeVar

import msgspec
import onnxruntime

from recorder.errors import InputError

NETWORK_FILE, CARD_FILE = "model.onnx", "model.json"
MAX_MODEL_BYTES = 256 * 2**20

Card = TypeVar("Card")


class _Header(msgspec.Struct):
    format: str
    version: int


def read_model_file(path: Path) -> bytes:
    if not path.is_file():
        raise InputError(f"{path} does not exist. A model is a folder with {NETWORK_FILE} and {CARD_FILE}.")
    if path.resolve().parent != path.parent.resolve():
        raise InputError(f"{path} is a link that leads out of the model's folder. Copy the file itself there.")
    if path.stat().st_size > MAX_MODEL_BYTES:
        raise InputError(f"{path} is past the limit of {MAX_MODEL_BYTES >> 20} MB.")
    return path.read_bytes()


def read_card(folder: Path, card_type: type[Card], format_name: str, newest_version: int) -> Card:
    path = folder / CARD_FILE
    try:
        text = read_model_file(path).decode("utf-8-sig")
        header = msgspec.json.decode(text, type=_Header)
        if header.format != format_name:
            raise InputError(f"{path} describes a {header.format}, but a {format_name} is needed here.")
        if header.version > newest_version:
            raise InputError(f"{path} was written by a newer smglive. Upgrade smglive to use it.")
        return msgspec.json.decode(text, type=card_type)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path} does not describe a {format_name}: {error}.") from error


def card_bytes(card: object) -> bytes:
    """Return a card as JSON with a line for each field, which keeps the long lists from burying the rest."""
    fields = (
        b"  %s: %s" % (msgspec.json.encode(k), msgspec.json.encode(v)) for k, v in msgspec.to_builtins(card).items()
    )
    return b"{\n" + b",\n".join(fields) + b"\n}\n"


def open_session(network: bytes, path: Path) -> onnxruntime.InferenceSession:
    """Load a network, optimised and on one thread. `path` only names the file in messages."""
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    # ONNX lets weights lie in other files, looked up under this folder. Under a plain file there are none.
    options.add_session_config_entry("session.model_external_initializers_file_folder_path", __file__)
    try:
        return onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors share no base class.
        raise InputError(f"{path} is not a whole, self-contained ONNX network: {error}") from error

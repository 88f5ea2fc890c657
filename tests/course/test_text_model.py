"""The text chapter's own cell loads only the right model, and works offline once it is cached."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from books import REPOSITORY, run

from shapbook.source import toc
from shapbook.source.loading import load_page

if "book/text" not in toc.page_names(toc.read_toc(REPOSITORY)) and not find_spec("onnxruntime"):
    pytest.skip("The book is built without its chapter on text.", allow_module_level=True)

[CELL] = [step.code for step in load_page(REPOSITORY, "book/text").steps if "SHA256" in step.code]
MODEL = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
FILES = ["tokenizer.json", "onnx/model.onnx"]
NO_NETWORK = """
import os, sys

def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        print("The cell used the network.", flush=True)
        os._exit(3)  # an exception could be caught

sys.addaudithook(refuse)
"""


def run_cell(home, offline=True, after=""):
    env = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    env |= {"HF_HOME": str(home), "HF_HUB_CACHE": str(home / "hub")}
    env |= {"HF_HUB_OFFLINE": str(int(offline)), "HOME": str(home), "XDG_CACHE_HOME": str(home)}
    env.pop("ORT_DISABLE_TELEMETRY", None)
    return run(sys.executable, "-c", f"{NO_NETWORK}\n{CELL}\n{after}", env=env)


def place(home, name, content):
    path = home / "hub" / f"models--{MODEL.replace('/', '--')}" / "snapshots" / REVISION / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


@pytest.fixture(scope="module")
def genuine():
    from huggingface_hub import try_to_load_from_cache

    paths = {name: try_to_load_from_cache(MODEL, name, revision=REVISION) for name in FILES}
    if not all(isinstance(path, str) for path in paths.values()):
        pytest.skip("The model is not cached. Run `make` first.")
    return {name: Path(path).read_bytes() for name, path in paths.items()}


def assert_says_what_to_do(outcome, name):
    assert outcome.status == 1
    message = outcome.text.splitlines()[-1]
    assert f"{name} of the model {MODEL} is not in the Hugging Face cache" in message
    assert 'without this chapter, delete the line "- file: book/text" from _toc.yml' in message


def test_no_network_and_no_cache_names_the_file_and_the_way_out(tmp_path):
    assert_says_what_to_do(run_cell(tmp_path), "tokenizer.json")


def test_half_a_cache_names_the_other_half(tmp_path, genuine):
    place(tmp_path, "tokenizer.json", genuine["tokenizer.json"])
    assert_says_what_to_do(run_cell(tmp_path), "onnx/model.onnx")


@pytest.mark.parametrize("damaged", FILES)
def test_a_wrong_checksum_is_refused(tmp_path, genuine, damaged):
    place(tmp_path, "tokenizer.json", genuine["tokenizer.json"])
    path = place(tmp_path, damaged, genuine[damaged] + b" ")
    outcome = run_cell(tmp_path)
    assert outcome.status == 1
    message = outcome.text.splitlines()[-1]
    assert f"{damaged} of the model {MODEL} has the wrong SHA-256 checksum" in message
    assert f"Delete {path.resolve()}" in message


def test_a_cached_model_loads_silently_with_no_network_and_no_telemetry(tmp_path, genuine):
    for name, content in genuine.items():
        place(tmp_path, name, content)
    outcome = run_cell(tmp_path, offline=False, after="print(len(tokenizer.encode('dog').ids))")
    assert (outcome.status, outcome.text) == (0, "3\n")
    # Python cannot see onnxruntime's own connections, but its telemetry leaves a folder behind.
    assert [path.name for path in tmp_path.iterdir()] == ["hub"]

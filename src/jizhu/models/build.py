"""Turning a published model into the files that `Network` runs.

Run as `python -m jizhu.models.build MODEL ROLE`, in a process of its own. Progress goes to stderr.
On failure, stdout holds the message for the user.
"""

import shutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import cast

import numpy as np
from filelock import FileLock, Timeout
from tqdm import tqdm

from jizhu.errors import Unavailable
from jizhu.models import architectures, cache
from jizhu.models.checkpoint import Checkpoint
from jizhu.models.download import HubSilent
from jizhu.models.graph import Graph
from jizhu.models.network import Floats, Network, agree
from jizhu.translation import tr

_QUESTION = "发布窗口改到什么时候了?"
_SAMPLES = [
    "好",
    _QUESTION,
    "发布窗口从周二上午改到周四晚上八点,回滚方案不变。",
    "The release window moved to Thursday evening.",
    "- W @飞书API: 图片要先上传再引用,`image_key` 24 小时后失效",
    "| web-02 | 10.0.3.17:8080 | nginx 1.27 | restarted 2026-03-04 |",
    "Mia prefers short answers, and never wants a post published without her approval.",
    # Longer than a local attention window.
    " ".join(f"Step {n}: 检查第 {n} 台机器的备份, then note the result in the log." for n in range(8)),
]


def build(model: str, role: cache.Role) -> None:
    folder = cache.folder_for(model)
    folder.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder.with_name(f"{folder.name}.lock"))
    try:
        held = lock.acquire(timeout=0)
    except Timeout:
        print(tr("Waiting for another process that is fetching {model}", model=model), file=sys.stderr)
        held = lock.acquire()
    with held:
        if cache.find(model):  # another process built it while we waited
            return
        checkpoint = Checkpoint(model, role)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        try:
            cache.publish(_fill(folder, model, role, checkpoint))
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise


def write_graph(folder: Path, checkpoint: Checkpoint, role: cache.Role, precision: cache.Precision) -> None:
    hidden = checkpoint.config["hidden_size"]
    with (folder / f"{precision}.weights").open("wb") as weights:
        graph = Graph(precision, weights)
        state = architectures.first_token_state(graph, checkpoint)
        if role == "encoder":
            output, width = architectures.unit_vector(graph, state), hidden
        elif role == "judge":
            output, width = architectures.contradiction_odds(graph, checkpoint, state), 1
        else:
            output, width = architectures.relevance_logit(graph, checkpoint, state), 1
    graph.save(folder / f"{precision}.onnx", output, hidden, width)


def _fill(folder: Path, model: str, role: cache.Role, checkpoint: Checkpoint) -> cache.Build:
    stamp = cache.source_stamp(model)
    with tqdm(
        desc=tr("Preparing {name}", name=Path(model).name), total=4, bar_format="{l_bar}{bar}| {elapsed}"
    ) as bar:
        checkpoint.save_vocabulary(folder)
        bar.update()
        checkpoint.save_word_table(folder)
        bar.update()
        precision = _write_fastest_faithful_graph(folder, checkpoint, role)
        bar.update()
        probe_output = Network(folder, precision).probe().tolist()
        files = {path.name: (path.stat().st_size, cache.checksum(path)) for path in folder.iterdir()}
        bar.update()
    return cache.Build(model, role, precision, checkpoint.digest, stamp, probe_output, files)


def _write_fastest_faithful_graph(folder: Path, checkpoint: Checkpoint, role: cache.Role) -> cache.Precision:
    """8-bit kernels differ from CPU to CPU, so the 8-bit graph is tried here against float32."""

    def outputs(precision: cache.Precision) -> Floats:
        write_graph(folder, checkpoint, role, precision)
        network = Network(folder, precision)
        if role == "judge":
            return network.compare([(_SAMPLES[3], sample) for sample in _SAMPLES])
        return network.encode(_SAMPLES) if role == "encoder" else network.score(_QUESTION, _SAMPLES)

    def remove(precision: cache.Precision) -> None:
        for path in folder.glob(f"{precision}.*"):
            path.unlink()

    exact = outputs("float32")
    if not np.isfinite(exact).all():
        raise ValueError(tr("its weights give no finite output"))
    with suppress(Exception):  # a runtime without the 8-bit kernels can still run float32
        if agree(outputs("int8"), exact, role):
            remove("float32")
            return "int8"
    remove("int8")
    return "float32"


def _how_to_replace(model: str) -> str:
    if cache.is_folder(model):
        return tr("copy them into the folder again")
    return tr(
        "delete models--{folder} from the Hugging Face cache, and run `jizhu index`",
        folder=model.replace("/", "--"),
    )


def main(model: str, role: str) -> int:
    try:
        build(model, cast(cache.Role, role))
    except KeyboardInterrupt:  # the parent got it too, and reports it
        return 130
    except HubSilent as error:
        message = str(error)
        cache.note_silence(model, message)
    except Unavailable as error:
        message = str(error)
    except ImportError as error:
        message = tr("Cannot build the model {model}: {error}. Reinstall jizhu.", model=model, error=error)
    except OSError as error:
        message = tr(
            "Cannot build the model {model}: {error}. "
            "Free some disk space, or set JIZHU_CACHE_DIR to a folder that you can write to.",
            model=model,
            error=error,
        )
    except Exception as error:  # each library that reads a damaged file fails in its own way
        message = tr(
            "Cannot read the model {model} ({name}: {error}). Its files may be damaged: {remedy}.",
            model=model,
            name=type(error).__name__,
            error=error,
            remedy=_how_to_replace(model),
        )
    else:
        return 0
    sys.stdout.buffer.write(message.encode(errors="replace"))
    return 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

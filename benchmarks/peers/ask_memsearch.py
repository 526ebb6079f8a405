"""Index a folder with memsearch, then answer the JSON array of questions on standard input.

It runs in memsearch's own environment: ask_memsearch.py WORKSPACE DATABASE RESULTS
"""

import asyncio
import json
import sys
import time
from pathlib import Path

from memsearch import MemSearch


async def answer(workspace: Path, database: str, questions: list[str]) -> list[dict]:
    search, results = MemSearch(paths=[workspace], embedding_model="jizhu", milvus_uri=database), []
    await search.index()
    for question in questions:
        began = time.perf_counter()
        chunks = await search.search(question, top_k=20)
        elapsed = (time.perf_counter() - began) * 1000
        hits = [chunk | {"path": Path(chunk["source"]).relative_to(workspace).as_posix()} for chunk in chunks]
        results.append({"hits": hits, "ms": elapsed})
    search.close()
    return results


if __name__ == "__main__":
    answers = asyncio.run(answer(Path(sys.argv[1]), sys.argv[2], json.load(sys.stdin)))
    Path(sys.argv[3]).write_text(json.dumps(answers), encoding="utf-8")

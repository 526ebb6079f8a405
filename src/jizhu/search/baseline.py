"""Sentences about nothing in particular.

They show how alike unrelated texts look to the model in use, which a workspace of three notes cannot.
"""

import numpy as np
from numpy.typing import NDArray

SENTENCES = (
    "The train was a few minutes late.",
    "She put the letter back in the drawer.",
    "Prices rose slightly over the quarter.",
    "Restart the program and try again.",
    "We talked about it for a while.",
    "The river freezes in winter.",
    "Add the onions and stir.",
    "He scored in the second half.",
    "The form must be signed by both parties.",
    "Nobody answered the door.",
    "This setting is off by default.",
    "The museum has a new wing.",
    "门口的树又长高了。",
    "这件事改天再说。",
    "会议室在走廊尽头。",
    "包裹还在路上。",
    "他把窗户关上了。",
    "文件已经保存到本地。",
    "这条路晚上没有灯。",
    "水开了以后再下面。",
    "观众陆续离场。",
    "表格里少了一列。",
    "山上的风很大。",
    "孩子们在院子里玩。",
)


def usual_cosine(vectors: NDArray[np.float32]) -> float:
    """The mean over all pairs of these unit vectors. Below 1, even for a model that tells none apart."""
    count, total = len(vectors), vectors.sum(axis=0)
    return min(float(total @ total - count) / (count * (count - 1)), 0.99)

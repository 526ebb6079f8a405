"""Saving text that was read with its secrets masked: a mask never replaces the secret behind it."""

from collections import defaultdict, deque
from collections.abc import Sequence
from difflib import SequenceMatcher

from jizhu.errors import BadInput
from jizhu.secrets.masked_values import keep_masked
from jizhu.text.masking import MASK, mask
from jizhu.translation import tr
from jizhu.workspace import Workspace


def unmasked(
    workspace: Workspace, real: Sequence[str], shown: Sequence[str], edited: Sequence[str]
) -> list[str]:
    """The edited lines to store. Those left as `shown` are the `real` ones again; new secrets are masked."""
    result = mask("\n".join(edited)).split("\n") if edited else []
    displaced: defaultdict[str, deque[str]] = defaultdict(deque)
    written: list[int] = []
    for action, start, end, new_start, new_end in SequenceMatcher(None, shown, edited).get_opcodes():
        if action == "equal":
            result[new_start:new_end] = real[start:end]
            continue
        written += range(new_start, new_end)
        for number in range(start, end):
            if shown[number] != real[number]:
                displaced[shown[number]].append(real[number])
    reworded = []
    for number in written:
        if displaced[edited[number]]:  # only moved
            result[number] = displaced[edited[number]].popleft()
        elif MASK in edited[number]:
            reworded.append(number + 1)
    if reworded and any(MASK in line for line, left in displaced.items() if left):
        raise BadInput(
            tr(
                "Line {line} holds a hidden secret, shown as {mask}, and saving would destroy it. "
                "Leave that line as it was, or take {mask} out to drop the secret.",
                line=reworded[0],
                mask=MASK,
            )
        )
    keep_masked(workspace, "\n".join(edited))
    return result

"""Whether the best hits answer the question, are only near it, or have nothing to do with it."""

import numpy as np

from jizhu.recall.corpus import Rows
from jizhu.recall.keywords import Matches
from jizhu.recall.meaning import Likeness
from jizhu.recall.results import Verdict


def judge(best: Rows, matches: Matches, likeness: Likeness | None) -> Verdict:
    covered = max(sum(term.weight for term in matches.terms if row in term.rows) for row in best)
    alike = float(np.max(likeness.centred[best])) if likeness else 0
    if covered > 0.6 or alike > 0.42:
        return "found"
    return "weak" if covered > 0 or alike > 0.3 else "none"

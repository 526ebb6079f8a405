"""Done-reports: how many close the right task, and how many a wrong one. With -v, each miss is shown."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from report_cases import FOLDER, results

UNSEEN = Path(__file__).resolve().with_suffix("")  # nothing was fitted to these, so -v leaves them unread

for folder in [*sorted(path for path in FOLDER.iterdir() if path.is_dir()), UNSEEN]:
    name, cases = "unseen" if folder == UNSEEN else folder.name, list(results(folder))
    reports = [case for case in cases if case.done]
    unclear = [case for case in cases if case.unclear]
    others = [case for case in cases if not case.done and not case.unclear]
    right = sum(case.closed == case.done for case in reports)
    print(
        f"{name}: {len(cases)} cases; closed rightly {right}/{len(reports)} ({right / len(reports):.1%}); "
        f"closed or offered {sum(case.done <= case.closed | case.offered for case in reports)}; "
        f"closed wrongly {sum(bool(case.closed - case.done) for case in cases)}; "
        f"unclear offered {sum(case.unclear <= case.offered for case in unclear)}/{len(unclear)}; "
        f"others offered {sum(bool(case.offered) for case in others)}/{len(others)}"
    )
    for case in cases if "-v" in sys.argv and folder != UNSEEN else ():
        if case.closed != case.done or not case.unclear <= case.offered:
            kind = "WRONG" if case.closed - case.done else "missed"
            print(f"  {kind} {case.message}  closed {sorted(case.closed)} offered {sorted(case.offered)}")

import gc
import importlib
import pkgutil

import jizhu
from jizhu.text.patterns import regex


def test_every_pattern_compiles():
    """A mistake in one would otherwise show only when it is first used."""
    for module in pkgutil.walk_packages(jizhu.__path__, "jizhu."):
        if not module.name.startswith("jizhu.openclaw."):  # programs
            importlib.import_module(module.name)
    kind = type(regex(""))
    patterns = [one for one in gc.get_objects() if type(one) is kind]
    assert len(patterns) > 100
    assert all(pattern.groups >= 0 for pattern in patterns)

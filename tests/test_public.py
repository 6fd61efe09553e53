"""What `dsep.design` offers by name."""

import importlib
import inspect
import pkgutil
import subprocess
import sys

import dsep.design
from dsep.results import Result


def test_every_type_of_result_is_exported():
    found = pkgutil.walk_packages(dsep.design.__path__, "dsep.design.")
    modules = [importlib.import_module(each.name) for each in found]
    results = {
        each
        for module in modules
        for each in vars(module).values()
        if inspect.isclass(each) and issubclass(each, Result) and each.__module__ == module.__name__
    }
    concrete = {each for each in results if not inspect.isabstract(each)}
    assert len(concrete) > 30
    assert {
        each for each in concrete if getattr(dsep.design, each.__name__, None) is not each
    } == set()


def test_a_ranking_loads_no_heavy_library():
    script = (
        "import sys; from dsep.design import Study; Study.example('advocacy').rank();"
        "print(*{'pandas', 'scipy', 'matplotlib', 'networkx'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""

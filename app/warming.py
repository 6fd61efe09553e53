"""What Pyodide does while the static site is built, so that a browser need not do it each time."""

import json
import py_compile
import sys
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

from dsep.app.desk import Desk
from dsep.app.protocol import respond
from dsep.design.studies.file import example_text


def write_bytecode(archive: str) -> None:
    """Do the usual jobs, and archive the bytecode of every module that they load.

    Each is filed under the name of its source. A job that fails stops the build, so a site that is
    built is known to work.
    """
    text = example_text("democracy")
    jobs: dict[str, dict[str, object]] = {
        "edit": {"edits": [{"name": "reverse", "arguments": {"cause": "P", "effect": "D"}}]},
        "rank": {},
        "explain": {"clue": "M"},
        "implied": {"node": "M"},
        "trace": {},
        "export": {"name": "field-guide.html", "terms": {}},
    }
    for name, arguments in jobs.items():
        request = json.dumps({"name": name, "arguments": {"text": text, **arguments}})
        if problem := json.loads(respond(Desk(Path.cwd()), request)).get("problem"):
            raise RuntimeError(f"{name}: {problem['message']}")
    with zipfile.ZipFile(archive, "w") as compiled, TemporaryDirectory() as scratch:
        for name, module in list(sys.modules.items()):
            spec = getattr(module, "__spec__", None)
            if spec and spec.name == name and (spec.origin or "").endswith(".py"):
                source = Path(scratch, "source.py")
                source.write_bytes(spec.loader.get_data(spec.origin))
                py_compile.compile(
                    str(source),
                    str(bytecode := Path(scratch, "bytecode")),
                    dfile=spec.origin,
                    doraise=True,
                    invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH,
                )
                package = "/__init__" if spec.submodule_search_locations is not None else ""
                compiled.write(bytecode, f"{name.replace('.', '/')}{package}.py")

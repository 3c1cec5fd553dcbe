"""numba's cache never gives old code, and never stops a run."""

import ast
import importlib.util
import sys
from pathlib import Path

import pytest

import detector

ROOT = Path(detector.__file__).parent
SOURCE = "from detector.core.jit import kernel\n\n@kernel\ndef double(x):\n    return 2 * x\n"


def names_in(*nodes):
    return {each.id for node in nodes for each in ast.walk(node) if isinstance(each, ast.Name)}


def frozen_names(source, folder):
    """What each kernel takes, by any route, from a file that its cache does not watch."""
    body, homes, values = ast.parse(source).body, {}, {}
    for node in body:
        if isinstance(node, ast.ImportFrom) and node.module.startswith("detector"):
            homes |= {alias.asname or alias.name: node.module for alias in node.names}
        elif isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            values |= dict.fromkeys(names_in(*targets), names_in(node.value))
    for node in (each for top in body for each in ast.walk(top)):
        kinds = names_in(*getattr(node, "decorator_list", ()))
        if kinds & {"kernel", "tight_kernel", "part"}:
            used = list(names_in(*node.body) - {argument.arg for argument in node.args.args})
            for name in used:
                used += values.get(name, set()) - set(used)
            watched = f"detector.{folder}." if "part" in kinds else "nothing"
            yield from (
                f"{node.name} uses {name}"
                for name in used
                if name in homes and not homes[name].startswith(watched)
            )


def test_no_kernel_uses_a_name_from_another_file():
    frozen = [
        f"{path.relative_to(ROOT)}: {use}"
        for path in ROOT.glob("**/*.py")
        for use in frozen_names(path.read_text("utf-8"), path.parent.name)
    ]
    assert frozen == []


def test_that_check_sees_a_constant_made_from_another_files():
    source = "from detector.a import UNIT\nHALF = UNIT / 2\n" + SOURCE.replace("2 *", "HALF *")
    assert list(frozen_names(source, "b")) == ["double uses UNIT"]


@pytest.mark.parametrize("suffix", [".nbi", ".nbc"])
@pytest.mark.parametrize("kept", [0, 40])
def test_a_cache_file_that_was_cut_short_is_made_again(tmp_path, monkeypatch, suffix, kept):
    def fresh():
        spec = importlib.util.spec_from_file_location("doubling", tmp_path / "doubling.py")
        monkeypatch.setitem(
            sys.modules, "doubling", module := importlib.util.module_from_spec(spec)
        )
        spec.loader.exec_module(module)
        assert module.double(21) == 42
        return module.double.stats

    (tmp_path / "doubling.py").write_text(SOURCE)
    [file] = Path(fresh().cache_path).glob(f"*{suffix}")
    file.write_bytes(file.read_bytes()[:kept])
    assert not fresh().cache_hits
    assert fresh().cache_hits

import json
from importlib.metadata import distributions

import pytest

import notices
from start import SetupError


def install(site, name, texts):
    """The path of the library's one module."""
    info = f"{name}-1.2.dist-info"
    files = {f"{name}.py": "", f"{info}/METADATA": f"Name: {name}\nVersion: 1.2\n"}
    files |= {f"{info}/{place}": text for place, text in texts.items()}
    for place, text in {**files, f"{info}/RECORD": "".join(f"{place},,\n" for place in files)}.items():
        (site / place).parent.mkdir(parents=True, exist_ok=True)
        (site / place).write_text(text, "utf-8")
    return str(site / f"{name}.py")


def gathered(site, *sources):
    return dict(notices.libraries(sources, distributions(path=[str(site)])))


def test_only_a_library_that_is_carried_is_named_with_all_its_texts(tmp_path):
    carried = install(tmp_path, "carried", {"NOTICE.txt": "© Zoé", "licenses/vendored/MIT": "Permission"})
    install(tmp_path, "tool", {"LICENSE": "Other terms"})
    assert gathered(tmp_path, carried) == {"carried 1.2": "© Zoé\n\nPermission"}


def test_a_library_with_no_licence_stops_the_build(tmp_path):
    with pytest.raises(SetupError, match="bare comes with no licence"):
        gathered(tmp_path, install(tmp_path, "bare", {}))


def test_a_rust_library_names_its_crates(tmp_path):
    crate = {"name": "zip", "version": "2.0", "licenses": [{"expression": "MIT OR Apache-2.0"}]}
    texts = {"LICENSE": "Terms", "sboms/a.cyclonedx.json": json.dumps({"components": [crate]})}
    assert "zip 2.0, MIT OR Apache-2.0" in gathered(tmp_path, install(tmp_path, "rusty", texts))["rusty 1.2"]

"""Building the guest. Every machine makes the same one from the same sources."""

import io
import os
import sys
import zipfile
from pathlib import Path

from arena.errors import ArenaError
from arena.hosting.wasm.files import LIBRARY
from arena.hosting.wasm.runtime import COMPILED, load_tool, new_engine, sources

_WORLD = """
package arena:guest;
world guest {
    import ask: func(word: string, text: string) -> string;
    export serve: func(way: string, request: string) -> string;
}
"""
_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    "PYTHONPATH": "/0/first.zip",
    "PYTHONUTF8": "1",
    "PYTHONDONTWRITEBYTECODE": "1",
}
_UNUSABLE = {"idlelib", "tkinter", "turtledemo", "ensurepip", "venv", "curses", "pydoc_data"}


def main() -> None:
    """Build the guest in the empty folder that the last argument names.

    This runs in a process of its own, because building starts threads and takes memory.
    """
    try:
        load_tool("componentize_py")
    except ArenaError as error:
        sys.exit(str(error))
    from componentize_py import componentize
    from wasmtime import component

    os.chdir(sys.argv[-1])
    code = Path("code")
    _write_code(code)
    library = Path("library")
    library.mkdir()
    Path("guest.wit").write_text(_WORLD)
    componentize(
        wit_path=["guest.wit"],
        worlds=["guest"],
        features=[],
        all_features=False,
        world_module=None,
        python_path=[str(code), str(library)],
        module_worlds=[],
        app_name="start",
        output_path="guest.wasm",
        stub_wasi=False,
        import_interface_names=[],
        export_interface_names=[],
        full_names=False,
        intersect_world=None,
    )
    built = Path("built")
    built.mkdir()
    (built / COMPILED).write_bytes(
        component.Component.from_file(new_engine(), "guest.wasm").serialize()
    )
    with zipfile.ZipFile(built / LIBRARY, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in library.rglob("*.py"):
            if file.relative_to(library).parts[0] not in _UNUSABLE:
                archive.write(file, file.relative_to(library).as_posix())


def _write_code(folder: Path) -> None:
    """Write the files that are built into the guest."""
    files = sources()
    files["first.zip"] = _zipped("encodings.py", files["arena/hosting/inside/guest/boot.py"])
    files["start.py"] = files["arena/hosting/inside/guest/start.py"]
    files["environment.cpython-314-wasm32-wasi.so"] = _environment_setter()
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def _zipped(name: str, data: bytes) -> bytes:
    """Return a zip archive of one file.

    If the file lay in a folder, Python would look at the folder's size, and even that differs
    between file systems.
    """
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        entry = zipfile.ZipInfo(name)
        # This means Unix. The default differs on Windows, and would change the archive's bytes.
        entry.create_system = 3
        archive.writestr(entry, data)
    return packed.getvalue()


def _environment_setter() -> bytes:
    """Return a library that sets the variables of `_ENVIRONMENT` before Python starts.

    The builder has no option for that. Without them, every build would draw its own hashes for
    strings.
    """
    from wasmtime import wat2wasm

    data = ""
    calls = ""
    for name, value in _ENVIRONMENT.items():
        places = len(data), len(data) + len(name) + 1
        arguments = "".join(f"(i32.add (global.get $base) (i32.const {at}))" for at in places)
        calls += f"(drop (call $setenv {arguments} (i32.const 1)))"
        data += f"{name}\0{value}\0"
    escaped = data.replace("\0", "\\00")
    text = f"""(module
        (@dylink.0 (mem-info (memory {len(data)} 0)) (needed "libc.so"))
        (import "env" "memory" (memory 0))
        (import "env" "__memory_base" (global $base i32))
        (import "env" "setenv" (func $setenv (param i32 i32 i32) (result i32)))
        (func (export "__wasm_call_ctors") {calls})
        (data (global.get $base) "{escaped}"))"""
    return bytes(wat2wasm(text))

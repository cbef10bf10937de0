import subprocess
import textwrap


def write(root, files):
    """Write {path: text or bytes}. Text that begins with a newline is dedented."""
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            text = textwrap.dedent(content[1:]) if content.startswith("\n") else content
            content = text.encode("utf-8", "surrogateescape")
        path.write_bytes(content)
    return root


def tree(root):
    """Every file's bytes, without Air's own state."""
    paths = (path for path in root.rglob("*") if path.is_file())
    return {
        str(p.relative_to(root)): p.read_bytes() for p in paths if ".air" not in p.relative_to(root).parts
    }


def sh(*argv, cwd=None):
    done = subprocess.run(list(map(str, argv)), cwd=cwd, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def commit(root):
    sh("git", "init", "--quiet", "--initial-branch=main", cwd=root)
    sh("git", "add", "--all", cwd=root)
    sh("git", "commit", "--quiet", "--message=Work", cwd=root)

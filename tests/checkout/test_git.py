from pathlib import Path

import pytest

from iacp.checkout.git import GitError, GitRefused, git, is_tracked, staged_paths


@pytest.fixture
def root(tmp_path):
    git(".", "init", "-q")
    return str(tmp_path.resolve())


def test_clean_refused_and_missing_are_three_different_answers(root, monkeypatch):
    assert git(root, "status", "--porcelain") == b""
    with pytest.raises(GitRefused, match=r"`git show` failed.*nowhere"):
        git(root, "show", "nowhere")
    monkeypatch.setenv("PATH", "")
    with pytest.raises(GitError, match="cannot be run"):
        git(root, "status")


def test_contents_come_as_bytes_and_names_as_they_are(root):
    name = "a* \n é.bin"
    Path(name).write_bytes(b"\xff\r\n\n")
    Path("a*").touch()
    git(root, "add", f":(literal){name}")
    assert git(root, "show", f":{name}") == b"\xff\r\n\n"
    assert staged_paths(root) == [name]
    assert [is_tracked(root, Path(root, each)) for each in (name, "a*", "/etc/hosts")] == [True, False, False]

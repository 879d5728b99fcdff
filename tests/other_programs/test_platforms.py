import sys

from tests.folders import news, write_lines


def test_windows_is_told_what_to_use_instead(taxorule, tmp_path, monkeypatch):
    corpus = write_lines(tmp_path / "c.jsonl", news(20))
    assert taxorule("train", corpus, "--method", "boollear", "--out", tmp_path / "rules").status == 0
    monkeypatch.setattr("taxorule.dsl.io.extras.sys", type(sys)("sys"))
    monkeypatch.setattr("taxorule.dsl.io.extras.sys.platform", "win32", raising=False)
    for command in (["serve", tmp_path / "rules"], ["train", corpus, "--out", tmp_path / "rules"]):
        assert "run taxorule in WSL" in taxorule(*command).err
    assert taxorule("tag", tmp_path / "rules", corpus).status == 0

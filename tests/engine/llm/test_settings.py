from pathlib import Path

import pytest

from canonlog import InputError
from canonlog.engine.llm import choose_model

URLS = [f"http://127.0.0.1:{port}/v1" for port in (1, 2, 3)]


def test_arguments_come_before_the_environment_and_that_before_the_file(monkeypatch):
    def chosen(*arguments):
        settings = choose_model(*arguments)
        return settings.model, settings.base_url

    Path("canonlog.toml").write_text(f'model = "file"\r\nbase_url = "{URLS[0]}"', "utf-8-sig")
    assert chosen() == ("file", URLS[0])
    monkeypatch.setenv("CANONLOG_MODEL", "environment")
    monkeypatch.setenv("OPENAI_BASE_URL", URLS[1])
    assert chosen() == ("environment", URLS[1])
    assert chosen("argument", URLS[2]) == ("argument", URLS[2])


def test_with_no_model_the_error_says_how_to_choose_one(cli, world):
    done = cli("do", "tale.db", "Go.")
    assert done.status == 2
    assert "--model local" in done.err


def test_the_file_names_the_variable_that_holds_the_key(monkeypatch):
    Path("canonlog.toml").write_text('api_key_env = "ROUTER_KEY"')
    monkeypatch.setenv("ROUTER_KEY", "secret\n")
    settings = choose_model("m", URLS[0])
    assert settings.api_key == "secret"
    assert "secret" not in repr(settings)


@pytest.mark.parametrize(
    ("content", "words"), [("modle = 'm'", 'did you mean "model"'), ("model =", "not valid TOML")]
)
def test_a_mistake_in_the_file_is_named(content, words):
    Path("canonlog.toml").write_text(content)
    with pytest.raises(InputError, match=words):
        choose_model("m", URLS[0])


def test_a_base_url_needs_its_scheme():
    with pytest.raises(InputError, match="must look like"):
        choose_model("m", "127.0.0.1:1/v1")

import subprocess
import sys

import pytest

from tests.fakes.letters import issue, letter


@pytest.mark.parametrize(
    "arguments",
    [
        ["--json", "set", "ai", "a@news.example"],
        ["set", "--json", "AI", "A@news.example"],
        ["set", "ai", "a@news.example", "--json"],
        ["set", "ai", "--json", "--", "a@news.example"],
    ],
)
def test_options_go_anywhere_after_the_command(cli, arguments):
    assert cli("senders", *arguments).json == {"verdict": "ai", "addresses": ["a@news.example"]}


def test_after_two_dashes_nothing_is_an_option(cli):
    refused = cli("senders", "set", "ai", "--", "--json")

    assert (refused.status, refused.out) == (2, "")


def test_a_broken_config_is_a_failure_with_its_line(cli, home):
    home.mkdir()
    (home / "config.toml").write_text("archve = []")

    failed = cli("runs", "--json")

    assert (failed.status, failed.json["error"]["type"]) == (1, "BAD_CONFIG")
    assert "line 1" in failed.json["error"]["message"]


def test_runs_shows_history_and_each_messages_reason(cli, tmp_path):
    (tmp_path / "a.eml").write_bytes(issue())
    report = cli("run", "--mail", tmp_path / "a.eml", "--json").json

    assert report["run"] in cli("runs").out
    assert report["messages"][0]["reason"] in cli("runs", report["run"]).out
    assert cli("runs", report["run"], "--json").json == report
    assert cli("undo", report["run"]).status == 2


def test_mail_cannot_drive_the_terminal(cli, tmp_path):
    (tmp_path / "a.eml").write_bytes(letter("a@a.example", "\x1b]0;owned\x07\u202eHello", "Hi"))

    shown = cli("run", "--mail", tmp_path / "a.eml", "--dry-run").out

    assert "Hello" in shown
    assert not set("\x1b\x07\u202e") & set(shown)


@pytest.mark.parametrize("arguments", [["--help"], ["senders", "list"], ["runs"]])
def test_quick_commands_import_no_slow_library(arguments):
    program = "import sys; from newsdigest.cli import main; main(sys.argv[1:]); print(*sys.modules)"

    done = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True, check=True)

    assert not {"boto3", "numpy", "openai", "googleapiclient", "mcp", "flask"} & set(
        done.stdout.splitlines()[-1].split()
    )


def test_the_help_lists_every_command_and_a_mistyped_one_gets_the_nearest():
    def printed(*arguments):
        done = subprocess.run([sys.executable, "-m", "newsdigest", *arguments], capture_output=True, text=True)
        return done.stdout + done.stderr

    listed = {line.split()[0] for line in printed("--help").partition("Commands:\n")[2].splitlines()}
    assert {"run", "runs", "undo", "invoke", "search", "init"} <= listed and len(listed) == 19
    assert "'search'" in printed("serch")

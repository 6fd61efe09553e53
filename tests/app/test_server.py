"""The server answers only its own page, and never loses or overwrites a study."""

import http.client
import json
import subprocess
import sys
import threading
from urllib.parse import urlsplit

import pytest

from dsep.app import protocol
from dsep.app.desk import Desk
from dsep.app.guards import MAX_REQUEST_BYTES
from dsep.app.store import store_for
from dsep.design.studies.file import example_text
from dsep.errors import DsepError
from tests.app import declarations
from tests.app.asking import Refused, ask, outline
from tests.app.driving import serving

TEXT = example_text("democracy")


@pytest.fixture
def file(tmp_path):
    (file := tmp_path / "study.toml").write_text(TEXT)
    return file


@pytest.fixture
def address(file):
    with serving(file) as workbench:
        yield workbench.address


def send(address, path="", body=None, method="GET", **headers):
    parts = urlsplit(address)
    connection = http.client.HTTPConnection(parts.netloc, timeout=30)
    connection.request(method, parts.path + path, body and json.dumps(body), headers)
    response = connection.getresponse()
    response.hang_up = connection.close
    return response


def save(address, text, version):
    return json.load(send(address, "study", {"text": text, "version": version}, "PUT"))


def test_the_scripts_are_checked_against_the_types_of_python():
    assert declarations.FILE.read_text("utf-8") == declarations.declarations(), declarations.__doc__


def test_the_command_prints_an_address_on_loopback(file):
    command = [sys.executable, "-m", "dsep.cli", "app", file, "--no-browser", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = next(line for line in process.stdout if "http" in line).strip()
            assert urlsplit(address).hostname == "127.0.0.1"
            assert json.load(send(address, "study"))["text"] == TEXT
        finally:
            process.terminate()


def test_a_port_in_use_is_refused_by_name(address, file, cli):
    run = cli("app", file, "--no-browser", "--port", urlsplit(address).port)
    assert (run.status, "Leave out --port" in run.err) == (2, True)


def test_only_the_page_itself_is_answered(address):
    root = address.rsplit("/", 2)[0]
    assert send(address, Origin=root).status == 200
    assert send(f"{root}/").status == send(f"{root}/guess/", "study").status == 403
    assert send(address, "study", Host="elsewhere.invalid").status == 403
    for origin in ("http://elsewhere.invalid", "http://127.0.0.1:1", "null"):
        assert send(address, "study", {"text": ""}, "PUT", Origin=origin).status == 403
    assert send(address, "../server.py").status == send(address, "%2e%2e/server.py").status == 404


def test_a_large_request_is_refused_before_it_is_read(address):
    claimed = {"Content-Length": str(MAX_REQUEST_BYTES + 1)}
    assert send(address, "request", None, "POST", **claimed).status == 413
    assert send(address, "request", None, "POST", **{"Transfer-Encoding": "chunked"}).status == 411


def test_a_change_made_elsewhere_is_never_overwritten(address, file):
    version = json.load(send(address, "study"))["version"]
    file.write_text("# theirs")
    stored = save(address, "# mine", version)
    assert stored["text"] == file.read_text() == "# theirs"
    assert save(address, "# mine", stored["version"])["text"] == file.read_text() == "# mine"
    assert list(file.parent.iterdir()) == [file]


def test_a_file_keeps_its_line_ends_and_its_permissions(file):
    file.write_bytes(b"# one\r\n")
    file.chmod(0o600)
    store = store_for(file)
    version = store.write("# one\n# two\n", store.read().version).version
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (b"# one\r\n# two\r\n", 0o600)
    file.chmod(0o400)
    with pytest.raises(DsepError, match="read-only"):
        store.write("", version)


def test_a_graph_file_starts_a_study_beside_it(tmp_path):
    (tmp_path / "aid.dagitty").write_text("dag { X -> Y }")
    stored = store_for(tmp_path / "aid.dagitty").read()
    assert (stored.name, len(outline(stored.text)["nodes"])) == ("aid.toml", 2)
    assert not (tmp_path / "aid.toml").exists()


@pytest.mark.parametrize(
    "text",
    [
        'graph_file = "../secret.txt"',
        'graph_file = "link.txt"',
        'network_file = "../secret.txt"',
        'graph = "X"\nevidence_file = "../secret.txt"',
        'theories.a.graph_file = "../secret.txt"',
        'theories.a.study = "inner.toml"',
    ],
)
def test_no_file_outside_the_folder_is_read(tmp_path, text):
    (tmp_path / "secret.txt").write_text("Hidden -> Thing")
    (folder := tmp_path / "mine").mkdir()
    (folder / "link.txt").symlink_to(tmp_path / "secret.txt")
    (folder / "inner.toml").write_text('graph_file = "../secret.txt"')
    assert "Hidden" not in json.dumps(outline(text, Desk(folder)))
    with pytest.raises(Refused, match="outside the study's folder"):
        ask("rank", Desk(folder), text=text)


@pytest.mark.parametrize(
    "request_",
    [
        "",
        '{"name": "eval", "arguments": {}}',
        '{"name": "rank", "arguments": {"text": 1}}',
        '{"name": "rank", "arguments": {"text": "", "desk": "/"}}',
        '{"name": "export", "arguments": {"text": "", "name": "../a.html"}}',
        '{"name": "edit", "arguments": {"text": "", "edits": [{"name": "tidy"}]}}',
    ],
)
def test_a_malformed_request_gets_a_problem(tmp_path, request_):
    assert list(json.loads(protocol.respond(Desk(tmp_path), request_))) == ["problem"]


@pytest.mark.parametrize(
    "junk", ["1", '"x"', "[1, [2]]", "{ a = { b = [] } }", "nan", "2027-01-01"]
)
def test_a_study_of_wrong_types_still_has_an_outline(junk):
    node = ("label", "values", "signs", "chances", "strengths", "latent")
    top = ("query", "given", "signs", "maybe", "findings", "evidence", "theories", "nodes")
    for key in (*top, "theories.a", "evidence.a", "nodes.Y", *(f"nodes.Y.{key}" for key in node)):
        for rivals in ("", "theories.b = {}")[: 1 if key == "theories" else 2]:
            shown = outline(f'graph = "X -> Y"\n{key} = {junk}\n{rivals}')
            assert [node["name"] for node in shown["nodes"]] == ["X", "Y"]


def test_a_slow_request_blocks_no_other_and_ends_when_the_page_hangs_up(address, monkeypatch):
    ended = threading.Event()

    def slow(desk: Desk) -> None:
        try:
            for _ in range(3000):
                desk.progress(1, 4)
                ended.wait(0.01)
        finally:
            ended.set()

    monkeypatch.setitem(protocol.REQUESTS, "slow", slow)
    waiting = send(address, "request", {"name": "slow", "arguments": {}}, "POST")
    assert json.loads(waiting.readline()) == {"progress": 0.25}
    ranked = send(address, "request", {"name": "rank", "arguments": {"text": TEXT}}, "POST")
    assert json.loads(ranked.readlines()[-1])["result"]["clues"][0]["name"] == "P"
    assert not ended.is_set()
    waiting.close()
    waiting.hang_up()
    assert ended.wait(10)

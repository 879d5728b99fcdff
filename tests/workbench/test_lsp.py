import asyncio
import sys

from lsprotocol import types as lsp
from pygls.lsp.client import LanguageClient

from tests.folders import TAXONOMY, write_folder, write_lines

UNSAVED = 'category wheet\r\ndurum\r\ncategory cattle\r\n("🙂 ox" |  $meat)\r\nbeef ^ ¬beef\r\n(calf ^ ¬$meet)\r\n'


def test_an_editor_checks_completes_follows_measures_and_formats(tmp_path):
    folder = write_folder(tmp_path / "my rules", "category wheat\ndurum\n", taxonomy=TAXONOMY)
    (folder / "lists.rules").write_text("# Shared.\n$meat = beef | veal\n")
    rows = [("beef", "cattle"), ("veal", "cattle"), ("beef and bread", "wheat"), ("cows", "cattle")]
    corpus = write_lines(tmp_path / "c.jsonl", [{"text": text, "labels": [label]} for text, label in rows])
    asyncio.run(asyncio.wait_for(edit(folder, corpus), 240))
    assert (folder / "a.rules").read_text() == "category wheat\ndurum\n"


async def edit(folder, corpus):
    client, published = LanguageClient("test", "1"), asyncio.Queue()
    client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: published.put_nowait(params.diagnostics))
    await client.start_io(sys.executable, "-m", "taxorule.cli", "lsp", "--corpus", str(corpus))
    await client.initialize_async(lsp.InitializeParams(lsp.ClientCapabilities()))
    try:
        await use(client, published, folder)
    finally:
        await client.shutdown_async(None)
        client.exit(None)
        await client.stop()


async def use(client, published, folder):
    uri = (folder / "a.rules").as_uri()
    document, at = lsp.TextDocumentIdentifier(uri), lsp.Position
    client.text_document_did_open(lsp.DidOpenTextDocumentParams(lsp.TextDocumentItem(uri, "taxorule", 1, UNSAVED)))
    found = {each.range.start.line: each for each in await published.get()}
    assert {line: each.code for line, each in found.items()} == {
        0: "unknown-category",
        4: "contradiction",
        5: "unknown-list",
    }

    lines = UNSAVED.split("\r\n")
    for line in (5, 4, 0):
        context = lsp.CodeActionContext([found[line]])
        (action,) = await client.text_document_code_action_async(
            lsp.CodeActionParams(document, found[line].range, context)
        )
        (change,) = action.edit.changes[uri]
        text = lines[line]
        lines[line] = text[: change.range.start.character] + change.new_text + text[change.range.end.character :]
    changes = [lsp.TextDocumentContentChangeWholeDocument("\n".join(lines))]
    client.text_document_did_change(
        lsp.DidChangeTextDocumentParams(lsp.VersionedTextDocumentIdentifier(2, uri), changes)
    )
    assert not await published.get()

    categories = await client.text_document_completion_async(lsp.CompletionParams(document, at(0, 11)))
    assert ("farm", "Farming") in [(each.label, each.detail) for each in categories]
    (name,) = await client.text_document_completion_async(lsp.CompletionParams(document, at(3, 15)))
    assert (name.label, name.text_edit.range) == ("$meat", lsp.Range(at(3, 12), at(3, 15)))
    place = await client.text_document_definition_async(lsp.DefinitionParams(document, at(3, 15)))
    assert (place.uri, place.range.start.line) == ((folder / "lists.rules").as_uri(), 1)
    hover = await client.text_document_hover_async(lsp.HoverParams(document, at(3, 2)))
    assert hover.contents.value == "Matches 3 of 4 documents. Precision 0.667 (2 in the category, 1 not), recall 0.667."
    options = lsp.FormattingOptions(4, True)
    (whole,) = await client.text_document_formatting_async(lsp.DocumentFormattingParams(document, options))
    assert whole.new_text.startswith('category wheat\n    durum\n\ncategory cattle\n    ("🙂 ox" | $meat)\n')

"""Speaks the Language Server Protocol, and leaves the answers to `Folder`."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from ...dsl.errors import Diagnostic, InputError
from ...dsl.folder.layout import folder_of_file
from ...dsl.folder.taxonomy import TAXONOMY_FILE
from .folder import Folder

_PAUSE = 0.2  # seconds without typing, after which the folder is checked
_SUGGESTION = re.compile(r'did you mean "?(.+?)"?\?')


class Server(LanguageServer):
    """`corpora` are the documents on which a rule is measured."""

    def __init__(self, corpora: Sequence[Path]) -> None:
        super().__init__("taxorule", version("taxorule"), lsp.TextDocumentSyncKind.Full)
        self._corpora, self._folders, self._timer = corpora, dict[Path, Folder](), None
        features: list[tuple[str, Any, Any]] = [
            (lsp.TEXT_DOCUMENT_DID_OPEN, self._changed, None),
            (lsp.TEXT_DOCUMENT_DID_CHANGE, self._changed, None),
            (lsp.TEXT_DOCUMENT_DID_SAVE, self._changed, None),
            (lsp.TEXT_DOCUMENT_DID_CLOSE, self._closed, None),
            (lsp.TEXT_DOCUMENT_CODE_ACTION, self._fixes, None),
            (lsp.TEXT_DOCUMENT_FORMATTING, self._formatting, None),
            (lsp.TEXT_DOCUMENT_COMPLETION, self._completion, lsp.CompletionOptions(trigger_characters=["$"])),
            (lsp.TEXT_DOCUMENT_DEFINITION, self._definition, None),
            (lsp.TEXT_DOCUMENT_HOVER, self._hover, None),
        ]
        for name, method, options in features:
            self.feature(name, options)(_handler(method))

    def _folder(self, uri: str) -> Folder:
        home = _home(uri)
        folder = self._folders.setdefault(home, Folder(home, self._corpora))
        documents = self.workspace.text_documents.values()
        folder.read(
            {_path(each.uri): "\n".join(self._lines(each.uri)) for each in documents if _home(each.uri) == home}
        )
        return folder

    def _lines(self, uri: str) -> list[str]:
        return re.split(r"\r\n?|\n", self.workspace.get_text_document(uri).source.removeprefix("\ufeff"))

    def _range(self, uri: str, line: int, start: int, end: int) -> lsp.Range:
        """A part of a line, all counted from 0 and in code points, as the editor counts it."""
        span = lsp.Range(lsp.Position(line, start), lsp.Position(line, end))
        return self.workspace.position_codec.range_to_client_units(self._lines(uri), span)

    def _place(self, params: Any) -> tuple[str, int, int]:
        uri = params.text_document.uri
        position = self.workspace.position_codec.position_from_client_units(self._lines(uri), params.position)
        return uri, position.line, position.character

    def _changed(self, _: Any) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(_PAUSE, self._publish)

    def _closed(self, params: lsp.DidCloseTextDocumentParams) -> None:
        self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(params.text_document.uri, []))
        self._changed(params)

    def _publish(self) -> None:
        findings = dict[Path, tuple[Sequence[Diagnostic], bool]]()
        for uri in (each.uri for each in self.workspace.text_documents.values()):
            if (home := _home(uri)) not in findings:
                try:
                    findings[home] = self._folder(uri).findings(), False
                except InputError as error:
                    findings[home] = error.diagnostics, True
            found, is_of_the_folder = findings[home]
            own = [self._shown(uri, each) for each in found if is_of_the_folder or Path(each.file) == _path(uri)]
            self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, own))

    def _shown(self, uri: str, found: Diagnostic) -> lsp.Diagnostic:
        """A fault in another file, such as the settings, is shown on the first line."""
        is_here, lines = Path(found.file) == _path(uri), self._lines(uri)
        line = min(max(found.line - 1, 0), len(lines) - 1) * is_here
        return lsp.Diagnostic(
            self._range(uri, line, min(max(found.column - 1, 0) * is_here, len(lines[line])), len(lines[line])),
            "; ".join(filter(None, (found.message, found.fix))) if is_here else str(found),
            lsp.DiagnosticSeverity.Error if found.severity == "error" else lsp.DiagnosticSeverity.Warning,
            found.code,
            source="taxorule",
        )

    def _fixes(self, params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
        uri = params.text_document.uri
        return [
            lsp.CodeAction(title, lsp.CodeActionKind.QuickFix, [found], edit=lsp.WorkspaceEdit({uri: [edit]}))
            for found in params.context.diagnostics
            if found.source == "taxorule"
            for title, edit in self._edits(uri, found)
        ]

    def _edits(self, uri: str, found: lsp.Diagnostic) -> Iterator[tuple[str, lsp.TextEdit]]:
        line, message = found.range.start.line, str(found.message)
        text, meant, written = (
            self._lines(uri)[line],
            _SUGGESTION.search(message),
            re.search(r'"(.+?)"|(\$[\w-]+)', message),
        )
        if meant and written and (start := text.rfind(name := written[1] or written[2])) >= 0:
            yield f"Change to {meant[1]}", lsp.TextEdit(self._range(uri, line, start, start + len(name)), meant[1])
        if found.severity == lsp.DiagnosticSeverity.Warning:
            comment = f"{text[: len(text) - len(text.lstrip())]}# allow: {found.code}\n"
            yield f"Allow {found.code} here", lsp.TextEdit(self._range(uri, line, 0, 0), comment)

    def _formatting(self, params: lsp.DocumentFormattingParams) -> list[lsp.TextEdit]:
        uri = params.text_document.uri
        whole = lsp.Range(lsp.Position(0, 0), lsp.Position(len(self._lines(uri)), 0))
        return [lsp.TextEdit(whole, self._folder(uri).formatted(_path(uri)))]

    def _completion(self, params: lsp.CompletionParams) -> list[lsp.CompletionItem]:
        uri, line, column = self._place(params)
        length, choices = self._folder(uri).completions(self._lines(uri)[line][:column])
        typed = self._range(uri, line, column - length, column)
        return [
            lsp.CompletionItem(text, detail=about, filter_text=f"{text} {about}", text_edit=lsp.TextEdit(typed, text))
            for text, about in choices.items()
        ]

    def _definition(self, params: lsp.DefinitionParams) -> lsp.Location | None:
        uri, line, column = self._place(params)
        place = self._folder(uri).definition(_path(uri), line + 1, column + 1)
        return place and lsp.Location(place.file.as_uri(), lsp.Range(*[lsp.Position(place.line - 1, 0)] * 2))

    def _hover(self, params: lsp.HoverParams) -> lsp.Hover | None:
        uri, line, _ = self._place(params)
        try:
            text = self._folder(uri).about(_path(uri), line + 1)
        except InputError as error:
            text = f"This rule cannot be measured yet. {error}"
        return lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.PlainText, text)) if text else None


def _handler(method: Any) -> Any:
    """A request about files that have faults gets no answer, since the diagnostics say what is wrong."""

    def handle(params: Any) -> Any:
        with suppress(InputError):
            return method(params)
        return None

    return handle


def _path(uri: str) -> Path:
    return Path(to_fs_path(uri) or uri)


def _home(uri: str) -> Path:
    """A file's rule folder, which is known by its settings or its taxonomy; or else the file itself."""
    file = _path(uri)
    return folder_of_file(file) or next((each for each in file.parents if (each / TAXONOMY_FILE).exists()), file)

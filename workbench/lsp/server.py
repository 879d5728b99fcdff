"""Speaks the Language Server Protocol, and leaves the answers to `Folder`."""

import asyncio
import re
from collections.abc import Sequence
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
from ...dsl.language.parser import Extent
from .folder import Folder, stamps_of
from .mends import mends_of, place_of

_PAUSE = 0.2  # seconds without typing, after which the folder is checked
_LOOK = 1  # seconds between looks at the saved files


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
        uris = [each.uri for each in self.workspace.text_documents.values() if _home(each.uri) == home]
        folder.read({_path(each): "\n".join(self._lines(each)) for each in uris})
        return folder

    def _lines(self, uri: str) -> list[str]:
        return re.split(r"\r\n?|\n", self.workspace.get_text_document(uri).source.removeprefix("\ufeff"))

    def _range(self, uri: str, extent: Extent) -> lsp.Range:
        """A part of a file, as the editor counts it."""
        lines = [*self._lines(uri), ""]
        start, end = (lsp.Position(line - 1, column - 1) for line, column in (extent[:2], extent[2:]))
        return self.workspace.position_codec.range_to_client_units(lines, lsp.Range(start, end))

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
        findings = dict[Path, tuple[Sequence[Diagnostic], Folder | None]]()
        for uri in (each.uri for each in self.workspace.text_documents.values()):
            if (home := _home(uri)) not in findings:
                try:
                    findings[home] = (folder := self._folder(uri)).findings(), folder
                except InputError as error:
                    findings[home] = error.diagnostics, None
            found, folder = findings[home]
            own = [self._shown(uri, each, folder) for each in found if not folder or Path(each.file) == _path(uri)]
            self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, own))
        self._watch(list(findings), [stamps_of(home) for home in findings])

    def _watch(self, homes: list[Path], stamps: list[Any]) -> None:
        """Check again when another program changes a file."""
        if stamps != [stamps_of(home) for home in homes]:
            self._publish()
        else:
            self._timer = asyncio.get_running_loop().call_later(_LOOK, self._watch, homes, stamps)

    def _shown(self, uri: str, found: Diagnostic, folder: Folder | None) -> lsp.Diagnostic:
        """A fault of the whole folder, such as one in the settings, is shown on the first line."""
        return lsp.Diagnostic(
            self._range(uri, place_of(found, folder.file(_path(uri))) if folder else Extent(1, 1, 2, 1)),
            "; ".join(filter(None, (found.message, found.fix))) if folder else str(found),
            lsp.DiagnosticSeverity.Error if found.severity == "error" else lsp.DiagnosticSeverity.Warning,
            found.code,
            source="taxorule",
        )

    def _fixes(self, params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
        """The file is checked afresh, since the editor's diagnostics may be older than its text."""
        uri, lines = params.text_document.uri, range(params.range.start.line, params.range.end.line + 1)
        folder, actions = self._folder(uri), list[lsp.CodeAction]()
        for found in (each for each in folder.findings() if Path(each.file) == _path(uri)):
            if (shown := self._shown(uri, found, folder)).range.start.line in lines:
                for title, places, text in mends_of(found, folder.file(_path(uri))):
                    edit = lsp.WorkspaceEdit({uri: [lsp.TextEdit(self._range(uri, each), text) for each in places]})
                    actions.append(lsp.CodeAction(title, lsp.CodeActionKind.QuickFix, [shown], edit=edit))
        return actions

    def _formatting(self, params: lsp.DocumentFormattingParams) -> list[lsp.TextEdit]:
        uri = params.text_document.uri
        whole = lsp.Range(lsp.Position(0, 0), lsp.Position(len(self._lines(uri)), 0))
        text = self._folder(uri).formatted(_path(uri))
        return [] if text.split("\n") == self._lines(uri) else [lsp.TextEdit(whole, text)]

    def _completion(self, params: lsp.CompletionParams) -> list[lsp.CompletionItem]:
        uri, line, column = self._place(params)
        length, choices = self._folder(uri).completions(self._lines(uri)[line][:column])
        typed = self._range(uri, Extent(line + 1, column - length + 1, line + 1, column + 1))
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

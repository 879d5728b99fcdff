from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Region(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    REGION_UNSPECIFIED: _ClassVar[Region]
    REGION_BOUNDARY: _ClassVar[Region]
    REGION_CERTAIN: _ClassVar[Region]
REGION_UNSPECIFIED: Region
REGION_BOUNDARY: Region
REGION_CERTAIN: Region

class Document(_message.Message):
    __slots__ = ("id", "text", "fields")
    class FieldsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    FIELDS_FIELD_NUMBER: _ClassVar[int]
    id: str
    text: str
    fields: _containers.ScalarMap[str, str]
    def __init__(self, id: _Optional[str] = ..., text: _Optional[str] = ..., fields: _Optional[_Mapping[str, str]] = ...) -> None: ...

class TagOptions(_message.Message):
    __slots__ = ("min_score", "most_specific", "reasons", "boundary", "names", "top", "within")
    MIN_SCORE_FIELD_NUMBER: _ClassVar[int]
    MOST_SPECIFIC_FIELD_NUMBER: _ClassVar[int]
    REASONS_FIELD_NUMBER: _ClassVar[int]
    BOUNDARY_FIELD_NUMBER: _ClassVar[int]
    NAMES_FIELD_NUMBER: _ClassVar[int]
    TOP_FIELD_NUMBER: _ClassVar[int]
    WITHIN_FIELD_NUMBER: _ClassVar[int]
    min_score: float
    most_specific: bool
    reasons: bool
    boundary: bool
    names: bool
    top: int
    within: str
    def __init__(self, min_score: _Optional[float] = ..., most_specific: _Optional[bool] = ..., reasons: _Optional[bool] = ..., boundary: _Optional[bool] = ..., names: _Optional[bool] = ..., top: _Optional[int] = ..., within: _Optional[str] = ...) -> None: ...

class Result(_message.Message):
    __slots__ = ("id", "tags", "error", "boundary", "ranked")
    ID_FIELD_NUMBER: _ClassVar[int]
    TAGS_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    BOUNDARY_FIELD_NUMBER: _ClassVar[int]
    RANKED_FIELD_NUMBER: _ClassVar[int]
    id: str
    tags: _containers.RepeatedCompositeFieldContainer[Tag]
    error: str
    boundary: _containers.RepeatedCompositeFieldContainer[Tag]
    ranked: _containers.RepeatedCompositeFieldContainer[Tag]
    def __init__(self, id: _Optional[str] = ..., tags: _Optional[_Iterable[_Union[Tag, _Mapping]]] = ..., error: _Optional[str] = ..., boundary: _Optional[_Iterable[_Union[Tag, _Mapping]]] = ..., ranked: _Optional[_Iterable[_Union[Tag, _Mapping]]] = ...) -> None: ...

class Tag(_message.Message):
    __slots__ = ("category", "score", "reasons", "region", "name", "path")
    CATEGORY_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    REASONS_FIELD_NUMBER: _ClassVar[int]
    REGION_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    category: str
    score: float
    reasons: Reasons
    region: Region
    name: str
    path: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, category: _Optional[str] = ..., score: _Optional[float] = ..., reasons: _Optional[_Union[Reasons, _Mapping]] = ..., region: _Optional[_Union[Region, str]] = ..., name: _Optional[str] = ..., path: _Optional[_Iterable[str]] = ...) -> None: ...

class Reasons(_message.Message):
    __slots__ = ("rules", "cues", "log_odds", "lifted_by", "neighbours", "slips", "before_vote")
    RULES_FIELD_NUMBER: _ClassVar[int]
    CUES_FIELD_NUMBER: _ClassVar[int]
    LOG_ODDS_FIELD_NUMBER: _ClassVar[int]
    LIFTED_BY_FIELD_NUMBER: _ClassVar[int]
    NEIGHBOURS_FIELD_NUMBER: _ClassVar[int]
    SLIPS_FIELD_NUMBER: _ClassVar[int]
    BEFORE_VOTE_FIELD_NUMBER: _ClassVar[int]
    rules: _containers.RepeatedCompositeFieldContainer[FiredRule]
    cues: _containers.RepeatedCompositeFieldContainer[CueHit]
    log_odds: LogOdds
    lifted_by: str
    neighbours: _containers.RepeatedCompositeFieldContainer[Neighbour]
    slips: _containers.RepeatedCompositeFieldContainer[Slip]
    before_vote: float
    def __init__(self, rules: _Optional[_Iterable[_Union[FiredRule, _Mapping]]] = ..., cues: _Optional[_Iterable[_Union[CueHit, _Mapping]]] = ..., log_odds: _Optional[_Union[LogOdds, _Mapping]] = ..., lifted_by: _Optional[str] = ..., neighbours: _Optional[_Iterable[_Union[Neighbour, _Mapping]]] = ..., slips: _Optional[_Iterable[_Union[Slip, _Mapping]]] = ..., before_vote: _Optional[float] = ...) -> None: ...

class Slip(_message.Message):
    __slots__ = ("typed", "read_as", "span")
    TYPED_FIELD_NUMBER: _ClassVar[int]
    READ_AS_FIELD_NUMBER: _ClassVar[int]
    SPAN_FIELD_NUMBER: _ClassVar[int]
    typed: str
    read_as: str
    span: Span
    def __init__(self, typed: _Optional[str] = ..., read_as: _Optional[str] = ..., span: _Optional[_Union[Span, _Mapping]] = ...) -> None: ...

class Neighbour(_message.Message):
    __slots__ = ("id", "similarity", "in_category")
    ID_FIELD_NUMBER: _ClassVar[int]
    SIMILARITY_FIELD_NUMBER: _ClassVar[int]
    IN_CATEGORY_FIELD_NUMBER: _ClassVar[int]
    id: str
    similarity: float
    in_category: bool
    def __init__(self, id: _Optional[str] = ..., similarity: _Optional[float] = ..., in_category: _Optional[bool] = ...) -> None: ...

class FiredRule(_message.Message):
    __slots__ = ("text", "file", "line", "confidence", "spans", "category")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    FILE_FIELD_NUMBER: _ClassVar[int]
    LINE_FIELD_NUMBER: _ClassVar[int]
    CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    SPANS_FIELD_NUMBER: _ClassVar[int]
    CATEGORY_FIELD_NUMBER: _ClassVar[int]
    text: str
    file: str
    line: int
    confidence: float
    spans: _containers.RepeatedCompositeFieldContainer[Span]
    category: str
    def __init__(self, text: _Optional[str] = ..., file: _Optional[str] = ..., line: _Optional[int] = ..., confidence: _Optional[float] = ..., spans: _Optional[_Iterable[_Union[Span, _Mapping]]] = ..., category: _Optional[str] = ...) -> None: ...

class CueHit(_message.Message):
    __slots__ = ("term", "file", "line", "log_odds", "spans")
    TERM_FIELD_NUMBER: _ClassVar[int]
    FILE_FIELD_NUMBER: _ClassVar[int]
    LINE_FIELD_NUMBER: _ClassVar[int]
    LOG_ODDS_FIELD_NUMBER: _ClassVar[int]
    SPANS_FIELD_NUMBER: _ClassVar[int]
    term: str
    file: str
    line: int
    log_odds: float
    spans: _containers.RepeatedCompositeFieldContainer[Span]
    def __init__(self, term: _Optional[str] = ..., file: _Optional[str] = ..., line: _Optional[int] = ..., log_odds: _Optional[float] = ..., spans: _Optional[_Iterable[_Union[Span, _Mapping]]] = ...) -> None: ...

class Span(_message.Message):
    __slots__ = ("field", "start", "end")
    FIELD_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    field: str
    start: int
    end: int
    def __init__(self, field: _Optional[str] = ..., start: _Optional[int] = ..., end: _Optional[int] = ...) -> None: ...

class LogOdds(_message.Message):
    __slots__ = ("bias", "rules", "cues", "hierarchy")
    BIAS_FIELD_NUMBER: _ClassVar[int]
    RULES_FIELD_NUMBER: _ClassVar[int]
    CUES_FIELD_NUMBER: _ClassVar[int]
    HIERARCHY_FIELD_NUMBER: _ClassVar[int]
    bias: float
    rules: float
    cues: float
    hierarchy: float
    def __init__(self, bias: _Optional[float] = ..., rules: _Optional[float] = ..., cues: _Optional[float] = ..., hierarchy: _Optional[float] = ...) -> None: ...

class TagRequest(_message.Message):
    __slots__ = ("document", "options")
    DOCUMENT_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    document: Document
    options: TagOptions
    def __init__(self, document: _Optional[_Union[Document, _Mapping]] = ..., options: _Optional[_Union[TagOptions, _Mapping]] = ...) -> None: ...

class TagResponse(_message.Message):
    __slots__ = ("result", "revision")
    RESULT_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    result: Result
    revision: str
    def __init__(self, result: _Optional[_Union[Result, _Mapping]] = ..., revision: _Optional[str] = ...) -> None: ...

class TagBatchRequest(_message.Message):
    __slots__ = ("documents", "options")
    DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    documents: _containers.RepeatedCompositeFieldContainer[Document]
    options: TagOptions
    def __init__(self, documents: _Optional[_Iterable[_Union[Document, _Mapping]]] = ..., options: _Optional[_Union[TagOptions, _Mapping]] = ...) -> None: ...

class TagBatchResponse(_message.Message):
    __slots__ = ("results", "revision")
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    results: _containers.RepeatedCompositeFieldContainer[Result]
    revision: str
    def __init__(self, results: _Optional[_Iterable[_Union[Result, _Mapping]]] = ..., revision: _Optional[str] = ...) -> None: ...

class TagStreamRequest(_message.Message):
    __slots__ = ("document", "options")
    DOCUMENT_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    document: Document
    options: TagOptions
    def __init__(self, document: _Optional[_Union[Document, _Mapping]] = ..., options: _Optional[_Union[TagOptions, _Mapping]] = ...) -> None: ...

class TagStreamResponse(_message.Message):
    __slots__ = ("result", "revision")
    RESULT_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    result: Result
    revision: str
    def __init__(self, result: _Optional[_Union[Result, _Mapping]] = ..., revision: _Optional[str] = ...) -> None: ...

class GetRuleSetRequest(_message.Message):
    __slots__ = ("omit_categories",)
    OMIT_CATEGORIES_FIELD_NUMBER: _ClassVar[int]
    omit_categories: bool
    def __init__(self, omit_categories: _Optional[bool] = ...) -> None: ...

class GetRuleSetResponse(_message.Message):
    __slots__ = ("revision", "language", "decision", "category_count", "rule_count", "cue_count", "categories", "reload_error", "limits", "workers", "worker")
    REVISION_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    DECISION_FIELD_NUMBER: _ClassVar[int]
    CATEGORY_COUNT_FIELD_NUMBER: _ClassVar[int]
    RULE_COUNT_FIELD_NUMBER: _ClassVar[int]
    CUE_COUNT_FIELD_NUMBER: _ClassVar[int]
    CATEGORIES_FIELD_NUMBER: _ClassVar[int]
    RELOAD_ERROR_FIELD_NUMBER: _ClassVar[int]
    LIMITS_FIELD_NUMBER: _ClassVar[int]
    WORKERS_FIELD_NUMBER: _ClassVar[int]
    WORKER_FIELD_NUMBER: _ClassVar[int]
    revision: str
    language: str
    decision: str
    category_count: int
    rule_count: int
    cue_count: int
    categories: _containers.RepeatedCompositeFieldContainer[Category]
    reload_error: str
    limits: Limits
    workers: int
    worker: int
    def __init__(self, revision: _Optional[str] = ..., language: _Optional[str] = ..., decision: _Optional[str] = ..., category_count: _Optional[int] = ..., rule_count: _Optional[int] = ..., cue_count: _Optional[int] = ..., categories: _Optional[_Iterable[_Union[Category, _Mapping]]] = ..., reload_error: _Optional[str] = ..., limits: _Optional[_Union[Limits, _Mapping]] = ..., workers: _Optional[int] = ..., worker: _Optional[int] = ...) -> None: ...

class Category(_message.Message):
    __slots__ = ("id", "name", "parents")
    ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    PARENTS_FIELD_NUMBER: _ClassVar[int]
    id: str
    name: str
    parents: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, id: _Optional[str] = ..., name: _Optional[str] = ..., parents: _Optional[_Iterable[str]] = ...) -> None: ...

class Limits(_message.Message):
    __slots__ = ("max_message_bytes", "max_document_bytes", "max_batch_documents")
    MAX_MESSAGE_BYTES_FIELD_NUMBER: _ClassVar[int]
    MAX_DOCUMENT_BYTES_FIELD_NUMBER: _ClassVar[int]
    MAX_BATCH_DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    max_message_bytes: int
    max_document_bytes: int
    max_batch_documents: int
    def __init__(self, max_message_bytes: _Optional[int] = ..., max_document_bytes: _Optional[int] = ..., max_batch_documents: _Optional[int] = ...) -> None: ...

"""The kernel that writes JSON is held to protobuf's own converter."""

import json
import random

import pytest
from google.protobuf import json_format

from taxorule.service.core.calls import Method
from taxorule.service.core.json_replies import JsonReplies
from taxorule.v1 import tagger_pb2 as api

TEXTS = ["", "oil", '100% "é"\\', "\n\x00\x1f中😀", "%b", "x" * 200]


def random_value(field, chance):
    if field.message_type:
        return random_message(field.message_type, chance)
    values = {field.TYPE_STRING: TEXTS, field.TYPE_DOUBLE: [0.0, -1.5, 1e-9, chance.random()]}
    values |= {field.TYPE_BOOL: [False, True], field.TYPE_ENUM: [0, 1, 2], field.TYPE_UINT32: [0, 9, 10, 2**32 - 1]}
    return chance.choice(values[field.type])


def random_message(descriptor, chance):
    return {
        field.name: [random_value(field, chance) for _ in range(chance.randrange(4))]
        if field.is_repeated
        else random_value(field, chance)
        for field in descriptor.fields
        if chance.random() < 0.7
    }


@pytest.mark.parametrize("method", [Method.Tag, Method.TagBatch, Method.GetRuleSet])
def test_random_replies(method):
    chance, kind, replies = random.Random(method), getattr(api, f"{method.name}Response"), JsonReplies()
    messages = [kind(**random_message(kind.DESCRIPTOR, chance)) for _ in range(100)]
    if method is Method.TagBatch:
        messages.append(kind(results=[each for message in messages for each in message.results] * 3, revision="r"))
        assert len(list(replies.parts(messages[-1].SerializeToString(), method))) > 1
    for message in messages:
        text = b"".join(replies.parts(message.SerializeToString(), method))
        assert json.loads(text) == json_format.MessageToDict(message)

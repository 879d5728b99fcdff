"""The gRPC API, generated from tagger.proto."""

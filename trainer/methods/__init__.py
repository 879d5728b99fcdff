"""The methods of `taxorule train`, which put the learners together."""

"""The methods of `taxorule train`. Each is a recipe of learning and fitting, and is listed in `registry`."""

"""The methods of `taxorule train`. Each is a recipe of stages and fits, and is listed in `registry`."""

"""Random rules, taxonomies and texts over a few words, so that rules often fire."""

WORDS = ["rate", "rates", "Rating", "cut", "cuts", "bank", "banker", "oil", "a", "of", "café", "北", "京", "x1"]
PATTERNS = ["rat*", "*ing", "c?t", "*an*", "b*r", "?", "*", "caf?", "cut*"]
SEPARATORS = [" ", " ", " ", ", ", "-", "\n", "—", "_", ". ", "! ", "。"]
SPELLINGS = {"and": ["^", "&", "∧", "and", "AND"], "or": ["|", "∨", "or", "Or"], "not": ["¬", "~", "!", "not ", "NOT "]}


def term(rng):
    length = rng.choice([1, 1, 1, 2, 2, 3, 4])
    return " ".join(rng.choice(PATTERNS if rng.random() < 0.15 else WORDS) for _ in range(length))


def rule(rng, depth=3):
    if depth == 0 or rng.random() < 0.3:
        return term(rng)
    operator = rng.choice(["and", "and", "or", "or", "not"])
    return (operator, *(rule(rng, depth - 1) for _ in range(1 if operator == "not" else rng.randint(2, 3))))


def placed_rule(rng, depth=3, has_places=False):
    """A rule that may use fields, exact and literal terms, and calls."""
    if depth == 0 or rng.random() < 0.2:
        kind = rng.choice(["plain"] * 5 + ["exact", "cased", "literal"])
        if kind == "literal":
            return kind, rng.choice(["", "", "-"]) + rng.choice(["-", ". ", " "]).join(
                rng.sample(WORDS, rng.randint(1, 2))
            ) + rng.choice(",. ")
        return term(rng) if kind == "plain" else (kind, rng.choice([*WORDS, "Rat*", "a of"]))
    name = rng.choice(
        [
            "or",
            "or",
            "near",
            "before",
            "sentence",
            "outside",
            "times",
            "atleast",
            "field",
            *["and", "not"] * (not has_places),
        ]
    )
    count = {"near": 2, "before": 2, "outside": 2, "times": 1, "field": 1, "not": 1}.get(name, rng.randint(2, 3))
    inner = name in ("near", "before", "sentence", "outside") or (has_places and name not in ("times", "atleast"))
    first = {
        "near": rng.randint(0, 4),
        "before": rng.randint(0, 4),
        "times": rng.randint(1, 3),
        "atleast": 2,
        "field": rng.choice(["title", "text"]),
    }
    return (
        name,
        *([first[name]] if name in first else []),
        *(placed_rule(rng, depth - 1, inner) for _ in range(count)),
    )


def fields(rng):
    return {name: text(rng, 25) for name in [*rng.choice([[], ["title"], ["note", "title"]]), "text"]}


def written(rule, rng, within="or"):
    """In any of the language's spellings, with brackets only where precedence needs them, or by chance."""
    if isinstance(rule, str):
        return f'"{rule}"' if rng.random() < 0.5 else rule
    operator, *operands = rule
    if operator in ("exact", "cased", "literal"):
        return {"exact": '="{}"', "cased": '=="{}"', "literal": "`{}`"}[operator].format(operands[0])
    if operator == "field":
        return f"{operands[0]}:({written(operands[1], rng)})"
    if operator not in SPELLINGS:
        number = f"/{operands.pop(0)}" if isinstance(operands[0], int) else ""
        return f"{operator}{number}(" + rng.choice([", ", ",\n"]).join(written(each, rng) for each in operands) + ")"
    parts = [written(operand, rng, operator) for operand in operands]
    spelling = rng.choice(SPELLINGS[operator])
    if operator == "not":
        return spelling + parts[0]
    if within == "not" or (within, operator) == ("and", "or") or rng.random() < 0.3:
        return "(" + rng.choice([f" {spelling} ", f" {spelling}\n", f" # why\n{spelling} "]).join(parts) + ")"
    return f" {spelling} ".join(parts)


def text(rng, longest=12):
    return "".join(rng.choice(WORDS) + rng.choice(SEPARATORS) for _ in range(rng.randint(0, longest)))


def dag(rng, size):
    """Each category's parents, and the taxonomy's file."""
    names = [f"c{i}" for i in range(size)]
    rng.shuffle(names)
    parents = {name: rng.sample(names[:i], min(i, rng.choice([0, 1, 1, 2]))) for i, name in enumerate(names)}
    rows = (f"{name}\t{parent}\t\n" for name, each in parents.items() for parent in each or [""])
    return parents, "id\tparent\tname\n" + "".join(rows)


def rule_file(rules, rng):
    def line(rule, sure):
        text = written(rule, rng)
        return f"never {text}" if sure == "never" else f"{text} @{sure}" if sure else text

    return "".join(f"category {category}\n  {line(rule, sure)}\n" for category, rule, sure in rules)
